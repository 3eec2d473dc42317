"""Writing what comes of a run."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

import orjson

from tds.evaluation.metrics import METRICS
from tds.formats.files import is_stream, write_whole
from tds.trees.errors import TdsError

from ..protocol.messages import Result
from ..protocol.plan import Plan
from ..protocol.totals import Totals
from .terminal import METRIC_TITLES, percent, table, warn


class OutputPaths(NamedTuple):
    """Where each output goes, if anywhere."""

    trees: str | None
    report: str | None
    ranked: str | None
    lists: str | None = None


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

    Trees go to standard output unless they have a file. The table goes there if nothing else
    does, and otherwise to standard error.
    """

    def __init__(self, paths: OutputPaths) -> None:
        super().__init__()
        self._paths = [paths.trees or ("-" if "-" not in paths else os.devnull), *paths[1:]]
        self._files: list[IO[bytes] | None] = []
        self._totals: Totals | None = None

    def open(self) -> None:
        """Open every file, so that one which cannot be written is found at once."""
        self.push(self._summarise)
        # Streams are entered last and so written first: if one fails, no file has appeared yet.
        places = [(is_stream(p), n, p) for n, p in enumerate(self._paths) if p is not None]
        files = {n: self.enter_context(write_whole(path)) for _, n, path in sorted(places)}
        self._files = [files.get(n) for n in range(len(self._paths))]

    def write(self, plan: Plan, results: Iterable[Result]) -> None:
        """Stream the results into the files."""
        (trees, report, ranked, lists), totals = self._files, Totals(plan)
        if ranked and not plan.ranked:
            raise TdsError("this run kept no candidates' scores; submit it with --ranked")
        if lists and not plan.lists:
            raise TdsError("this run kept no lists of its own; submit it with --text and --kbest")
        for result in results:
            totals.add(result)
            for file, texts in (
                (trees, result.trees),
                (ranked, result.ranked),
                (lists, result.lists),
            ):
                if file:
                    file.write(lines(texts))
        if report:
            report.write(json_text(totals.report()))
        self._totals = totals

    def _summarise(self, error: type[BaseException] | None, *_: object) -> None:
        if error or not self._totals:
            return
        report = self._totals.report()
        for warning in report["warnings"]:
            warn(warning)
        if self._totals.plan.gold:
            stream = sys.stderr if "-" in self._paths else sys.stdout
            stream.write(comparison_table(report, report["scorer"]))
