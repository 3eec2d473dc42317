"""A plan without Redis: in this process, or in a pool of processes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

from tds.pipeline.data import Batch
from tds.pipeline.memory import after_batch, prepare_for_batches
from tds.pipeline.pool import default_jobs, in_pool
from tds.scoring.scorers import Scorers
from tds.trees.errors import InputError, TdsError
from tds.trees.runtime_kind import runtime_kind

from ..protocol.batching import cut_batches
from ..protocol.messages import Result, decode, encode
from ..protocol.options import RunOptions
from ..protocol.pauses import with_pauses
from ..protocol.plan import Plan
from ..protocol.sources import Source
from ..protocol.writing import write_by_file
from .route import outcome_of, run_route


@dataclass(frozen=True)
class LocalRunner:
    """Runs a plan in as many processes as the options say, by default one a core or GPU."""

    options: RunOptions

    @contextmanager
    def results(
        self, plan: Plan, scorers: Scorers, source: Source, follow: bool
    ) -> Iterator[Iterator[Result]]:
        """The batches' results in order. The pool forks on entry, while no other thread runs."""
        scorers.check_runnable(plan.scorers)
        if plan.runtime and plan.runtime != (own := runtime_kind(plan.device)):
            raise TdsError(f"--runtime asks for {plan.runtime}, and this machine has {own}")
        sentences, live = source.sentences(plan.depth), follow and source.is_pipe
        paced = with_pauses(sentences, source.pause) if live else sentences
        names = source.names(plan.by_file)
        groups = source.groups() if names else {}
        grouped = {source: groups[name] for source, name in names.items()}
        batches = cut_batches(paced, self.options.batch_size, grouped)
        tasks = ((batch, _files(batch, names)) for batch in batches)
        work = partial(_work, plan, source.selection is not None and not plan.gold)
        prepare_for_batches()
        if (jobs := self.options.jobs or default_jobs(scorers.device)) == 1:
            yield _collecting((work(task, scorers) for task in tasks), source)
            return
        # Compressed, a batch fits the pipe's buffer, and costs half as much to send as a pickle.
        sent = ((encode(batch, plan.version), files) for batch, files in tasks)
        with in_pool(work, sent, scorers, plan.scorers, jobs, live) as results:
            yield _collecting(results, source)


class _BadFile(NamedTuple):
    source: str
    error: InputError


def _files(batch: Batch, names: Mapping[str, str]) -> list[str]:
    """Each sentence's file, unless all are of the batch's."""
    files = [names.get(each.source or "", batch.file) for each in batch.lists] if names else []
    return files if set(files) - {batch.file} else []


def _work(
    plan: Plan, goes_on: bool, task: tuple[Batch | bytes, list[str]], scorers: Scorers
) -> list[Result | _BadFile]:
    """If it `goes_on`, bad input costs only its own file."""
    batch, files = task
    batch = batch if isinstance(batch, Batch) else decode(Batch, batch)
    try:
        if not files:
            return [run_route(batch, plan, scorers)]
        return [*write_by_file(outcome_of(batch, plan, scorers), plan, files)]
    except InputError as error:
        if not goes_on:
            raise
        if not files:
            return [_BadFile(batch.lists[0].source or "", error)]
    apart = groupby(zip(files, batch.lists, strict=True), key=lambda pair: pair[0])
    own = (Batch([kbest for _, kbest in pairs], [], file) for file, pairs in apart)
    return [found for each in own for found in _work(plan, True, (each, []), scorers)]


def _collecting(results: Iterable[list[Result | _BadFile]], source: Source) -> Iterator[Result]:
    for some in results:
        for each in some:
            if isinstance(each, Result):
                yield each
            elif source.selection:
                source.selection.reject(*each)
        after_batch()
