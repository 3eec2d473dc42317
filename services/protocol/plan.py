"""What a run asks of its stages."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from tds.trees.errors import TdsError

from .stages import LIST_ROUTE

FIRST_BEST = "first-best"
ORACLE = "oracle"
ABILITIES: frozenset[str] = frozenset()
"""What this release can do that the first could not."""


@dataclass(frozen=True)
class Plan:
    """A reranking has one scorer and one k; an experiment has several, and counts by sentence.

    A k of None is the whole list. `model` is the content hash under which workers find the model.
    `needs` names each ability that a worker must have to leave no part of the plan out.
    """

    scorers: tuple[str, ...]
    ks: tuple[int | None, ...] = (None,)
    aim: str = "f1"
    gold: bool = False
    ranked: bool = False
    by_sentence: bool = False
    model: str = ""
    route: tuple[str, ...] = LIST_ROUTE
    needs: tuple[str, ...] = ()

    @property
    def version(self) -> int:
        """That of its run and messages. The first release does not read `needs`, but it refuses
        any version but 1."""
        return 2 if self.needs else 1

    def check_understood(self) -> None:
        """Refuse a plan from a later release that needs more than this one has."""
        if lacking := sorted(set(self.needs) - ABILITIES):
            raise TdsError(
                f"the run needs {', '.join(lacking)}, which this release lacks; upgrade tds"
            )

    @property
    def choices(self) -> list[tuple[str, int | None]]:
        """Each scorer with each k. The first one's trees are the run's output."""
        return [(scorer, k) for scorer in self.scorers for k in self.ks]

    @property
    def systems(self) -> list[tuple[str, int | None]]:
        """All that is evaluated: the choices, the first-best, and the oracle at each k."""
        return [*self.choices, (FIRST_BEST, 1), *((ORACLE, k) for k in self.ks)]

    @property
    def depth(self) -> int | None:
        """How many candidates of each list are needed."""
        return None if None in self.ks else max(k for k in self.ks if k)

    def to_record(self) -> dict[str, Any]:
        """The plan as JSON data."""
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Plan":
        """The reverse of `to_record`. Fields that a later release added are passed over."""
        known = {field.name: record[field.name] for field in fields(cls) if field.name in record}
        known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        return cls(**known)
