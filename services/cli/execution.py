"""Carrying out a plan, here or through Redis."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..protocol.batching import Source
from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from ..protocol.runner import Runner
from .options import open_runs
from .outputs import OutputPaths, Outputs
from .terminal import progress, say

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


def run_to_files(
    plan: Plan, model: "Model | None", source: Source, where: Where, paths: OutputPaths
) -> None:
    """Run a plan and write its outputs."""
    with Outputs(paths) as outputs:
        outputs.open()
        with results_of(plan, model, source, where) as results:
            outputs.write(plan, results)
