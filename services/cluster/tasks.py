"""What a stage's job is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..protocol.messages import Batch
from ..protocol.plan import Plan
from .errors import RunError
from .store import Store


@dataclass(frozen=True)
class Task:
    """A claimed flight. Its data is read from Redis when the job asks for it."""

    store: Store
    flight: str
    plan: Plan
    on_model_load: Callable[[str], None]

    @property
    def message(self) -> bytes:
        """What the stage before wrote."""
        return _found(self.store.read("message", "flight", self.flight))

    def batch(self) -> Batch:
        """The flight's sentences, from the run's input."""
        run, batch, start, end = self.flight.split("-")
        data = _found(self.store.read(batch, "run", run, "input"))
        return Batch.decode(data).part(int(start), int(end))

    def model(self) -> bytes:
        """The run's model file."""
        data = self.store.get_model(self.plan.model)
        self.on_model_load(self.plan.model)
        return data


@dataclass(frozen=True)
class Outcome:
    """A stage's message, its number of candidates, and the evaluator's counts end to end."""

    message: bytes
    candidates: int
    counts: list[int] = field(default_factory=list)


def _found(data: bytes | None) -> bytes:
    """Data is also gone when another worker finished first, but then the error is ignored."""
    if data is None:
        raise RunError("Redis lost part of this run; is its maxmemory-policy noeviction?")
    return data
