"""A claimed flight, as the task of a stage's job."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..protocol.messages import Batch
from ..protocol.plan import Plan
from ..protocol.task import M
from .errors import RunError
from .models import ModelCache
from .store import Store

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers


@dataclass(frozen=True)
class FlightTask:
    """Its data is read from Redis when the job asks for it."""

    store: Store
    flight: str
    stage: str
    plan: Plan
    models: ModelCache

    def message(self, kind: type[M]) -> M:
        """What the stage before wrote."""
        return kind.decode(_found(self.store.read("message", "flight", self.flight)))

    def batch(self) -> Batch:
        """The flight's sentences, from the run's input."""
        run, batch, start, end = self.flight.split("-")
        data = _found(self.store.read(batch, "run", run, "input"))
        return Batch.decode(data).part(int(start), int(end))

    def scorers(self) -> "Scorers":
        """The run's model and plug-ins."""
        return self.models.scorers(self.plan, self.stage)


def _found(data: bytes | None) -> bytes:
    """Data is also gone when another worker finished first, but then the error is ignored."""
    if data is None:
        raise RunError("Redis lost part of this run; is its maxmemory-policy noeviction?")
    return data
