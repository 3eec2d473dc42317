"""Submitting and fetching runs from Python."""

import os
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tds.decoding.decode import check_scorer
from tds.formats.files import StrPath
from tds.scoring.model import Model, load_model
from tds.scoring.scorers import default_scorer
from tds.scoring.setup import Setup
from tds.trees.errors import InputError

from ..protocol.batching import Source
from ..protocol.defaults import BATCH_SIZE, BUDGET, KEEP, PREFIX
from ..protocol.plan import Plan
from ..protocol.text import text_plan
from ..protocol.totals import Totals
from .connection import Connection
from .errors import ClusterError, RunError
from .runs import Runs
from .status import Failure, RunStatus, read_snapshot, read_status

if TYPE_CHECKING:
    import nltk

__all__ = ["Client", "ClusterError", "Failure", "RunError", "RunResult", "RunStatus"]


Paths = StrPath | Sequence[StrPath]


@dataclass(frozen=True)
class RunResult:
    """The chosen trees as the parser wrote them (`(())` for no parse), and the run's report."""

    trees: list[str]
    report: dict[str, Any]

    def nltk_trees(self) -> "list[nltk.Tree | None]":
        """The chosen trees, with None for no parse."""
        from tds.formats.nltk_trees import to_nltk
        from tds.formats.treebank import NO_PARSE

        return [None if tree == NO_PARSE else to_nltk(tree) for tree in self.trees]


def _source(kbest: Paths, gold: Paths | None, format: str | None) -> Source:
    def paths(given: Paths) -> Sequence[StrPath]:
        return [given] if isinstance(given, str | os.PathLike) else given

    return Source(paths(kbest), paths(gold or ()), format)


class Client:
    """Submits k-best files to the workers of a Redis, and fetches the results.

    `url` defaults to `TDS_REDIS_URL`, and `prefix` to `TDS_REDIS_PREFIX` or `tds`. `notify` is
    called, perhaps repeatedly, with the reason whenever a call has to wait.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        prefix: str | None = None,
        notify: Callable[[str], None] | None = None,
    ) -> None:
        if not (url := url or os.environ.get("TDS_REDIS_URL")):
            raise ClusterError("give a Redis URL, or set TDS_REDIS_URL")
        prefix = prefix or os.environ.get("TDS_REDIS_PREFIX") or PREFIX
        self._runs = Runs(Connection(url, prefix, notify))

    def submit(
        self,
        kbest: Paths,
        model: Model | StrPath | None = None,
        *,
        gold: Paths | None = None,
        scorer: str | None = None,
        k: int | None = None,
        aim: str = "f1",
        format: str | None = None,
        fuse: bool = False,
        text: bool = False,
        tokenized: bool = False,
        deadline: float = 0,
        options: Mapping[str, str] | None = None,
        files: Mapping[str, StrPath] | None = None,
        name: str = "",
        seal: bool = True,
        keep: float = KEEP,
        budget: int = BUDGET,
        batch_size: int = BATCH_SIZE,
    ) -> str:
        """Start a run and return its id once the input is in. Unless sealed, `add` can add more.

        With `text` or `tokenized` the files are parsed, as by `tds parse`.
        """
        if not all(number > 0 for number in (1 if k is None else k, keep, budget, batch_size)):
            raise InputError("k, keep, budget and batch_size must be above 0")
        loaded = load_model(model) if isinstance(model, str | os.PathLike) else model
        scorer = scorer or ("parse" if text or tokenized else default_scorer(loaded))
        check_scorer(scorer, loaded, aim)
        source = _source(kbest, gold, format)
        plan = Plan((scorer,), (k,), aim, gold=bool(source.gold), fuse=fuse, deadline=deadline)
        if text or tokenized:
            plan = text_plan(plan, loaded, tokenized, None)
        run = self._runs.create(plan, loaded, name, keep, budget, Setup.of(options, files))
        source = self._runs.as_its_input(run, source, warnings.warn)
        self._runs.send(run, source, batch_size, seal=seal, new=True)
        return run

    def add(
        self,
        run: str,
        kbest: Paths,
        *,
        gold: Paths | None = None,
        format: str | None = None,
        seal: bool = False,
        resume: bool = False,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        """Add files to an open run, or with `resume` go on with its interrupted submission."""
        source = self._runs.as_its_input(run, _source(kbest, gold, format), warnings.warn)
        self._runs.send(run, source, batch_size, seal=seal, resume=resume)

    def seal(self, run: str, *, expect: int | None = None) -> None:
        """Say that an open run has all its input, which must be `expect` sentences if given."""
        self._runs.change("seal", run, 0, *([] if expect is None else [expect]))

    def status(self, run: str) -> RunStatus:
        """Where a run stands."""
        return read_status(self._runs.store, run)

    def runs(self) -> list[RunStatus]:
        """Every run, newest first."""
        return sorted(read_snapshot(self._runs.store, 1 << 30).runs, key=lambda run: -run.created)

    def wait(self, run: str, timeout: float | None = None) -> RunStatus:
        """Wait until a run ends, in any state, or raise `TimeoutError`."""
        start = time.monotonic()
        for status in self._runs.watch(run):
            if not status.ended and timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"run {run} has not ended after {timeout} s")
        return status

    def fetch(self, run: str, *, wait: bool = True, fall_back: bool = False) -> RunResult:
        """A run's result. With `fall_back`, a failed sentence gets the parser's choice."""
        if wait:
            self.wait(run)
        plan, results = self._runs.results(run, fall_back)
        totals, trees = Totals(plan), []
        for result in results:
            totals.add(result)
            trees += result.trees
        return RunResult(trees, totals.report())

    def cancel(self, run: str) -> None:
        """Stop a run. It keeps its input and results until it expires, so `retry` can go on."""
        self._runs.change("cancel", run)

    def retry(self, run: str) -> None:
        """Go on with a failed or cancelled run, and try its failed sentences again."""
        self._runs.change("retry", run)

    def delete(self, run: str) -> None:
        """Remove a run and its results."""
        self._runs.change("delete", run)
