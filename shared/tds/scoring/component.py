"""What every component of a model does. `tds.training` has a learner for each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self

from ..batch.arrays import Floats, Keyed
from ..events.families import BatchEvents
from .archive import Reader, Record, Writer


class Evidence(NamedTuple):
    """What each event of a family adds to a part of the score, before that part's weight.

    `form` says how to show an event: plain text alternates with lists of its columns.
    """

    part: str
    family: str
    values: Floats
    form: tuple[str, ...]


class Component(ABC):
    """Gives each candidate some named numbers, its *parts*. A scorer is their weighted sum."""

    kind: ClassVar[str]
    """Its name in a model's header."""
    against_first_best: ClassVar[bool] = False
    """Whether a tuned scorer takes its parts less the first-best's, since they are large sums."""
    depends_on_k: ClassVar[bool] = False
    """Whether a candidate's parts depend on where its list ends."""

    @property
    @abstractmethod
    def parts(self) -> Sequence[str]:
        """The names of its parts."""

    @abstractmethod
    def score(self, batch: BatchEvents, parts: Sequence[str], k: int | None) -> dict[str, Floats]:
        """At least these parts, for each candidate, on the grid that makes sums exact."""

    def reasons(self, batch: BatchEvents, parts: Sequence[str]) -> Iterator[Evidence]:
        """The events that add up to these parts. A part with none is shown as one number."""
        return iter(())

    def look_ups(self, parts: Sequence[str]) -> Iterable[Keyed]:
        """The tables that these parts need, so that they can be built before a process forks."""
        return ()

    @abstractmethod
    def save(self, folder: Writer) -> Record:
        """Write its arrays, and return its entry of the header."""

    @classmethod
    @abstractmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        """The reverse of `save`."""
