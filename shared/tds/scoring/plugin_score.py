"""A plug-in's score as a component. The model holds its name, options and files, and no code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..batch.arrays import Floats, on_grid
from ..events.families import BatchEvents
from .archive import Reader, Record, Writer
from .component import Component
from .setup import Setup

_LIMIT = 1e6


@dataclass(frozen=True, eq=False)
class PluginScore(Component):
    """Its one part is the plug-in's score less the first-best's, kept within a limit."""

    kind: ClassVar[str] = "plug-in"
    depends_on_k: ClassVar[bool] = True

    name: str
    setup: Setup

    @property
    def part(self) -> str:
        """The name of its part."""
        return f"plug-in {self.name}"

    @property
    def parts(self) -> Sequence[str]:
        return [self.part]

    def score(self, batch: BatchEvents, parts: Sequence[str], k: int | None) -> dict[str, Floats]:
        scores = np.clip(batch.notes[self.kind](self.name, self.setup, k), -1e300, 1e300)
        leads = scores - batch.tables.of_first_best(scores)
        return {self.part: on_grid(np.clip(leads, -_LIMIT, _LIMIT))}

    def save(self, folder: Writer) -> Record:
        for number, data in enumerate(self.setup.files.values()):
            folder.put_bytes(str(number), data)
        return {"name": self.name, "options": self.setup.options, "files": list(self.setup.files)}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        files = {name: folder.data(str(number)) for number, name in enumerate(record["files"])}
        return cls(record["name"], Setup(record["options"], files))
