"""The sparse features' weights, as a component with one sum for each group of templates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tds.core.arrays import Floats, Keyed, Keys

from ...events.columns import Events
from ...events.families import BatchEvents
from ..archive import Reader, Record, Writer
from ..component import Component, Contributions, totals_by_feature
from .templates import Template


@dataclass(frozen=True, eq=False)
class Weights(Keyed):
    """The weights of one template's features, by sorted key."""

    template: Template
    keys: Keys
    values: NDArray[np.float32]

    def of(self, events: Events) -> Floats:
        """The weight that each event gets from this template."""
        weights = np.zeros(events.size)
        self.add_to(weights, events)
        return weights

    def add_to(self, totals: Floats, events: Events) -> None:
        """Add those weights to a total for each event."""
        chosen = events.select(self.template.condition)
        hits, values = self.table().find(events.keys("feature", self.template.columns, chosen))
        np.add.at(totals, hits if chosen is None else chosen.take(hits), values.astype(float))


@dataclass(frozen=True, eq=False)
class SparseFeatures(Component):
    """The weights of every template."""

    kind: ClassVar[str] = "sparse features"

    weights: tuple[Weights, ...]

    @property
    def features(self) -> Sequence[str]:
        return list(dict.fromkeys(each.template.feature for each in self.weights))

    def score(
        self, batch: BatchEvents, features: Sequence[str], k: int | None
    ) -> dict[str, Floats]:
        by_family: dict[tuple[str, str], Floats] = {}
        for weights in self.look_ups(features):
            feature, family = weights.template.feature, weights.template.family
            if (feature, family) not in by_family:
                by_family[feature, family] = np.zeros(batch[family].size)
            weights.add_to(by_family[feature, family], batch[family])
        return totals_by_feature(batch, by_family)

    def reasons(self, batch: BatchEvents, features: Sequence[str]) -> Iterator[Contributions]:
        for weights in self.look_ups(features):
            _, family, _, columns = template = weights.template
            values = weights.of(batch[family])
            yield Contributions(template.feature, family, values, (f"{family}: ", columns))

    def look_ups(self, features: Sequence[str]) -> Iterable[Weights]:
        return [each for each in self.weights if each.template.feature in features]

    def save(self, folder: Writer) -> Record:
        for number, weights in enumerate(self.weights):
            folder.put_table(f"templates/{number}", weights)
        return {"templates": [weights.template._asdict() for weights in self.weights]}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        rows = enumerate(Template(**row) for row in record["templates"])
        return cls(tuple(Weights(each, *folder.table(f"templates/{n}")) for n, each in rows))
