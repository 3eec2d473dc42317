"""A task that a worker has claimed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tds.pipeline.data import Batch

from ..protocol.messages import M, decode
from ..protocol.plan import Plan
from .errors import RunError
from .models import ModelCache
from .store import Store

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers


@dataclass(frozen=True)
class RedisTask:
    """Its data is read from Redis when the job asks for it."""

    store: Store
    id: str
    stage: str
    plan: Plan
    models: ModelCache

    def message(self, kind: type[M]) -> M:
        """What the stage before wrote."""
        return decode(kind, _found(self.store.task_message(self.id)))

    def batch(self) -> Batch:
        """The task's sentences, from the run's input."""
        run, batch, start, end = self.id.split("-")
        data = _found(self.store.read(batch, "run", run, "input"))
        return decode(Batch, data).slice(int(start), int(end))

    def scorers(self) -> "Scorers":
        """The run's model and plug-ins."""
        return self.models.scorers(self.plan, self.stage)


def _found(data: bytes | None) -> bytes:
    """Data is also gone when another worker finished first, but then the error is ignored."""
    if data is None:
        raise RunError("Redis lost part of this run; is its maxmemory-policy noeviction?")
    return data
