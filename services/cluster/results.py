"""Reading a run's results back, in order and complete or not at all."""

from collections.abc import Iterator
from dataclasses import replace

import orjson

from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from ..protocol.stages import LIST_ROUTE
from .errors import RunError
from .status import RunStatus, missing_run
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


def read_results(store: Store, status: RunStatus) -> Iterator[Result]:
    """Each unit's result, with the parser's choice for a failed one."""
    run, plan = status.id, run_plan(store, status.id)
    failed = set(store.command("hkeys", ("run", run, "failures")))
    units = [*store.command("hkeys", ("run", run, "results")), *failed]
    lost = RunError(f"part of run {run} is no longer in Redis, so its result would be short")
    sentences = 0
    for (batch, start, end), unit in sorted((tuple(map(int, u.split(b"-"))), u) for u in units):
        place = (str(batch), "input") if unit in failed else (unit.decode(), "results")
        data = store.read(place[0], "run", run, place[1])
        if data is None:
            raise lost
        sentences += end - start
        if unit in failed:
            yield _parsers_choice(Batch.decode(data).part(start, end), plan)
        else:
            yield Result.decode(data)
    if sentences != status.sentences:
        raise lost


def _parsers_choice(batch: Batch, plan: Plan) -> Result:
    """The result of a sentence as if its list held only the first-best. No scorer runs."""
    from tds.scoring.scorers import Scorers

    from ..local.route import run_route

    parser = replace(plan, scorers=("parser",) * len(plan.scorers), route=LIST_ROUTE, say=0.0)
    first = replace(batch, lists=[kbest.top(1) for kbest in batch.lists])
    result = run_route(first, parser, Scorers(None))
    return replace(result, candidates=batch.candidates, fallbacks=len(batch.lists))
