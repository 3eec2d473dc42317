"""A batch that a worker has begun. A stage's job hands it to that stage of `tds.pipeline`."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tds.core.errors import TdsError
from tds.formats.kbest.lists import spotted_words
from tds.pipeline.batching import InputBatch
from tds.pipeline.data import Batch
from tds.pipeline.plan import Plan
from tds.text.passages import Passage

from ..protocol.errors import RunError
from ..protocol.messages import M
from ..protocol.migration import read_message
from ..protocol.models import ModelCache
from ..protocol.plans import RunPlan
from ..protocol.store import Store

if TYPE_CHECKING:
    from tds.ranking.scoring.scorers import Scorers


@dataclass
class Task:
    """Its data is read from Redis when a job asks for it. `latest` is what the last of its `stages`
    in this worker gave. What is `excused` does not count towards the deadline."""

    store: Store
    id: str
    run_plan: RunPlan
    models: ModelCache
    stages: Sequence[str]
    excused: Callable[[], AbstractContextManager[None]] = nullcontext
    latest: Any = None

    @property
    def plan(self) -> Plan:
        """What the run asks for."""
        return self.run_plan.plan

    def message(self, kind: type[M]) -> M:
        """What the stage before made."""
        if isinstance(self.latest, kind):
            return self.latest
        return read_message(kind, self._read("message", "task", self.id))

    @cached_property
    def batch(self) -> Batch:
        """The task's sentences."""
        run, number, start, end = self.id.split("-")
        given = read_message(InputBatch, self._read(number, "run", run, "input"))
        if not any(isinstance(item, Passage) for item in given.items):
            return given.read().slice(int(start), int(end) or None)
        segmenter = self.scorers().segmenter(self.plan.tokenized)
        read = given.read(segmenter, self.plan.line_breaks)
        with self.excused():
            self.store.put_sentences(run, number, read)
        return read

    def texts(self) -> list[str] | None:
        """Those of its sentences, if they can be read."""
        try:
            _ = self.batch
        except TdsError:
            return None
        lists = (" ".join(spotted_words(each.trees[0])) for each in self.batch.lists if each.trees)
        return [*lists, *(f"{each.text} {' '.join(each.tokens)}" for each in self.batch.raw)]

    def scorers(self) -> "Scorers":
        """The run's model and plug-ins. The weights are fetched only where the encoder runs."""
        with self.excused():
            with_weights = "parser" in self.stages or not self.plan.is_text
            return self.models.scorers(self.run_plan, with_weights)

    def _read(self, field: str, *key: str) -> bytes:
        """Data is also gone when another worker finished first, but then the error is ignored."""
        with self.excused():
            if (data := self.store.read(field, *key)) is None:
                raise RunError("Redis lost part of this run; is its maxmemory-policy noeviction?")
        return data
