"""A run's progress, and the whole cluster's, as read from Redis in one moment."""

from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import orjson

from tds.evaluation.metrics import Counts
from tds.pipeline.totals import comparison

from ..protocol.abilities import describe, lacking
from ..protocol.causes import shown
from ..protocol.errors import RunError
from ..protocol.plans import RunPlan
from ..protocol.stages import LIST_ROUTE, STAGES, route_of
from ..protocol.store import RUN_VERSION, Store

STATES = ("open", "running", "done", "incomplete", "failed", "cancelled")
PAUSED = "the workers are paused by `rq suspend`; `rq resume` lets them go on"
_NEEDS = ("nothing", "device", "plug-in", "runtime")
_COUNTED = ("sentences", "candidates", "retries", "failures")
_SILENT_SUBMITTER = 5000
_ROW = len(Counts().to_row())


@dataclass(frozen=True)
class Failure:
    """A sentence, numbered from 1, that a stage could not do."""

    sentence: int
    stage: str
    cause: str


@dataclass(frozen=True)
class RunStatus:
    """Where a run stands.

    `state` is `open` until the run is sealed, then `running`, and ends as `done`, `incomplete`
    (all but the `failed` sentences), `failed` (see `error`) or `cancelled`. `progress` counts the
    sentences through each stage of its route, in order. `failures` lists at most 100. `results` has
    the metrics so far, under the keys of a report. Times are seconds since the epoch.
    `cpu_seconds` is what the workers spent on it. It is `interrupted` if its submitter stopped
    short. `waiting` has the reasons why it cannot go on, and `live_workers` each worker's name,
    stages, release and abilities. Raw text counts in `sentences` by an estimate until it is read.
    """

    id: str
    name: str
    state: str
    sealed: bool
    submitting: bool
    scorer: str
    sentences: int
    candidates: int
    batches: int
    progress: dict[str, int]
    workers: dict[str, int]
    retries: int
    failed: int
    failures: list[Failure]
    error: str | None
    results: dict[str, Any]
    created: float
    expires: float | None
    ended_at: float | None
    sentences_per_second: float | None
    seconds_left: float | None
    cpu_seconds: float = 0.0
    interrupted: bool = False
    waiting: list[str] = field(default_factory=list)
    live_workers: list[dict[str, Any]] = field(default_factory=list)

    @property
    def done(self) -> int:
        """How many sentences have been through the whole route."""
        return list(self.progress.values())[-1]

    @property
    def ended(self) -> bool:
        """Whether nothing more will happen to the run unless it is retried."""
        return self.state not in ("open", "running")

    @property
    def idle_stages(self) -> list[str]:
        """The stages that the run still needs and that have no worker."""
        left = self.sentences - self.failed
        behind = (stage for stage, done in self.progress.items() if done < left)
        return [] if self.ended else [stage for stage in behind if not self.workers[stage]]


def interruption(run: str) -> str:
    """What to say of a run whose submitter stopped short."""
    return (
        f"the submission to run {run} was interrupted; give the same input to `tds submit --resume "
        f"{run}`, or end the run as it is by `tds seal {run} --force`"
    )


def missing_run(run: str) -> RunError:
    """The error for an id that Redis does not know."""
    return RunError(
        f"there is no run {run!r} in this Redis under this prefix: it never was, or it expired or "
        "was deleted, or Redis restarted without its data"
    )


def _live_workers(record: dict[str, Any]) -> list[dict[str, Any]]:
    present = []
    for name, about, stage, task, claimed in sorted(
        record["workers"], key=lambda w: (STAGES.index(w[2]), w[0])
    ):
        stages, release, abilities = describe(about)
        own: dict[str, Any] = {"stages": stages, "release": release, "abilities": abilities}
        if task and claimed:
            own |= {
                "run": task.partition("-")[0],
                "held": (int(record["now"]) - int(claimed)) / 1e3,
            }
        present.append({"name": name, "stage": stage, "busy": "run" in own, **own, "about": about})
    return present


def _counted(present: list[dict[str, Any]]) -> dict[str, int]:
    live = Counter(stage for worker in present for stage in worker["stages"])
    return {stage: live[stage] for stage in STAGES}


def _waiting(status: RunStatus, run: dict[str, Any], record: dict[str, Any]) -> list[str]:
    announced = [worker["about"] for worker in status.live_workers]
    left = status.sentences - status.failed
    needed = [stage for stage, done in status.progress.items() if done < left or not status.sealed]
    reasons = [lacking(stage, run.get(f"wants:{stage}", ""), announced) for stage in needed]
    reasons += [
        f"there is no {stage} worker; start one with `tds worker {stage}`"
        for stage in status.idle_stages
    ]
    if record["paused"]:
        reasons.append(PAUSED)
    if record["full"]:
        reasons.append(
            "Redis is out of memory, so batches go one at a time and no input is taken (raise "
            "maxmemory, or delete runs)"
        )
    if status.interrupted:
        reasons.append(interruption(status.id))
    elif not status.sealed and status.done + status.failed == status.sentences:
        until = "its submitter sends more" if status.submitting else f"`tds seal {status.id}`"
        reasons.append(f"run {status.id} is open for more input, until {until}")
    return [] if status.ended else list(filter(None, reasons))


