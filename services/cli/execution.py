"""Carrying out a plan, here or through Redis, and writing what comes of it."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

import orjson

from tds.evaluation.metrics import METRICS
from tds.formats.files import is_stream, write_whole
from tds.trees.errors import TdsError

from ..protocol.batching import Source
from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from ..protocol.runner import Runner
from ..protocol.totals import Totals
from .options import open_runs
from .terminal import METRIC_TITLES, percent, progress, say, table

if TYPE_CHECKING:
    from tds.scoring.model import Model

    from ..cluster.runs import Runs


@dataclass(frozen=True)
class Where:
    """Where a plan runs: in `jobs` local processes, or on the workers of a Redis."""

    jobs: int | None
    redis: str | None
    prefix: str
    batch_size: int
    name: str
    keep: float
    budget: int


def send_input(
    runs: "Runs", run: str, source: Source, batch_size: int, *, seal: bool, new: bool, resume: bool
) -> None:
    """Submit with a progress bar, and say how to go on if that is interrupted."""
    from ..cluster.errors import ClusterError
    from ..cluster.runs import resume_command

    sent = 0
    try:
        with progress() as report:

            def count(batch: Batch) -> None:
                nonlocal sent
                sent += len(batch.lists)
                report("Sentences submitted", sent, None)

            runs.send(run, source, batch_size, seal=seal, new=new, resume=resume, on_batch=count)
    except (KeyboardInterrupt, ClusterError):
        say(f"the submission is unfinished; give the same input to `{resume_command(run, seal)}`")
        raise


def wait_for(runs: "Runs", run: str) -> None:
    """Wait with a progress bar for each stage, and say how to go on if that is interrupted."""
    from ..cluster.errors import ClusterError

    try:
        with progress() as report:
            for status in runs.watch(run):
                for stage, done in status.progress.items():
                    report(f"Through the {stage}", done, status.sentences)
    except (KeyboardInterrupt, ClusterError):
        say(f"the run goes on without us; pick it up with `tds fetch {run} --wait`")
        raise


@dataclass(frozen=True)
class RedisRunner:
    """Runs a plan on the workers of a Redis, and shows how it goes."""

    runs: "Runs"
    batch_size: int
    name: str
    keep: float
    budget: int

    def start(self, plan: Plan, model: "Model | None", source: Source) -> str:
        """Create a run, named after its files unless the user named it."""
        name = self.name or ", ".join(os.path.basename(path) for path in source.kbest)
        return self.runs.create(plan, model, name, self.keep, self.budget)

    @contextmanager
    def results(
        self, plan: Plan, model: "Model | None", source: Source
    ) -> Iterator[Iterator[Result]]:
        """Submit, wait and fetch."""
        run = self.start(plan, model, source)
        say(f"run {run}")
        send_input(self.runs, run, source, self.batch_size, seal=True, new=True, resume=False)
        wait_for(self.runs, run)
        yield self.runs.results(run, fall_back=False)[1]


def _runner(where: Where) -> Runner:
    if where.redis:
        runs = open_runs(where.redis, where.prefix)
        return RedisRunner(runs, where.batch_size, where.name, where.keep, where.budget)
    from ..local.pool import LocalRunner

    return LocalRunner(where.jobs, where.batch_size)


@contextmanager
def results_of(
    plan: Plan, model: "Model | None", source: Source, where: Where
) -> Iterator[Iterator[Result]]:
    """Run a plan from start to end, with a count of the sentences that have come."""
    with _runner(where).results(plan, model, source) as results, progress() as report:

        def counted() -> Iterator[Result]:
            done = 0
            for result in results:
                done += len(result.trees)
                report("Sentences", done, None)
                yield result

        yield counted()


def comparison_table(report: dict[str, Any], scorer: str) -> str:
    """The first-best, the reranker and the oracle, from the keys of a report."""
    names = {"first_best": "first-best", "metrics": scorer, "oracle": "oracle"}
    rows = [[name, *(percent(report[key][m]) for m in METRICS)] for key, name in names.items()]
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

    def __init__(self, trees: str | None, report: str | None, ranked: str | None) -> None:
        super().__init__()
        self._paths = [
            trees or ("-" if "-" not in (report, ranked) else os.devnull),
            report,
            ranked,
        ]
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
        (trees, report, ranked), totals = self._files, Totals(plan)
        if ranked and not plan.ranked:
            raise TdsError("this run kept no candidates' scores; submit it with --ranked")
        for result in results:
            totals.add(result)
            for file, texts in (trees, result.trees), (ranked, result.ranked):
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
            say(f"warning: {warning}")
        if self._totals.plan.gold:
            stream = sys.stderr if "-" in self._paths else sys.stdout
            stream.write(comparison_table(report, report["scorer"]))
