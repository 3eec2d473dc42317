"""A plan without Redis: in this process, or in a pool of processes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from tds.pipeline.data import Batch
from tds.pipeline.memory import after_batch, prepare_for_batches
from tds.pipeline.pool import default_jobs, in_pool
from tds.scoring.scorers import Scorers

from ..protocol.batching import cut_batches, with_pauses
from ..protocol.messages import Result, decode, encode
from ..protocol.options import RunOptions
from ..protocol.plan import Plan
from ..protocol.sources import Source
from .route import run_route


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
        sentences, live = source.sentences(plan.depth), follow and source.is_pipe
        paced = with_pauses(sentences, source.pause) if live else sentences
        batches = cut_batches(paced, self.options.batch_size, source.names(plan.by_file))
        prepare_for_batches()
        if (jobs := self.options.jobs or default_jobs(scorers.device)) == 1:
            yield _collecting(run_route(batch, plan, scorers) for batch in batches)
            return
        # Compressed, a batch fits the pipe's buffer, and costs half as much to send as a pickle.
        sent = (encode(batch, plan.version) for batch in batches)
        with in_pool(partial(_work, plan), sent, scorers, plan.scorers, jobs, live) as results:
            yield _collecting(results)


def _work(plan: Plan, batch: bytes, scorers: Scorers) -> Result:
    return run_route(decode(Batch, batch), plan, scorers)


def _collecting(results: Iterable[Result]) -> Iterator[Result]:
    for result in results:
        yield result
        after_batch()
