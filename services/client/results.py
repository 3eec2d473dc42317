"""Reading a run's results back, in order and complete or not at all."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tds.formats.kbest.lists import KBestList
from tds.pipeline.batching import InputBatch
from tds.pipeline.data import Batch
from tds.pipeline.plan import Plan
from tds.pipeline.writing import Result, write_outcome

from ..protocol.errors import RunError
from ..protocol.messages import Written
from ..protocol.migration import read_message
from ..protocol.plans import RunPlan
from ..protocol.store import Store
from .status import RunStatus, interruption, missing_run

_NAMED_FAILURES = 5


def run_plan(store: Store, run: str) -> RunPlan:
    """What the run was asked to do."""
    plan = store.read("plan", "run", run)
    if plan is None:
        raise missing_run(run)
    return RunPlan.of(plan)


def check_fetchable(status: RunStatus, fall_back: bool) -> None:
    """Refuse a run that has no whole result, and say what to do."""
    run = f"run {status.id}"
    if status.state == "failed":
        raise RunError(f"{run} failed: {status.error}")
    if status.state == "cancelled":
        raise RunError(f"{run} was cancelled; `tds retry {status.id}` starts it again")
    if status.interrupted:
        raise RunError(interruption(status.id))
    if not status.ended:
        done = f"{status.done:,} of {status.sentences:,} sentences"
        unsealed = "" if status.sealed else ", and it is not sealed"
        raise RunError(f"{run} is not finished ({done}{unsealed}); add --wait to wait for it")
    if status.failed and not fall_back:
        named = "".join(
            f"\n  sentence {failure.sentence}, in the {failure.stage}: {failure.cause}"
            for failure in status.failures[:_NAMED_FAILURES]
        )
        raise RunError(
            f"{run} could not do {status.failed:,} sentence(s):{named}\n"
            f"`tds retry {status.id}` tries them again, and `tds fetch {status.id} --fall-back` "
            "takes the parser's choice there"
        )


def read_results(store: Store, statuses: Iterable[RunStatus], fall_back: bool) -> Iterator[Result]:
    """Each batch's results as soon as it and all before it are done, for as long as a run's
    `statuses` come. A failed sentence holds the rest back until the run ends."""
    batch = sentences = 0
    for status in statuses:
        run = status.id
        for entry in store.command("lrange", ("run", run, "batches"), batch, -1):
            if store.read(str(batch), "run", run, "left") is not None:
                if not status.ended:
                    break
                check_fetchable(status, fall_back)
            elif entry.endswith(b"unread"):  # It was read and done since the list was.
                break
            yield from _read_batch(store, run, batch, size := int(entry.split()[1]))
            batch, sentences = batch + 1, sentences + size
    check_fetchable(status, fall_back)
    if sentences != status.sentences:
        raise _lost(run)


def _lost(run: str) -> RunError:
    return RunError(f"part of run {run} is no longer in Redis, so its result would be short")


def _read_batch(store: Store, run: str, batch: int, size: int) -> Iterator[Result]:
    """One that was split has a result for each piece, and the parser's choice for a failed one."""
    for unit in f"{batch}-0-{size}", f"{batch}-0-0":
        if unsplit := store.read(unit, "run", run, "results"):
            yield from read_message(Written, unsplit).results
            return
    pieces = sorted(
        (*map(int, unit.split(b"-")[1:]), part == "failures")
        for part in ("results", "failures")
        for unit in store.command("hkeys", ("run", run, part))
        if unit.startswith(b"%d-" % batch)
    )
    if sum((end or size) - start for start, end, _ in pieces) != size:
        raise _lost(run)
    for start, end, failed in pieces:
        field, part = (str(batch), "input") if failed else (f"{batch}-{start}-{end}", "results")
        if (data := store.read(field, "run", run, part)) is None:
            raise _lost(run)
        if failed:
            failure = read_message(InputBatch, data).read().slice(start, end or None)
            yield from _parsers_choice(failure, run_plan(store, run).plan)
        else:
            yield from read_message(Written, data).results


def _parsers_choice(batch: Batch, plan: Plan) -> list[Result]:
    """The result of a sentence as if its list held only the first-best. No scorer runs."""
    from tds.pipeline.runner import run_batch
    from tds.ranking.scoring.scorers import Scorers

    parser = replace(plan, scorers=("parser",) * len(plan.scorers), is_text=False, vote_weight=0.0)
    lists = batch.lists or [KBestList([], None, [], each.source, each.line) for each in batch.raw]
    first, size = (
        replace(batch, lists=[kbest.top(1) for kbest in lists]),
        sum(len(e.trees) for e in lists),
    )
    results = write_outcome(run_batch(first, parser, Scorers(None)), parser)
    return [replace(each, candidates=size, fallbacks=1) for each in results]
