"""What holds the runs back, in one sentence."""

from typing import NamedTuple

from ..cluster.status import Snapshot
from .history import History

_LONG_SECONDS = 8.0
_HUNG_SECONDS = 300.0


class Advice(NamedTuple):
    """The `level` is `trouble` if a run cannot finish as things are, `hint` if it could go faster
    or has just failed, and else `healthy`."""

    level: str
    text: str


def advise(snapshot: Snapshot, history: History) -> Advice:
    """Trouble comes first."""
    if trouble := _trouble(snapshot, history):
        return Advice("trouble", trouble)
    if slow := _holding(snapshot, history, _LONG_SECONDS, 3):
        return Advice("hint", f"{slow}.")
    stages = snapshot.stages
    if not any(each.queued or each.busy for each in stages.values()):
        newest = max(snapshot.runs, key=lambda run: run.created, default=None)
        if newest and (newest.failed or newest.error):
            return Advice(
                "hint", f"Idle, but the newest run, {newest.id}, has failures; see below."
            )
        if snapshot.states["open"]:
            return Advice(
                "healthy", "Waiting for input: the workers have done all that was submitted."
            )
        if not snapshot.states["running"]:
            absent = _absent(snapshot)
            return Advice(
                "healthy", "Idle: no run is waiting." + f" There is no {absent}." * bool(absent)
            )
    # Only a few batches are between stages at once, so they gather before the slowest stage.
    recent = [*history.recent(), stages]
    waits = {name: sum(name in s and s[name].ready > 0 for s in recent) for name in stages}
    slowest = max(stages, key=lambda name: (waits[name], stages[name].ready))
    status = stages[slowest]
    if not (status.ready and status.busy and waits[slowest] > max(3, 0.7 * len(recent))):
        return Advice("healthy", "No stage is holding the runs back.")
    return Advice(
        "hint",
        f"Add {slowest}s to go faster: batches gather before the {slowest}, where "
        f"{status.queued:,} wait and {status.busy} of {status.workers} workers are busy.",
    )


def _absent(snapshot: Snapshot) -> str:
    return " and no ".join(
        name for name, s in snapshot.stages.items() if s.needed and not s.workers
    )


def _holding(snapshot: Snapshot, history: History, seconds: float, times: int) -> str | None:
    """Of a batch that has taken so many seconds, and so many times its stage's longest so far."""
    for worker in sorted(snapshot.workers, key=lambda worker: -worker.get("held", 0)):
        if worker.get("held", 0) > max(seconds, times * history.longest.get(worker["stage"], 0)):
            return (
                f"The {worker['stage']} {worker['name']} has held its batch of run {worker['run']} "
                f"for {worker['held']:.0f} s"
            )
    return None


def _trouble(snapshot: Snapshot, history: History) -> str | None:
    if history.lost:
        return (
            f"Redis restarted without its data, and {history.lost:,} run(s) were lost. Submit them "
            "again; `tds up --data FOLDER`, or `appendonly yes`, keeps runs."
        )
    if snapshot.states["open"] or snapshot.states["running"]:
        if not snapshot.workers:
            return "Start a worker: there are no workers at all, so no run can finish."
        if absent := _absent(snapshot):
            return f"Start a worker: there is no {absent}, so the runs that need one cannot finish."
    if hung := _holding(snapshot, history, _HUNG_SECONDS, 10):
        return f"{hung}, and may hang. `tds cancel` frees it."
    if snapshot.out_of_memory:
        return (
            "Redis is out of memory, so batches go one at a time. Raise maxmemory, or delete runs."
        )
    for run in [*snapshot.runs, *snapshot.further]:
        if reasons := [
            reason for reason in run.waiting if "worker has" in reason or run.interrupted
        ]:
            return f"Run {run.id} waits: {reasons[0]}."
    return None
