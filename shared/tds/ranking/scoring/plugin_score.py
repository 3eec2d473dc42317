"""A plug-in's score as a component. The model holds its name, options and files, and no code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tds.core.arrays import Floats, quantise

from ..events.families import BatchEvents
from .archive import Reader, Record, Writer
from .component import Component
from .plugin_setup import PluginSetup

_LIMIT = 1e6


@dataclass(frozen=True, eq=False)
class PluginScore(Component):
    """Its one feature is the plug-in's score less the first-best's, kept within a limit."""

    kind: ClassVar[str] = "plug-in"
    depends_on_k: ClassVar[bool] = True

    name: str
    setup: PluginSetup

    @property
    def feature(self) -> str:
        """The name of its feature."""
        return f"plug-in {self.name}"

    @property
    def features(self) -> Sequence[str]:
        return [self.feature]

    def score(
        self, batch: BatchEvents, features: Sequence[str], k: int | None
    ) -> dict[str, Floats]:
        assert batch.plugin_scores is not None
        scores = np.clip(batch.plugin_scores(self.name, self.setup, k), -1e300, 1e300)
        leads = scores - batch.packed.of_first_best(scores)
        return {self.feature: quantise(np.clip(leads, -_LIMIT, _LIMIT))}

    def save(self, folder: Writer) -> Record:
        for number, data in enumerate(self.setup.files.values()):
            folder.put_bytes(str(number), data)
        return {"name": self.name, "options": self.setup.options, "files": list(self.setup.files)}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        files = {name: folder.data(str(number)) for number, name in enumerate(record["files"])}
        return cls(record["name"], PluginSetup(record["options"], files))