def _status(
    run: dict[str, Any], record: dict[str, Any], present: list[dict[str, Any]], hides_input: bool
) -> RunStatus:
    now, workers = int(record["now"]), _counted(present)

    def number(name: str) -> int:
        return int(run.get(name, 0))

    plan = RunPlan.of(run["plan"]).plan
    route = route_of(plan.is_text)
    sums = [number(f"count:{place + 1}") for place in range(_ROW * len(plan.systems))]
    counts = [Counts.from_row(sums[start : start + _ROW]) for start in range(0, len(sums), _ROW)]
    workers = {stage: workers[stage] for stage in route}
    ended, done = number("ended"), number(route[-1])
    rate = 1000 * done / max((ended or now) - number("started"), 1) if done else None
    since = number("pace_time") or number("started")
    before = number("pace_work") * bool(number("pace_time"))
    worked, left = number("work_done") - before, number("work") - number("work_done")
    # A batch that has passed some stages is partly done.
    ahead = fmean(number(stage) for stage in route[:-1]) - done
    left -= round(min(0.9 * left, max(ahead, 0) * number("work_done") / max(done, 1)))
    is_served = all(workers[s] or number(s) == number("sentences") for s in route)
    is_moving = worked > 0 and is_served and not (ended or record["paused"])
    silent = "heard" in run and now - number("heard") > _SILENT_SUBMITTER
    status = RunStatus(
        id=run["id"],
        name=run["name"],
        state="open" if run["state"] == "running" and not number("sealed") else run["state"],
        sealed=bool(number("sealed")),
        submitting=bool(run.get("submitter")),
        scorer=", ".join(plan.scorers),
        sentences=number("sentences"),
        candidates=number("candidates"),
        batches=number("batches"),
        progress={stage: number(stage) for stage in route},
        workers=workers,
        retries=number("retries"),
        failed=number("failed"),
        failures=[
            Failure(n, at, shown(why, hides_input)) for n, at, why in sorted(run["failures"])
        ],
        error=shown(run.get("error", ""), hides_input) or None,
        results=comparison(plan, counts),
        created=number("created") / 1000,
        expires=(ended + number("keep")) / 1000 if ended else None,
        ended_at=ended / 1000 or None,
        sentences_per_second=rate,
        seconds_left=left / worked * (now - since) / 1000 if is_moving else None,
        cpu_seconds=number("cpu") / 1000,
        interrupted=bool(run.get("submitter")) and silent and not ended,
        live_workers=present,
    )
    return replace(status, waiting=_waiting(status, run, record))


def read_status(store: Store, run: str, with_workers: bool = True) -> RunStatus:
    """One run's status. Without the workers, who may be many, it cannot say what it waits for."""
    is_id = run.isascii() and run.isalnum()
    record = orjson.loads(store.do("status", run, int(with_workers))) if is_id else {}
    if "run" not in record:
        raise missing_run(run)
    if int(record["run"]["version"]) > RUN_VERSION:
        raise RunError(f"run {run} was stored by a later release of tds; upgrade to read it")
    return _status(record["run"], record, _live_workers(record), False)


@dataclass(frozen=True)
class StageStatus:
    """One stage. `queued` counts all batches that wait for it, and `ready` those in its RQ queue;
    the others wait with their runs for room in the window."""

    sentences: int
    candidates: int
    retries: int
    failures: int
    queued: int
    ready: int
    oldest_seconds: float
    workers: int
    busy: int
    needed: bool
    """Whether it is on every route, or on that of an unfinished run."""


@dataclass(frozen=True)
class Snapshot:
    """The whole cluster, less a stage that has never been used.

    `states` counts every run; `runs` has only as many as were asked for, and `further` the other
    unfinished ones and some more that failed. `pending` counts the batches that are not done, by
    what their run needs. `created` is how many runs this Redis has ever had, since its `first_run`.
    `write_error` is why Redis takes no writes, if it does not. `held` has every run's id and name,
    and when it expires."""

    time: float
    stages: dict[str, StageStatus]
    workers: list[dict[str, Any]]
    states: dict[str, int]
    runs: list[RunStatus]
    out_of_memory: bool
    further: list[RunStatus]
    pending: dict[str, int]
    created: int
    first_run: str
    write_error: str
    paused: bool
    held: list[list[Any]]


def read_snapshot(store: Store, runs: int, hides_input: bool = False) -> Snapshot:
    """The cluster's status, with up to `runs` runs: unfinished and newly failed ones, and then
    the newest. It changes nothing in Redis. If it `hides_input`, no cause repeats the user's
    text."""
    record = orjson.loads(store.do("snapshot", runs))
    now, present, counters = int(record["now"]), _live_workers(record), dict(record["counters"])
    live, stages = _counted(present), {}
    for stage in STAGES:
        ready = [int(since) for its_stage, since in record["tasks"] if its_stage == stage]
        waiting = dict(record["waiting"]).get(stage, 0)
        oldest = dict(record["oldest"]).get(stage, now)
        counts = {name: int(counters.get(f"{name}:{stage}", 0)) for name in _COUNTED}
        needed = stage in LIST_ROUTE or stage in record["needed"]
        if needed or live[stage] or counts["sentences"]:
            stages[stage] = StageStatus(
                **counts,
                queued=len(ready) + waiting,
                ready=len(ready),
                oldest_seconds=(now - min([*ready, int(oldest)])) / 1000,
                workers=live[stage],
                busy=sum(worker["busy"] for worker in present if worker["stage"] == stage),
                needed=needed,
            )

    def listed(key: str) -> list[RunStatus]:
        known = (run for run in record[key] if int(run["version"]) <= RUN_VERSION)
        return [
            replace(_status(run, record, present, hides_input), live_workers=[]) for run in known
        ]

    states = {state: dict(record["states"]).get(state, 0) for state in STATES}
    pending = {need: dict(record["pending"]).get(need, 0) for need in _NEEDS}
    of_runs = states, listed("runs"), record["full"], listed("further"), pending
    created, first = int(counters.get("runs", 0)), counters.get("first run", "")
    held = [
        [*run, None if end == "inf" else float(end) / 1000] for *run, end in sorted(record["held"])
    ]
    more = created, first, record["write_error"], record["paused"], held
    return Snapshot(now / 1000, stages, present, *of_runs, *more)
