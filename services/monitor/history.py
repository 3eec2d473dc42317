"""The last minutes of a cluster: its throughput, and how long its batches take."""

from collections import Counter, deque
from typing import Any

from ..client.status import Snapshot, StageStatus
from .losses import Losses

SECONDS = 300
"""How much history the page shows, at one sample a second."""
_RATE_SAMPLES = 5
_RECENT_SAMPLES, _TO_NAME, _TO_STAY = 8, 5, 2
_GAP_SECONDS = 2.5


class History:
    """Recent samples of the stages. `longest` has, for each, the seconds of its slowest batch that
    was seen to finish. `bottleneck` is the stage for which work keeps waiting."""

    def __init__(self, losses: Losses) -> None:
        self._samples: deque[tuple[float, dict[str, StageStatus], int]] = deque(maxlen=SECONDS)
        self._stretch, self.losses = 0, losses
        self._held: dict[str, dict[str, Any]] = {}
        self.longest: dict[str, float] = {}
        self.bottleneck: str | None = None

    def add(self, snapshot: Snapshot) -> None:
        """Remember one sample."""
        self.losses.check(snapshot)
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
        self._find_bottleneck()

    def _find_bottleneck(self) -> None:
        """Only a few batches are between stages at once, so they gather before the slowest. It
        takes more to name a stage than to go on naming it, so that the hint is steady."""
        recent = [stages for _, stages, _ in list(self._samples)[-_RECENT_SAMPLES:]]
        waits = Counter(name for each in recent for name in each if each[name].ready)
        if waits[self.bottleneck or ""] < _TO_STAY or not any(
            s.queued for s in recent[-1].values()
        ):
            named = [name for name, count in waits.most_common(1) if count >= _TO_NAME]
            self.bottleneck = named[0] if named and recent[-1][named[0]].queued else None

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
