"""The last minutes of a cluster: its throughput, and which stage holds it back."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from ..cluster.status import Snapshot, StageStatus

SECONDS = 300
"""How much history the page shows, at one sample a second."""
_RATE_SAMPLES = 5
_ADVICE_SAMPLES = 8


class History:
    """Recent samples of the stages."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, dict[str, StageStatus]]] = deque(maxlen=SECONDS)

    def add(self, snapshot: Snapshot) -> None:
        """Remember one sample."""
        self._samples.append((snapshot.time, snapshot.stages))

    def rates(self) -> list[dict[str, Any]]:
        """At each sample, each stage's sentences and candidates a second over the last few."""
        samples, points = list(self._samples), []
        for place, (time, stages) in enumerate(samples[1:], 1):
            then, before = samples[max(0, place - _RATE_SAMPLES)]
            point: dict[str, Any] = {"time": time}
            for stage in stages.keys() & before.keys():
                point[stage] = {
                    unit: max(0, getattr(stages[stage], unit) - getattr(before[stage], unit))
                    / max(time - then, 1e-3)
                    for unit in ("sentences", "candidates")
                }
            points.append(point)
        return points

    def advice(self, snapshot: Snapshot) -> str:
        """A plain statement of what to scale."""
        recent = [stages for _, stages in list(self._samples)[-_ADVICE_SAMPLES:]]
        return advise(snapshot, [*recent, snapshot.stages])


def advise(snapshot: Snapshot, recent: Sequence[dict[str, StageStatus]]) -> str:
    """Only a few batches are between stages at once, so they gather before the slowest stage."""
    stages = snapshot.stages
    absent = " and no ".join(
        stage for stage, each in stages.items() if each.needed and not each.workers
    )
    if not any(status.queued or status.busy for status in stages.values()):
        if snapshot.states["open"]:
            return (
                "Waiting for input: the workers have done all that was submitted to the open runs."
            )
        if not snapshot.states["running"]:
            return "Idle: no run is waiting." + (f" There is no {absent}." if absent else "")
    if absent:
        return f"Start a worker: there is no {absent}, so no run can finish."
    backlog = {stage: sum(s[stage].ready for s in recent if stage in s) for stage in stages}
    slowest = max(stages, key=backlog.__getitem__)
    if backlog[slowest] < len(recent) / 2:
        return "No stage is holding the runs back: batches are taken as soon as they are ready."
    status = stages[slowest]
    return (
        f"Add {slowest}s: batches gather before the {slowest}, where {status.queued:,} wait and "
        f"{status.busy} of {status.workers} workers are busy."
    )
