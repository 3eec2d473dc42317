"""Scorers that other packages supply, found through the `tds.scorers` entry points."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tds.conversion.mending import as_scored
from tds.conversion.single import convert_tree
from tds.core.arrays import Floats
from tds.core.errors import ScorerError, describe_error, notice
from tds.forest.packed_forest import PackedForest
from tds.formats.nltk_trees import to_nltk
from tds.syntax.structure import Structure

from .model import Model
from .plugin_setup import PluginSetup, installed

if TYPE_CHECKING:
    import nltk

_starting: ContextVar[PluginSetup | None] = ContextVar("setup", default=None)


class Candidate:
    """One parse, as a plug-in sees it. Its tree and structure are built when first asked for."""

    def __init__(self, packed: PackedForest, row: int, built_in: Callable[[str], Floats]) -> None:
        self._packed = packed
        self._row = row
        self._built_in = built_in

    def score(self, scorer: str) -> float:
        """Its score under a built-in scorer of the model, such as `tds-tagged`. That is worked out
        once for the whole batch."""
        return float(self._built_in(scorer)[self._row])

    @property
    def rank(self) -> int:
        """Its place in the parser's order, from 0."""
        return int(self._packed.candidate_rank[self._row])

    @property
    def parser_score(self) -> float | None:
        """A natural log, or None if the list has no scores."""
        score = float(self._packed.parser_scores[self._row])
        return None if np.isnan(score) else score

    @cached_property
    def structure(self) -> Structure:
        """Its TDS."""
        return as_scored(convert_tree(self._packed.tree(self._row)).structure)

    @cached_property
    def tree(self) -> "nltk.Tree":
        """Its phrase tree under `ROOT`, without traces or function tags."""
        return to_nltk(self._packed.tree(self._row).bracketed())


class Scorer:
    """The base of plug-in scorers. Override `score`, or `score_batch` to see many lists at once.

    Each process makes one instance for each model. A list's scores must not depend on the other
    lists of its batch, or results would depend on the batch size. `options` and `files` are those
    that the user gave, and are there before `__init__` runs, unless the class has its own.
    """

    options: Mapping[str, str]
    files: Mapping[str, bytes]

    def __new__(cls, *_: Any, **__: Any) -> Self:
        scorer, setup = super().__new__(cls), _starting.get() or PluginSetup()
        for name, given in ("options", setup.options), ("files", setup.files):
            if not hasattr(cls, name) or (given and not getattr(cls, name)):
                object.__setattr__(scorer, name, given)  # A dataclass may be frozen.
            elif given:
                notice(f"{cls.__name__} has its own `{name}`, so it does not get those given")
        return scorer

    def __init__(self, model: Model | None) -> None:
        self.model = model

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        """A number for each candidate of one sentence. The highest wins, the earliest on a tie."""
        raise ScorerError(f"{type(self).__name__} must define score or score_batch")

    def score_batch(self, lists: Sequence[Sequence[Candidate]]) -> Sequence[Sequence[float]]:
        """The scores of several sentences' lists, none of which is empty."""
        return [self.score(candidates) for candidates in lists]


def names_a_class(name: str) -> bool:
    """Whether a name is `module:Class` for a module that can be found here, and is no plug-in's."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec

    top = name.partition(":")[0].partition(".")[0]
    if ":" not in name or not top.isidentifier() or name in installed():
        return False
    return top in sys.modules or bool(find_spec(top) or PathFinder.find_spec(top, [os.getcwd()]))


def not_installed(name: str) -> str:
    """What to say of a scorer that this Python lacks."""
    return (
        f"the scorer {name!r} is not installed; the built-in ones are parser, pcfg, tds, "
        "tds-tagged, tuned, encoder and parse, and the installed plug-ins are: "
        f"{', '.join(installed()) or 'none'}"
    )


def find_plugin(name: str, setup: PluginSetup) -> Callable[[], Any]:
    """What loads the plug-in that was registered under a name. Nothing is imported by name."""

    if name in setup.classes:
        return lambda: setup.classes[name]
    if name not in (found := installed()):
        raise ScorerError(not_installed(name))
    return lambda: found[name].load()


class _Redirection:
    """Standard output is the process's, so the first thread in redirects it and the last one out
    puts it back."""

    def __init__(self) -> None:
        self._lock, self._inside, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                output = os.dup(1)
                self._undo.callback(os.close, output)
                self._undo.callback(os.dup2, output, 1)
                os.dup2(2, 1)
                self._undo.enter_context(redirect_stdout(sys.stderr))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._undo.close()


_to_stderr = _Redirection()


@contextmanager
def plugin_code() -> Iterator[None]:
    """Inside, whatever is printed goes to standard error, and `sys.exit` is an error like any."""
    try:
        with _to_stderr:
            yield
    except SystemExit as error:
        if type(error) is not SystemExit:  # A worker's own way out.
            raise
        raise RuntimeError(f"the plug-in called sys.exit({error.code!r})").with_traceback(
            error.__traceback__
        ) from None


def load_plugin(name: str, model: Model | None, setup: PluginSetup) -> Scorer:
    """Start a plug-in."""
    load, before = find_plugin(name, setup), _starting.set(setup)
    try:
        with plugin_code():
            scorer: Scorer = found if isinstance(found := load(), Scorer) else found(model)
    except Exception as error:
        raise ScorerError(
            f"the scorer {name!r} failed to start: {describe_error(error)}"
        ) from error
    finally:
        _starting.reset(before)
    return scorer


def plugin_scores(
    name: str,
    scorer: Scorer,
    packed: PackedForest,
    k: int | None,
    built_in: Callable[[str], Floats],
) -> Floats:
    """Ask a plug-in about each list's first `k` candidates, and check its answer."""
    bounds = packed.first_candidate.tolist()
    rows = [range(start, end)[:k] for start, end in pairwise(bounds) if end > start]
    lists = [[Candidate(packed, row, built_in) for row in each] for each in rows]
    with plugin_code():  # A generator runs the plug-in's code while it is read.
        answers = [list(a) if isinstance(a, Iterator) else a for a in scorer.score_batch(lists)]
    scores = np.full(packed.candidates, -np.inf)
    try:
        for each, answer in zip(rows, answers, strict=True):
            for row, value in zip(each, answer, strict=True):
                scores[row] = value
    except (TypeError, ValueError):
        raise ScorerError(f"the scorer {name!r} must give one number for each candidate") from None
    if np.isnan(scores).any():
        raise ScorerError(f"the scorer {name!r} gave a score that is not a number")
    return scores
