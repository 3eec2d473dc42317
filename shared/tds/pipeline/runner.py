"""Running a plan: the interface that workers' clients share, and the way on this machine."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Protocol, TypeVar

from tds.core.errors import InputError
from tds.core.pauses import with_pauses
from tds.ranking.scoring.scorers import Scorers

from .as_a_guest import at_work
from .batching import InputBatch, cut_batches
from .converter import convert
from .data import Batch, Outcome
from .evaluator import evaluate
from .options import BATCH_SIZE
from .parser import parse
from .plan import Plan
from .pool import default_jobs, in_pool
from .scorer import score
from .sources import Source
from .writing import Result, write_outcome

R = TypeVar("R")


class Runner(Protocol):
    """Gives the same results as any other runner."""

    def results(
        self, plan: Plan, scorers: Scorers, source: Source
    ) -> AbstractContextManager[Iterator[Result]]:
        """Run a plan from start to end. The results come in order, and if the source is followed
        each as soon as it can, even while the input is silent."""


def run_batch(batch: Batch, plan: Plan, scorers: Scorers) -> Outcome:
    """One batch through all the stages."""
    where = "".join(
        f" in the batch that starts at {e.source}:{e.line}" for e in batch.sentences[:1]
    )
    with scorers.blaming_plugins(plan.scorers, where), at_work():
        converted = convert(parse(batch, plan, scorers) if plan.is_text else batch, plan)
        return evaluate(score(converted, plan, scorers, lambda: batch.lists), batch, plan)


def outcome_of(given: InputBatch, plan: Plan, scorers: Scorers) -> Outcome:
    """The same for a batch that is yet to be read."""
    return run_batch(given.read(scorers.segmenter(plan.tokenized), plan.line_breaks), plan, scorers)


def _results_of(plan: Plan, goes_on: bool, given: InputBatch, scorers: Scorers) -> list[Result]:
    """If it `goes_on`, bad input costs only its own file."""
    try:
        with at_work():
            return write_outcome(outcome_of(given, plan, scorers), plan)
    except InputError as error:
        if not goes_on:
            raise
        if len(given.names) == 1:
            return [Result(file=next(iter(given.names.values())), error=str(error))]
    apart = (
        replace(given, items=[i for i in given.items if i.source == source], names={source: name})
        for source, name in given.names.items()
    )
    return [result for each in apart for result in _results_of(plan, True, each, scorers)]


@dataclass(frozen=True)
class LocalRunner:
    """Runs a plan in so many processes, or with None in one for each core or GPU."""

    jobs: int | None = 1
    batch_size: int = BATCH_SIZE

    def __post_init__(self) -> None:
        if not (self.jobs is None or (isinstance(self.jobs, int) and self.jobs >= 1)):
            raise InputError("jobs must be at least 1")

    @contextmanager
    def map(
        self,
        work: Callable[[InputBatch, Scorers], R],
        batches: Iterable[InputBatch],
        plan: Plan,
        scorers: Scorers,
        is_live: bool = False,
    ) -> Iterator[Iterator[R]]:
        """Some work on each batch, in order. A pool forks on entry, while no other thread runs."""
        scorers.check_runnable(plan.scorers)
        if (jobs := self.jobs or default_jobs(scorers.device)) == 1:
            yield (work(batch, scorers) for batch in batches)
        else:
            with in_pool(work, batches, scorers, plan.scorers, jobs, is_live) as results:
                yield results

    @contextmanager
    def results(self, plan: Plan, scorers: Scorers, source: Source) -> Iterator[Iterator[Result]]:
        """As any `Runner` does."""
        is_shared = plan.is_text or self.jobs != 1  # Else nobody would do the reading for us.
        inputs = source.inputs(plan, scorers.segmenter(plan.tokenized), self.batch_size * is_shared)
        is_live = source.is_followed and source.is_pipe
        paced = with_pauses(inputs, source.pause) if is_live else inputs
        batches = cut_batches(paced, self.batch_size, source.names if plan.by_file else {})
        work = partial(_results_of, plan, source.goes_on)
        with self.map(work, batches, plan, scorers, is_live) as results:
            yield chain.from_iterable(results)
