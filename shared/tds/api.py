"""The functions that `tds` exports. They take `nltk.Tree` objects or strings."""

import io
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .batch.tables import Tables
from .decoding.decode import Decision, check_scorer, decode
from .decoding.parser import DEFAULT_K, parse_lists
from .drawing.svg import draw_svg
from .drawing.text import draw_text
from .evaluation.corpus import Evaluation, Parse, aligned, read_parses
from .evaluation.corpus import checked as checked_parses
from .evaluation.metrics import Counts
from .formats.files import StrPath
from .formats.kbest.builder import ListBuilder
from .formats.kbest.lists import KBestList, in_batches
from .formats.kbest.reading import read_lists
from .formats.nltk_trees import TreeLike, to_nltk, to_text
from .formats.treebank import TreeText, read_tree_texts
from .scoring.checks import check_batch
from .scoring.lists.scale import scale_warning
from .scoring.model import Model, contents_of, load_model
from .scoring.plugins import Candidate, Scorer
from .scoring.scorers import BatchScorer, Scorers, default_scorer
from .scoring.setup import Setup
from .text.passages import LINE_BREAKS, PassageReader
from .training.progress import Progress
from .training.settings import TrainingSettings
from .training.train import train_model
from .trees.errors import InputError, notice
from .trees.labels import retagged, tally_warnings
from .trees.structure import Block, Category, Structure

if TYPE_CHECKING:
    import nltk

__all__ = [
    "Block", "Candidate", "Category", "Counts", "KBestList", "Model", "Scorer", "Structure",
    "convert", "draw_svg", "draw_text", "evaluate", "load_model", "parse", "read_kbest",
    "read_structures", "read_treebank", "rerank", "score", "train", "tune",
]  # fmt: skip

Candidates: TypeAlias = "KBestList | Sequence[TreeLike | tuple[TreeLike, float]]"
"""One sentence's list: from `read_kbest`, or trees, or pairs of tree and natural-log score."""
_CANDIDATES_A_BATCH = 5000
_WARNING = Progress(warn=notice)

# A structure is plain data. This lets a notebook draw it.
Structure._repr_svg_ = draw_svg  # type: ignore[attr-defined]


def read_treebank(*paths: StrPath) -> "Iterator[nltk.Tree | None]":
    """Stream the trees of files and folders as they are written, with None for a failed parse."""
    for tree in read_tree_texts(paths):
        yield to_nltk(tree.text) if tree.words() else None


def read_kbest(
    path: StrPath,
    format: str | None = None,
    *,
    log_base: float | None = None,
    keep_order: bool = False,
) -> Iterator[KBestList]:
    """Stream a file's k-best lists, sorted by score unless `keep_order`. The format is recognised,
    and the scores' base is the format's, unless they are given."""
    if log_base is not None and not log_base > 1:
        raise InputError("log_base must be above 1")
    return read_lists(path, format, log_base, keep_order)


def read_structures(*paths: StrPath) -> Iterator[Structure]:
    """Stream the structures of TDS JSON Lines files, or of treebanks, which are converted."""
    return (parse.structure for parse in checked_parses(read_parses(paths, function_tags=True)))


def convert(tree: TreeLike) -> Structure:
    """A tree's TDS. Function tags, where it has them, help to decide categories."""
    (parse,) = checked_parses([Parse.of(to_text(tree), function_tags=True)])
    return parse.structure


def train(
    trees: Iterable[TreeLike],
    *,
    tune: tuple[Iterable[Candidates], Iterable[TreeLike]] | None = None,
    seed: int = 0,
    encoder: StrPath | None = None,
    epochs: int | None = None,
    device: str = "auto",
    checkpoints: StrPath | None = None,
) -> Model:
    """Train the generative model, and the tuned scorer if `tune` has lists and their gold trees.

    `encoder` is a name on the Hugging Face hub or a folder. A training with one can go on from the
    folder `checkpoints` after it was killed.
    """
    tuning = tune and (_lists(tune[0]), _texts(tune[1], "gold"))
    name = None if encoder is None else os.fspath(encoder)
    settings = TrainingSettings("all", seed, name, epochs, device)
    folder = None if checkpoints is None else Path(checkpoints)
    return Model(train_model(_texts(trees, "trees"), tuning, settings, _WARNING, folder))


def tune(
    model: Model, lists: Iterable[Candidates], gold: Iterable[TreeLike], *, seed: int = 0
) -> Model:
    """A copy of a model that is fitted to another parser's lists."""
    from .training.retuning import retune

    return Model(retune(contents_of(model), _lists(lists), _texts(gold, "gold"), seed, _WARNING))


