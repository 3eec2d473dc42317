"""The last minutes of a cluster: its throughput, and how long its batches take."""

import threading
from collections import deque
from typing import Any

from ..cluster.status import Snapshot, StageStatus

SECONDS = 300
"""How much history the page shows, at one sample a second."""
_RATE_SAMPLES = 5
_RECENT_SAMPLES = 8
_GAP_SECONDS = 2.5


class History:
    """Recent samples of the stages. `longest` has, for each, the seconds of its slowest batch that
    was seen to finish. `lost` counts the runs that went when Redis last lost its data, until the
    next is submitted."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, dict[str, StageStatus], int]] = deque(maxlen=SECONDS)
        self._stretch, self._checked, self._lock = 0, 0.0, threading.Lock()
        self._held: dict[str, dict[str, Any]] = {}
        self.longest: dict[str, float] = {}
        self.lost = self._runs = self._created = 0

    def add(self, snapshot: Snapshot) -> None:
        """Remember one sample."""
        self.check_for_loss(snapshot)
        held = {worker["name"]: worker for worker in snapshot.workers if worker["busy"]}
        if self._samples:
            then, before, _ = self._samples[-1]
            self._stretch += snapshot.time - then > _GAP_SECONDS
            for name, worker in self._held.items():
                stage, now = worker["stage"], snapshot.stages.get(worker["stage"])
                ended = held.get(name, {"held": -1})["held"] < worker["held"]
                if ended and now and now.sentences > before[stage].sentences:
                    self.longest[stage] = max(self.longest.get(stage, 0), worker["held"])
        self._held = held
        self._samples.append((snapshot.time, snapshot.stages, self._stretch))

    def check_for_loss(self, snapshot: Snapshot) -> None:
        """The count of all runs ever falls only if Redis has forgotten some."""
        with self._lock:
            if snapshot.time < self._checked:
                return
            runs = sum(snapshot.states.values())
            if snapshot.created != self._created:
                self.lost = max(0, self._runs - runs) if snapshot.created < self._created else 0
            self._checked, self._runs, self._created = snapshot.time, runs, snapshot.created

    def miss(self) -> None:
        """Note that Redis gave no sample, so that the line has a gap."""
        self._stretch += 1

    def rates(self) -> list[dict[str, Any]]:
        """At each sample, each stage's sentences and candidates a second over the last few.
        Points of one `stretch` have no gap between them."""
        samples, points = list(self._samples), []
        for place, (time, stages, stretch) in enumerate(samples):
            earlier = [s for s in samples[max(0, place - _RATE_SAMPLES) : place] if s[2] == stretch]
            for then, before, _ in earlier[:1]:
                point: dict[str, Any] = {"time": time, "stretch": stretch}
                for stage in stages.keys() & before.keys():
                    point[stage] = {
                        unit: max(0, getattr(stages[stage], unit) - getattr(before[stage], unit))
                        / max(time - then, 1e-3)
                        for unit in ("sentences", "candidates")
                    }
                points.append(point)
        return points

    def recent(self) -> list[dict[str, StageStatus]]:
        """The stages in the last few samples."""
        return [stages for _, stages, _ in list(self._samples)[-_RECENT_SAMPLES:]]
