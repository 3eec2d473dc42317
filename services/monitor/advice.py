"""What the page's banner says."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..client.status import PAUSED, Snapshot
from ..protocol.stages import STAGES
from .history import History

_LONG_SECONDS = 8.0
_HUNG_SECONDS = 300.0
_NEWS_SECONDS = 3600.0
_NAMED_RUNS, _NAMED_LOSSES = 3, 50
_CAUSES = "the causes are under Failures."


class Advice(NamedTuple):
    """The `level` is `trouble` if a run cannot finish or has been lost or has a failure, `hint`
    if runs could go faster or none could start, and else `healthy`. `news` is when the last thing
    happened that the reader can dismiss."""

    level: str
    text: str
    news: float | None = None


def advise(snapshot: Snapshot, history: History, read: float = 0) -> Advice:
    """What has gone wrong since the time that has been `read` comes first."""
    news = list(_news(snapshot, history, read))
    level, text = _now(snapshot, history)
    if not news:
        return Advice(level, text)
    texts = [*(each for _, each in news), *[text] * (level != "healthy")]
    return Advice("trouble", " ".join(texts), max(news)[0])


def _named(runs: Sequence[Sequence[str]], most: int = _NAMED_RUNS) -> str:
    names = ", ".join(f"{id} ({name})" if name else id for id, name in runs[:most])
    more = f" and {len(runs) - most:,} more" * (len(runs) > most)
    return f"Runs {names}{more} have" if runs[1:] else f"Run {names} has"


def _news(snapshot: Snapshot, history: History, since: float) -> Iterator[tuple[float, str]]:
    if losses := [(time, runs) for time, runs in history.losses.found if time > since]:
        lost = _named([run for _, runs in losses for run in runs], _NAMED_LOSSES)
        yield (
            losses[-1][0],
            f"Redis restarted without its data. {lost} been lost; submit again. Redis keeps runs "
            "if it has `appendonly yes`.",
        )
    since = max(since, snapshot.time - _NEWS_SECONDS)
    failed = [
        (run.ended_at or 0, (run.id, run.name))
        for run in [*snapshot.runs, *snapshot.further]
        if run.state in ("failed", "incomplete") and (run.ended_at or 0) > since
    ]
    if failed := sorted(failed, reverse=True):
        yield failed[0][0], f"{_named([run for _, run in failed])} failed; {_CAUSES}"


def _now(snapshot: Snapshot, history: History) -> tuple[str, str]:
    runs = [run for run in [*snapshot.runs, *snapshot.further] if run.failed and not run.ended]
    count, names = sum(run.failed for run in runs), _named([(run.id, run.name) for run in runs])
    failing = runs and f"{names} {count:,} failed sentence(s) so far; {_CAUSES}"
    if troubles := [each for each in (failing, _trouble(snapshot, history)) if each]:
        return "trouble", " ".join(troubles)
    if snapshot.paused:
        return "hint", f"Paused: {PAUSED}."
    if not snapshot.workers:
        return "hint", "There are no workers, so no run can go on. `tds worker all` starts one."
    if slow := _holding(snapshot, history, _LONG_SECONDS, 3):
        return "hint", f"{slow}."
    if not any(each.queued or each.busy for each in snapshot.stages.values()):
        if snapshot.states["open"]:
            return "healthy", "Waiting for input: the workers have done all that was submitted."
        if not snapshot.states["running"]:
            return "healthy", "Idle: no run is waiting."
    if stage := history.bottleneck:
        kinds = Counter(
            tuple(each["stages"]) for each in snapshot.workers if stage in each["stages"]
        )
        own = max(kinds, key=kinds.__getitem__, default=(stage,))
        what, how = "worker" if own[1:] else stage, "all" if own == STAGES else " ".join(own)
        return "hint", (
            f"Add {what}s to go faster: work keeps waiting for them. `tds worker {how}` starts one."
        )
    return "healthy", "Working: the workers keep up with the input."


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
    if snapshot.write_error and not snapshot.out_of_memory:
        cause = "its disk may be full" if "MISCONF" in snapshot.write_error else "see its log"
        return f"Redis takes no writes, so all runs wait; {cause}. It says: {snapshot.write_error}"
    runs = [*snapshot.runs, *snapshot.further]
    if stuck := [run for run in runs if run.idle_stages]:
        if not snapshot.workers:
            return "Start a worker with `tds worker all`: there are no workers at all."
        stages = stuck[0].idle_stages
        return (
            f"Start a worker with `tds worker {' '.join(stages)}`: there is no "
            f"{' and no '.join(stages)}, so run {stuck[0].id} cannot finish."
        )
    if hung := _holding(snapshot, history, _HUNG_SECONDS, 10):
        return f"{hung}, and may hang. `tds cancel` frees it."
    if snapshot.out_of_memory:
        return "Redis is out of memory, so runs go slowly. Raise its maxmemory, or delete runs."
    for run in runs:
        if reasons := [each for each in run.waiting if "worker has" in each or run.interrupted]:
            return f"Run {run.id} waits: {reasons[0]}."
    return None
