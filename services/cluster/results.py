"""Reading a run's results back, in order and complete or not at all."""

from collections.abc import Iterator
from dataclasses import replace

import orjson

from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from ..protocol.stages import LIST_ROUTE
from .errors import RunError
from .status import RunStatus, interruption, missing_run
from .store import Store

_NAMED_FAILURES = 5


def run_plan(store: Store, run: str) -> Plan:
    """What the run was asked to do."""
    plan = store.read("plan", "run", run)
    if plan is None:
        raise missing_run(run)
    return Plan.from_record(orjson.loads(plan))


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


def follow_results(
    store: Store, statuses: Iterator[RunStatus], fall_back: bool
) -> Iterator[Result]:
    """Each batch's results as soon as it and all before it are done. A failed sentence holds the
    rest back until the run ends."""
    batch = sentences = 0
    for status in statuses:
        run = status.id
        while batch < status.batches and store.read(str(batch), "run", run, "left") is None:
            entries = store.command("lrange", ("run", run, "batches"), batch, batch)
            if not entries:
                break
            whole = b"%d-0-%d" % (batch, size := int(entries[0].split()[1]))
            units = [whole]
            if store.read(whole.decode(), "run", run, "results") is None:
                every = store.command("hkeys", ("run", run, "results"))
                units = [unit for unit in every if unit.startswith(b"%d-" % batch)]
            yield from _read_units(store, run, units, set(), size)
            batch, sentences = batch + 1, sentences + size
    check_fetchable(status, fall_back)
    yield from read_results(store, status, batch, sentences)


def read_results(
    store: Store, status: RunStatus, first_batch: int = 0, before: int = 0
) -> Iterator[Result]:
    """Each unit's result from a batch on, which has `before` sentences before it."""
    failed = set(store.command("hkeys", ("run", status.id, "failures")))
    every = [*store.command("hkeys", ("run", status.id, "results")), *failed]
    units = [unit for unit in every if int(unit.split(b"-")[0]) >= first_batch]
    return _read_units(store, status.id, units, failed, status.sentences - before)


def _read_units(
    store: Store, run: str, units: list[bytes], failed: set[bytes], sentences: int
) -> Iterator[Result]:
    """In order, with the parser's choice for a failed one."""
    lost = RunError(f"part of run {run} is no longer in Redis, so its result would be short")
    places = sorted((tuple(map(int, unit.split(b"-"))), unit) for unit in units)
    if sum(end - start for (_, start, end), _ in places) != sentences:
        raise lost
    for (batch, start, end), unit in places:
        place = (str(batch), "input") if unit in failed else (unit.decode(), "results")
        data = store.read(place[0], "run", run, place[1])
        if data is None:
            raise lost
        if unit in failed:
            yield _parsers_choice(Batch.decode(data).part(start, end), run_plan(store, run))
        else:
            yield Result.decode(data)


def _parsers_choice(batch: Batch, plan: Plan) -> Result:
    """The result of a sentence as if its list held only the first-best. No scorer runs."""
    from tds.scoring.scorers import Scorers

    from ..local.route import run_route

    parser = replace(plan, scorers=("parser",) * len(plan.scorers), route=LIST_ROUTE, say=0.0)
    first = replace(batch, lists=[kbest.top(1) for kbest in batch.lists])
    result = run_route(first, parser, Scorers(None))
    return replace(result, candidates=batch.candidates, fallbacks=len(batch.lists))
