"""What every component of a model does. `tds.training` has a learner for each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple, Self

from tds.core.arrays import Floats, Keyed

from ..events.families import BatchEvents
from .archive import Reader, Record, Writer


class Contributions(NamedTuple):
    """What each event of a family adds to a feature, before that feature's weight.

    `form` says how to show an event: plain text alternates with lists of its columns.
    """

    feature: str
    family: str
    values: Floats
    form: tuple[str, ...]


class Component(ABC):
    """Gives each candidate some named numbers, its *features*. A scorer is their weighted sum."""

    kind: ClassVar[str]
    """Its name in a model's header."""
    against_first_best: ClassVar[bool] = False
    """Whether a tuned scorer takes its features less the first-best's, since they are large
    sums."""
    depends_on_k: ClassVar[bool] = False
    """Whether a candidate's features depend on where its list ends."""

    @property
    @abstractmethod
    def features(self) -> Sequence[str]:
        """The names of its features."""

    def score(
        self, batch: BatchEvents, features: Sequence[str], k: int | None
    ) -> dict[str, Floats]:
        """At least these features, for each candidate, quantised so that sums are exact. Unless it
        is overridden, it adds up the `reasons`."""
        by_family: dict[tuple[str, str], Floats] = {}
        for feature, family, values, _ in self.reasons(batch, features):
            by_family[feature, family] = by_family.get((feature, family), 0) + values
        return totals_by_feature(batch, by_family)

    def reasons(self, batch: BatchEvents, features: Sequence[str]) -> Iterator[Contributions]:
        """The events that add up to these features. A feature with none is shown as one number."""
        return iter(())

    def look_ups(self, features: Sequence[str]) -> Iterable[Keyed]:
        """The tables that these features need, so that they can be built before a fork."""
        return ()

    @abstractmethod
    def save(self, folder: Writer) -> Record:
        """Write its arrays, and return its entry of the header."""

    @classmethod
    @abstractmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        """The reverse of `save`."""


def totals_by_feature(
    batch: BatchEvents, by_family: Mapping[tuple[str, str], Floats]
) -> dict[str, Floats]:
    """Each candidate's, from what each event of a family adds to a feature."""
    scores: dict[str, Floats] = {}
    for (feature, family), values in by_family.items():
        scores[feature] = scores.get(feature, 0) + batch[family].totals(values)
    return scores
