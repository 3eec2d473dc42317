"""A run's progress, and the whole cluster's, as read from Redis in one moment."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from tds.evaluation.metrics import Counts

from ..protocol.plan import Plan
from ..protocol.stages import LIST_ROUTE, STAGES
from ..protocol.totals import comparison
from .abilities import READS_VERSION_3, RUN_VERSION, describe, lacking
from .errors import RunError
from .store import Store

STATES = ("open", "running", "done", "incomplete", "failed", "cancelled")
_NEEDS = ("nothing", "device", "plug-in", "runtime")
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
    short. `waiting` has the reasons why it cannot go on.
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
    sentences_per_second: float | None
    seconds_left: float | None
    cpu_seconds: float = 0.0
    interrupted: bool = False
    waiting: list[str] = field(default_factory=list)
    crew: list[dict[str, Any]] = field(default_factory=list)

    @property
    def live_workers(self) -> list[dict[str, Any]]:
        """Each one's name, stages, release and abilities. `crew` is the same."""
        return self.crew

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
        return [
            s
            for s in self.progress
            if not (self.ended or self.workers[s]) and self.progress[s] < left
        ]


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
    for name, stage, abilities in sorted(
        record["workers"], key=lambda w: (STAGES.index(w[1]), w[0])
    ):
        described = dict(zip(("stages", "release", "abilities"), describe(abilities), strict=True))
        present.append({"name": name, "stage": stage, **described, "about": abilities})
    return present


def _counted(present: list[dict[str, Any]]) -> dict[str, int]:
    live = Counter(stage for worker in present for stage in worker["stages"])
    return {stage: live[stage] for stage in STAGES}


def _waiting(status: RunStatus, run: dict[str, Any], is_full: bool) -> list[str]:
    announced = [worker["about"] for worker in status.live_workers]
    release = [READS_VERSION_3] * (int(run["version"]) >= 3)
    required = {s: [*release, *filter(None, [run.get(f"wants:{s}")])] for s in status.progress}
    reasons = [lacking(stage, "\n".join(lines), announced) for stage, lines in required.items()]
    reasons += [
        f"there is no {stage} worker; start one with `tds worker {stage}`"
        for stage in status.idle_stages
    ]
    if is_full:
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
    run: dict[str, Any], record: dict[str, Any], present: list[dict[str, Any]]
) -> RunStatus:
    now, workers = int(record["now"]), _counted(present)

    def number(name: str) -> int:
        return int(run.get(name, 0))

    plan = Plan.from_record(orjson.loads(run["plan"]))
    sums = [number(f"count:{place + 1}") for place in range(_ROW * len(plan.systems))]
    counts = [Counts.from_row(sums[start : start + _ROW]) for start in range(0, len(sums), _ROW)]
    failures = [orjson.loads(text) for text in run["failures"]]
    workers = {stage: workers[stage] for stage in plan.route}
    ended, done = number("ended"), number(plan.route[-1])
    since, before = number("started"), 0
    if number("pace_time") and not ended:
        since, before = number("pace_time"), number("pace_done")
    rate = 1000 * (done - before) / max((ended or now) - since, 1) if done > before else None
    left = number("sentences") - done - number("failed")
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
        progress={stage: number(stage) for stage in plan.route},
        workers=workers,
        retries=number("retries"),
        failed=number("failed"),
        failures=sorted(
            (
                Failure(failure["sentence"], failure["stage"], failure["cause"])
                for failure in failures
            ),
            key=lambda failure: failure.sentence,
        ),
        error=run.get("error") or None,
        results=comparison(plan, counts),
        created=number("created") / 1000,
        expires=(ended + number("keep")) / 1000 if ended else None,
        sentences_per_second=rate,
        seconds_left=left / rate if rate and not ended and all(workers.values()) else None,
        cpu_seconds=number("cpu") / 1000,
        interrupted=bool(run.get("submitter")) and silent and not ended,
        crew=present,
    )
    return replace(status, waiting=_waiting(status, run, record["full"]))


def read_status(store: Store, run: str) -> RunStatus:
    """One run's status."""
    record = orjson.loads(store.do("status", run)) if run.isascii() and run.isalnum() else {}
    if "run" not in record:
        raise missing_run(run)
    if int(record["run"]["version"]) > RUN_VERSION:
        raise RunError(f"run {run} was stored by a later release of tds; upgrade to read it")
    return _status(record["run"], record, _live_workers(record))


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
    what their run needs. `created` is how many runs this Redis has ever had."""

    time: float
    stages: dict[str, StageStatus]
    workers: list[dict[str, Any]]
    states: dict[str, int]
    runs: list[RunStatus]
    out_of_memory: bool
    further: list[RunStatus]
    pending: dict[str, int]
    created: int


def read_snapshot(store: Store, runs: int) -> Snapshot:
    """The cluster's status, with up to `runs` runs: unfinished and newly failed ones, and then
    the newest. It changes nothing in Redis."""
    record = orjson.loads(store.do("snapshot", runs))
    now, present, counters = int(record["now"]), _live_workers(record), dict(record["counters"])
    live, held = _counted(present), {task["owner"]: task for task in record["tasks"]}
    workers = [worker | {"busy": False} for worker in present]
    for worker in workers:
        if task := held.get(worker["name"]):
            seconds = (now - int(task["claimed"] or task["since"])) / 1000
            worker |= {
                "busy": True,
                "stage": task["stage"],
                "run": task["run"],
                "held": seconds,
            }
    stages = {}
    for stage in STAGES:
        ready = [
            int(failure["since"])
            for failure in record["tasks"]
            if failure["stage"] == stage and not failure["owner"]
        ]
        waiting, oldest = (
            dict(record["waiting"]).get(stage, 0),
            dict(record["oldest"]).get(stage, now),
        )
        sentences, candidates, retries, failures = (
            int(counters.get(f"{name}:{stage}", 0))
            for name in ("sentences", "candidates", "retries", "failures")
        )
        needed = stage in LIST_ROUTE or stage in record["needed"]
        if not (needed or live[stage] or sentences):
            continue
        stages[stage] = StageStatus(
            sentences,
            candidates,
            retries,
            failures,
            queued=len(ready) + waiting,
            ready=len(ready),
            oldest_seconds=(now - min([*ready, int(oldest)])) / 1000,
            workers=live[stage],
            busy=sum(worker["busy"] for worker in workers if worker["stage"] == stage),
            needed=needed,
        )
    listed, further = (
        [
            replace(_status(run, record, present), crew=[])
            for run in record[key]
            if int(run["version"]) <= RUN_VERSION
        ]
        for key in ("runs", "further")
    )
    states = {state: dict(record["states"]).get(state, 0) for state in STATES}
    pending = {need: dict(record["pending"]).get(need, 0) for need in _NEEDS}
    more = further, pending, int(counters.get("runs", 0))
    return Snapshot(now / 1000, stages, workers, states, listed, record["full"], *more)