def parse(
    text: str,
    model: Model,
    *,
    tokenized: bool = False,
    line_breaks: str = "auto",
    k: int = DEFAULT_K,
    fuse: bool = False,
) -> "list[nltk.Tree | None]":
    """A tree for each sentence of some raw text, as `tds parse` gives. With `tokenized` each line
    is a sentence, and an empty one gives None."""
    if not isinstance(text, str) or k < 1 or line_breaks not in LINE_BREAKS:
        raise InputError(f"give one string, a k from 1, and line_breaks from {LINE_BREAKS}")
    scorers = Scorers(model)
    encoder, segmenter = scorers.encoder(), None if tokenized else contents_of(model).segmenter
    lines = enumerate(io.StringIO(text, newline=""), 1)
    passages = PassageReader(segmenter, line_breaks, _WARNING.warn).read(lines, "<text>")
    trees: list[nltk.Tree | None] = []
    for group in in_batches(passages, max(1, _CANDIDATES_A_BATCH // (5 + k))):
        lists, beliefs = parse_lists(encoder, [(each, each.words) for each in group], k)
        batch = BatchScorer(Tables.from_lists(lists), scorers)
        batch.events.notes[encoder.kind] = beliefs
        trees += _chosen(lists, decode(batch, "parse", fuse=fuse), {})
    return trees


def _chosen(
    lists: Sequence[KBestList], decision: Decision, tags: Mapping[int, list[str]]
) -> "list[nltk.Tree | None]":
    return [
        to_nltk(retagged(choice.tree(kbest), tags.get(place, ()))) if kbest.trees else None
        for place, (kbest, choice) in enumerate(zip(lists, decision.choices, strict=True))
    ]


def score(candidates: Candidates, model: Model | None, *, scorer: str | None = None) -> list[float]:
    """The score of each candidate of one sentence, in the order given. Higher is better.

    The generative scorers give natural-log probabilities. A failed parse scores minus infinity.
    """
    kbest = next(_lists([candidates]))
    name = scorer or default_scorer(model)
    batch = check_batch(Tables.from_lists([kbest]), Scorers(model), [name], lambda: [kbest]).batch
    decision = decode(batch, name, aim="none")
    totals: list[float] = (decision.scores.total if kbest.scores else decision.merit).tolist()
    if isinstance(candidates, KBestList):
        return totals
    by_place = dict(zip(kbest.lines, totals, strict=True))
    return [by_place.get(place + 1, -math.inf) for place in range(len(candidates))]


def rerank(
    lists: Iterable[Candidates],
    model: Model | None,
    *,
    scorer: "str | type[Scorer] | Scorer | None" = None,
    k: int | None = None,
    aim: str = "f1",
    fuse: bool = False,
    options: Mapping[str, object] | None = None,
    files: Mapping[str, StrPath] | None = None,
) -> "list[nltk.Tree | None]":
    """The chosen tree of each list, or None where the parser failed.

    `scorer` is a name, or a `Scorer` of your own. `options` and `files` are for a plug-in.
    """
    setup = Setup.of(options, files)
    scorers, name = Scorers(model, setup), _named(scorer, setup) or default_scorer(model)
    check_scorer(name, model, aim)
    if k is not None and k < 1:
        raise InputError("k must be at least 1")
    chosen: list[nltk.Tree | None] = []
    scale, tallies = [0, 0, 0], Counter[str]()
    for group in _groups(kbest.top(k) for kbest in _lists(lists)):
        checked = check_batch(Tables.from_lists(group), scorers, [name], group.copy)
        chosen += _chosen(group, decode(checked.batch, name, None, aim, fuse), checked.tags)
        scale = [a + b for a, b in zip(scale, checked.batch.scale_counts([name]), strict=True)]
        tallies += checked.tallies
    for warning in filter(None, [scale_warning(*scale), *tally_warnings(tallies, len(chosen))]):
        warnings.warn(warning, stacklevel=2)
    return chosen


def _named(scorer: "str | type[Scorer] | Scorer | None", setup: Setup) -> str | None:
    if scorer is None or isinstance(scorer, str):
        return scorer
    kind = scorer if isinstance(scorer, type) else type(scorer)
    setup.classes[name := f"{kind.__module__}:{kind.__qualname__}"] = scorer
    return name


def evaluate(
    gold: "Iterable[TreeLike | Structure]", test: "Iterable[TreeLike | Structure]"
) -> Counts:
    """The counts of the five metrics. F1 needs phrase trees on both sides."""
    evaluation = Evaluation()
    for pair in aligned(_parses(gold, "gold"), _parses(test, "test")):
        evaluation.add(*pair)
    for warning in evaluation.warnings:
        notice(warning)
    return evaluation.total


def _require_many(items: object, name: str) -> None:
    """A path, a string and a tree can all be iterated, and would be misread piece by piece."""
    if isinstance(items, str | os.PathLike) or hasattr(items, "label"):
        raise InputError(
            f"{name} must be a list or other iterable, not one {type(items).__name__}; "
            "read_treebank and read_kbest read files"
        )


def _texts(trees: Iterable[TreeLike], name: str) -> Iterator[TreeText]:
    _require_many(trees, name)
    return (to_text(tree, f"<{name}>", number) for number, tree in enumerate(trees, 1))


def _parses(items: "Iterable[TreeLike | Structure]", name: str) -> Iterator[Parse]:
    _require_many(items, name)
    for number, item in enumerate(items, 1):
        place = f"<{name}>", number
        yield Parse(item, place) if isinstance(item, Structure) else Parse.of(to_text(item, *place))


def _lists(lists: Iterable[Candidates]) -> Iterator[KBestList]:
    _require_many(lists, "lists")
    for number, candidates in enumerate(lists, 1):
        if isinstance(candidates, KBestList):
            yield candidates
            continue
        _require_many(candidates, "a sentence's candidates")
        source = f"<list {number}>"
        builder = ListBuilder(source, None)
        for place, item in enumerate(candidates, 1):
            tree, value = item if isinstance(item, tuple) else (item, None)
            if value is not None and math.isnan(value):
                raise InputError("the score is not a number", source, place)
            text = to_text(tree, source, place).text
            builder.add(text, None if value is None else float(value), place)
        yield builder.build().ranked()


def _groups(lists: Iterator[KBestList]) -> Iterator[list[KBestList]]:
    group: list[KBestList] = []
    size = 0
    for kbest in lists:
        group.append(kbest)
        size += 5 + len(kbest.trees)
        if size >= _CANDIDATES_A_BATCH:
            yield group
            group, size = [], 0
    if group:
        yield group
