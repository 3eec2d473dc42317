"""Writing what comes of a run."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

import orjson

from tds.evaluation.metrics import METRICS
from tds.formats.writing import write_at_once, write_together
from tds.trees.errors import TdsError

from ..protocol.messages import Result
from ..protocol.plan import Plan
from ..protocol.totals import Totals
from .folder import Folder
from .journal import check_not_being_written
from .terminal import METRIC_TITLES, percent, table, warn


@dataclass(frozen=True)
class OutputPaths:
    """Where each output goes, if anywhere. `output` gets the trees, and if it is a folder its files
    get the `suffix`."""

    output: str | None = None
    report: str | None = None
    ranked: str | None = None
    lists: str | None = None
    suffix: str | None = None

    @property
    def taken(self) -> list[str | None]:
        """The four in order. Trees go to standard output if they have no place and it is free."""
        others = [self.report, self.ranked, self.lists]
        return [self.output or ("-" if "-" not in others else os.devnull), *others]


def comparison_table(report: dict[str, Any], scorer: str) -> str:
    """The first-best or a combination's members, the reranker and the oracle, from a report."""
    before = [(each["name"], each) for each in report.get("members", ())]
    systems = [
        *(before or [("first-best", report["first_best"])]),
        (f"{scorer} fused" if report.get("fused") else scorer, report["metrics"]),
        ("oracle", report["oracle"]),
    ]
    rows = [[name, *(percent(scores[m]) for m in METRICS)] for name, scores in systems]
    return table([["", *METRIC_TITLES], *rows])


def lines(texts: Iterable[str]) -> bytes:
    """Texts as UTF-8 lines."""
    return "".join(f"{text}\n" for text in texts).encode()


def json_text(record: object) -> bytes:
    """Indented JSON with a line end."""
    return orjson.dumps(record, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


class Outputs(ExitStack):
    """The files of a reranking. They are opened before the work, and appear only if it ends well.
    With `follow`, trees and lists are written as they come instead.

    Trees go to standard output unless they have a file or a `folder`. The table goes there if
    nothing else does, and otherwise to standard error.
    """

    def __init__(
        self, paths: OutputPaths, follow: bool = False, folder: Folder | None = None
    ) -> None:
        super().__init__()
        self._paths = [None, *paths.taken[1:]] if folder else paths.taken
        self._follow, self._folder = follow, folder
        self._files: list[IO[bytes] | None] = []
        self._totals: Totals | None = None

    def open(self, plan: Plan) -> None:
        """Open every file, so that one which cannot be written is found at once."""
        self._totals = Totals(plan)
        self.push(self._summarise)
        if self._paths[2] and not plan.ranked:
            raise TdsError("this run kept no candidates' scores; submit it with --ranked")
        if self._paths[3] and not plan.lists:
            raise TdsError("this run kept no lists of its own; submit it with --text and --kbest")
        check_not_being_written(filter(None, self._paths))
        if self._folder:
            self.enter_context(self._folder)
        replaced = [None if self._follow and n != 1 else path for n, path in enumerate(self._paths)]
        self._files = self.enter_context(write_together(replaced))
        for place, path in enumerate(self._paths):
            if path and not replaced[place]:
                self._files[place] = self.enter_context(write_at_once(path))

    def write(self, results: Iterable[Result]) -> None:
        """Stream the results into the files."""
        for result in self._folder.written(results) if self._folder else results:
            self._add(result)
        if self._files[1] and self._totals:
            self._files[1].write(json_text(self._totals.report()))

    def _add(self, result: Result) -> None:
        assert self._totals is not None
        self._totals.add(result)
        trees, _, ranked, lists = self._files
        for file, texts in (trees, result.trees), (ranked, result.ranked), (lists, result.lists):
            if file:
                file.write(lines(texts))
                if self._follow:
                    file.flush()

    def _summarise(self, error: type[BaseException] | None, *_: object) -> None:
        if error or not self._totals:
            return
        report = self._totals.report()
        for warning in report["warnings"]:
            warn(warning)
        if self._totals.plan.gold:
            stream = sys.stderr if "-" in self._paths else sys.stdout
            stream.write(comparison_table(report, report["scorer"]))
