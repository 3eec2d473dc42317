"""Submitting and fetching runs from Python."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from tds.api.options import Paths, paths_of
from tds.core.errors import InputError
from tds.formats.files import StrPath
from tds.formats.registry import TextOptions
from tds.pipeline.options import ListOptions, ScoringOptions
from tds.pipeline.plan import Plan
from tds.pipeline.planning import make_plan
from tds.pipeline.sources import Source, Texts
from tds.pipeline.totals import Totals
from tds.pipeline.writing import Result, numbered
from tds.ranking.scoring.model import Model, as_parser
from tds.ranking.scoring.ready.catalogue import is_ready_name
from tds.ranking.scoring.scorers import Scorers

from ..protocol.connection import Connection
from ..protocol.defaults import BATCH_SIZE, BUDGET, KEEP, PREFIX, RunOptions
from ..protocol.errors import ClusterError, RunError
from .inputs import run_files
from .results import run_plan
from .runs import Runs
from .status import Failure, RunStatus, read_snapshot, read_status

if TYPE_CHECKING:
    import nltk

    from tds import Document

__all__ = ["Client", "ClusterError", "Failure", "RunError", "RunResult", "RunStatus"]


@dataclass(frozen=True)
class RunResult:
    """The chosen trees as the parser wrote them (`(())` for no parse), and the run's report."""

    trees: list[str]
    report: dict[str, Any]
    _parses: list[str] | None = field(default=None, compare=False, repr=False)

    def documents(self) -> "list[Document]":
        """One for each text, and for each file that has a sentence, in order, with its `source`."""
        from tds.api.document import documents_of
        from tds.formats.jsonl import from_json

        if self._parses is None:
            raise RunError(
                "this run kept no documents; submit text through `Client`, or with `--to tds`"
            )
        return list(documents_of(map(from_json, self._parses)))

    def nltk_trees(self) -> "list[nltk.Tree | None]":
        """The chosen trees, with None for no parse."""
        from tds.formats.nltk_trees import to_nltk
        from tds.syntax.forest import NO_PARSE

        return [None if tree == NO_PARSE else to_nltk(tree) for tree in self.trees]


def _source(
    kbest: Paths | None,
    texts: Texts | None,
    gold: Paths | None,
    reading: ListOptions,
    text: TextOptions,
) -> Source:
    if (kbest is None) == (texts is None):
        raise InputError("give either files or `texts`")
    return Source(paths_of(kbest), paths_of(gold), reading, text, () if texts is None else texts)


class Client:
    """Submits k-best files or raw text to the workers of a Redis, and fetches the results.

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
        self._ready_model: Callable[..., Model] = lru_cache(1)(as_parser)

    def submit(
        self,
        kbest: Paths | None = None,
        model: Model | StrPath | None = None,
        *,
        texts: Texts | None = None,
        gold: Paths | None = None,
        scorer: str | None = None,
        k: int | None = None,
        aim: str = "f1",
        format: str | None = None,
        log_base: float | None = None,
        keep_order: bool = False,
        fuse: bool = False,
        text: bool = False,
        tokenized: bool = False,
        line_breaks: str | None = None,
        input_format: str | None = None,
        text_field: str | None = None,
        encoding: str | None = None,
        skip_bad: bool = False,
        device: str | None = None,
        runtime: str | None = None,
        keep_function_tags: bool = False,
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

        With `text` or `tokenized` the files are parsed, as by `tds parse`. `texts` are parsed in
        the place of files: strings, pairs of one and its `meta`, or a mapping from names to those.
        """
        how = TextOptions(tokenized, line_breaks, input_format, text_field, encoding, skip_bad)
        scoring = ScoringOptions(model, scorer, k, aim, fuse, device, options, files)
        source = _source(kbest, texts, gold, ListOptions(format, log_base, keep_order), how)
        source.others, is_text = scoring.paths, source.is_text(text or texts is not None)
        if is_text and (model is None or is_ready_name(model)):
            scoring = replace(scoring, model=self._ready_model(model, device))
        running = RunOptions(
            batch_size=batch_size,
            name=name,
            keep=keep,
            budget=budget,
            deadline=deadline,
            runtime=runtime,
        )
        plan, scorers = make_plan(
            scoring,
            how if is_text else None,
            gold=bool(source.gold),
            by_file=source.is_corpus,
            documents=is_text,
            function_tags=keep_function_tags,
        )
        run = self._runs.create(plan, scorers, running, source)
        self._runs.send(run, source, batch_size, seal=seal, scorers=scorers)
        return run

    def add(
        self,
        run: str,
        kbest: Paths | None = None,
        *,
        texts: Texts | None = None,
        gold: Paths | None = None,
        format: str | None = None,
        log_base: float | None = None,
        keep_order: bool = False,
        input_format: str | None = None,
        text_field: str | None = None,
        encoding: str | None = None,
        skip_bad: bool = False,
        seal: bool = False,
        resume: bool = False,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        """Add input to an open run, or with `resume` go on with its interrupted submission."""
        how = TextOptions(
            input_format=input_format, text_field=text_field, encoding=encoding, skip_bad=skip_bad
        )
        source = _source(kbest, texts, gold, ListOptions(format, log_base, keep_order), how)
        self._runs.send(run, source, batch_size, seal=seal, resume=resume)

    def seal(self, run: str, *, expect: int | None = None) -> None:
        """Say that an open run has all its input, which must be `expect` sentences if given."""
        self._runs.seal(run, False, expect)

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
        return self.status(run)

    def fetch(self, run: str, *, wait: bool = True, fall_back: bool = False) -> RunResult:
        """A run's result. With `fall_back`, a failed sentence gets the parser's choice."""
        if wait:
            self.wait(run)
        if bad := next((file.error for file in run_files(self._runs.store, run) if file.error), ""):
            raise RunError(f"run {run} lacks a file, so fetch it into a folder: {bad}")
        results, plan = self._runs.fetch(run, fall_back), run_plan(self._runs.store, run).plan
        totals, trees, parses = Totals(plan), [], []
        for result in numbered(results, plan):
            totals.add(result)
            trees += result.trees
            parses += result.documents
        kept = parses if plan.documents else trees if plan.to == "tds" else None
        return RunResult(trees, totals.report(), kept)

    def results(
        self, plan: Plan, scorers: Scorers, source: Source
    ) -> AbstractContextManager[Iterator[Result]]:
        """This makes a client the `workers` of `tds.extract` and its like."""
        return self._runs.results(plan, scorers, source, RunOptions())

    def cancel(self, run: str) -> None:
        """Stop a run. It keeps its input and results until it expires, so `retry` can go on."""
        self._runs.change("cancel", run)

    def retry(self, run: str) -> None:
        """Go on with a failed or cancelled run, and try its failed sentences again."""
        self._runs.change("retry", run)

    def delete(self, run: str) -> None:
        """Remove a run and its results."""
        self._runs.change("delete", run)
