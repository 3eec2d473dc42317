"""Events as named columns of keys, in which each distinct event of a batch is one row."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tds.core.arrays import Floats, Ints, Keys, Uses, as_keys, distinct, sums, symbol

NOTHING = symbol("none")


class Attributes:
    """The attributes of words, nodes or blocks, each computed when first asked for.

    Row -1 stands for "there is none", such as the sibling before the first.
    """

    def __init__(self, makers: Mapping[str, Callable[[], NDArray[Any]]]) -> None:
        self._makers = makers
        self._made: dict[str, Keys] = {}

    def __getitem__(self, name: str) -> Keys:
        if name not in self._made:
            self._made[name] = np.append(as_keys(self._makers[name]()), np.uint64(NOTHING))
        return self._made[name]


Role = tuple[Attributes, Ints]
Plain = Callable[[Ints], NDArray[Any]]


@lru_cache(maxsize=4096)
def constant(name: str) -> np.uint64:
    """An odd 64-bit number for a name."""
    return np.uint64(symbol(name) | 1)


class Events:
    """One family of events.

    Each *occurrence* belongs to a row (a phrase, a block, or a whole candidate), and `uses` says
    which candidates have that row. Occurrences of equal `identity` are one event, so every column
    must depend on nothing else. The column `gov.word` is the attribute `word` of the role `gov`;
    a `plain` column is a function of the occurrences that stand for the events. `position` is a
    word at which each occurrence is shown.
    """

    def __init__(
        self,
        uses: Uses,
        owner: Ints,
        identity: Keys | None,
        position: Plain,
        roles: Mapping[str, Role],
        plain: Mapping[str, Plain],
    ) -> None:
        self.uses = uses
        self.owner = owner
        everything = np.arange(len(owner))
        self._kept, self.event = (everything,) * 2 if identity is None else distinct(identity)
        self.size = len(self._kept)
        self._position = position
        self._roles = {name: (table, rows[self._kept]) for name, (table, rows) in roles.items()}
        self._plain = plain
        self._terms: dict[str, Keys] = {}
        self._selected: dict[str, Ints | None] = {"": None}

    @property
    def position(self) -> Ints:
        """A word at which each event happens."""
        return self._position(self._kept)

    def column(self, name: str) -> Keys:
        """A column's value for each event."""
        role, _, attribute = name.partition(".")
        if not attribute:
            return as_keys(self._plain[name](self._kept))
        table, rows = self._roles[role]
        return table[attribute].take(rows)

    def select(self, condition: str) -> Ints | None:
        """The events where a plain column is true, or None for all of them."""
        if condition not in self._selected:
            self._selected[condition] = np.flatnonzero(self._plain[condition](self._kept))
        return self._selected[condition]

    def keys(self, name: str, columns: str, chosen: Ints | None = None) -> Keys:
        """A key for each event from a name and the values of some columns."""
        keys = np.full(self.size, constant(f"{name}: {columns}"))
        for column in columns.split():
            keys += self.term(column)
        return keys if chosen is None else keys.take(chosen)

    def term(self, column: str) -> Keys:
        """A column's share of any key that it is in."""
        if column not in self._terms:
            self._terms[column] = self.column(column) * constant(column)
        return self._terms[column]

    def totals(self, values: Floats) -> Floats:
        """For each candidate, the sum of its events' values."""
        return self.uses.totals(self.row_totals(values))

    def row_totals(self, values: Floats) -> Floats:
        """For each row, the sum of its events' values."""
        return sums(self.owner, values.take(self.event), self.uses.rows)

    def counts(self, weights: Floats) -> Floats:
        """How often each event happens, given a weight for each candidate."""
        return sums(self.event, self.uses.spread(weights).take(self.owner), self.size)
