"""What a pattern asks of a node.

A condition with no names in it is `closed`: it is true or false of each node, and is worked out for
all at once. Any other is tried on *ways*: rows that have a node, and a node for each name so far.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from tds.core.arrays import Ints, Mask

from .nodes import Nodes
from .tree_relations import Relation

Named = dict[str, Ints]
"""For each way, the node that has a name, or -1."""
_Ways = Callable[[Nodes, Ints, Named], tuple[Ints, Named]]
_WAYS_AT_ONCE = 5000


def _taken(named: Named, rows: Ints) -> Named:
    return {name: nodes[rows] for name, nodes in named.items()}


def _together(found: Sequence[tuple[Ints, Named]]) -> tuple[Ints, Named]:
    names = {name for _, named in found for name in named}
    columns = {n: [own.get(n, np.full(len(rows), -1)) for rows, own in found] for n in names}
    return np.concatenate([r for r, _ in found]), {n: np.concatenate(c) for n, c in columns.items()}


class Condition:
    """`possible` gives the nodes of which it may be true, and if it is closed that is all. Else
    `tried` gives the ways that it makes of some: each one's earlier row, and its names."""

    def __init__(self, possible: Callable[[Nodes], Mask], tried: _Ways | None = None) -> None:
        self._possible, self._tried, self.closed = possible, tried, tried is None

    def possible(self, table: Nodes) -> Mask:
        """Worked out once."""
        if id(self) not in table.masks:
            table.masks[id(self)] = self._possible(table)
        return table.masks[id(self)]

    def ways(self, table: Nodes, nodes: Ints, named: Named) -> tuple[Ints, Named]:
        """As `tried` does, for any condition."""
        rows = np.flatnonzero(self.possible(table)[nodes])
        if self._tried is None or not len(rows):
            return rows, _taken(named, rows)
        own, found = self._tried(table, nodes[rows], _taken(named, rows))
        return rows[own], found

    def holds(self, table: Nodes, nodes: Ints, named: Named) -> Mask:
        """Whether it does in any way. A few rows are tried at a time, since each may make many."""
        found = self.possible(table)[nodes]
        rows = np.flatnonzero(found) if self._tried else nodes[:0]
        for some in (rows[at : at + _WAYS_AT_ONCE] for at in range(0, len(rows), _WAYS_AT_ONCE)):
            found[some] = False
            found[some[self.ways(table, nodes[some], _taken(named, some))[0]]] = True
        return found


def _every(table: Nodes) -> Mask:
    return np.ones(table.size, bool)


def _testing(holds: Callable[[Nodes, Ints, Named], Mask]) -> Condition:
    def tried(table: Nodes, nodes: Ints, named: Named) -> tuple[Ints, Named]:
        rows = np.flatnonzero(holds(table, nodes, named))
        return rows, _taken(named, rows)

    return Condition(_every, tried)


ANYTHING = Condition(_every)


def label(test: Callable[[str, bool], bool]) -> Condition:
    """`test` is asked of a label, and whether it is a word."""
    known = lru_cache(200_000)(test)

    def possible(table: Nodes) -> Mask:
        keys, strings = 2 * table.label + table.is_word, table.columns.strings
        passed = np.bincount(keys, minlength=1) > 0
        passed[passed] = [known(strings[k >> 1], k % 2 == 1) for k in passed.nonzero()[0].tolist()]
        return passed[keys]

    return Condition(possible)


def naming(name: str) -> Condition:
    """The `=n` of `NP=n`."""
    return Condition(_every, lambda _, nodes, named: (np.arange(len(nodes)), named | {name: nodes}))


def same(name: str, is_label: bool) -> Condition:
    """`=n`, or `~n` for a node that has only the same label."""

    def holds(table: Nodes, nodes: Ints, named: Named) -> Mask:
        others = named.get(name, np.full(len(nodes), -1))
        found: Mask = table.label[others] == table.label[nodes] if is_label else others == nodes
        return found & (others >= 0)

    return _testing(holds)


def negated(inner: Condition) -> Condition:
    """`!`."""
    if inner.closed:
        return Condition(lambda table: ~inner.possible(table))
    return _testing(lambda *at: ~inner.holds(*at))


def related(relation: Relation, inner: Condition) -> Condition:
    """Some node in a relation to this one meets the `inner` condition."""

    def tried(table: Nodes, nodes: Ints, named: Named) -> tuple[Ints, Named]:
        rows, others = relation.pairs(table, nodes, inner.possible(table))
        own, found = inner.ways(table, others, _taken(named, rows))
        # Ways that differ only in a node with no name are one.
        kept = np.unique(np.stack([rows[own], *found.values()]), axis=1, return_index=True)[1]
        return rows[own][kept], _taken(found, kept)

    return Condition(
        lambda t: relation.exists(t, inner.possible(t)), None if inner.closed else tried
    )


def either(parts: Sequence[Condition]) -> Condition:
    """`|`."""

    def tried(table: Nodes, nodes: Ints, named: Named) -> tuple[Ints, Named]:
        return _together([part.ways(table, nodes, named) for part in parts])

    def possible(table: Nodes) -> Mask:
        return np.logical_or.reduce([part.possible(table) for part in parts])  # type: ignore[no-any-return]

    is_closed = all(part.closed for part in parts)
    return Condition(possible, None if is_closed else tried) if parts[1:] else parts[0]


def both(first: Condition, second: Condition) -> Condition:
    """`&`, or nothing."""

    def tried(table: Nodes, nodes: Ints, named: Named) -> tuple[Ints, Named]:
        rows, found = first.ways(table, nodes, named)
        own, found = second.ways(table, nodes[rows], found)
        return rows[own], found

    is_closed = first.closed and second.closed
    return Condition(lambda t: first.possible(t) & second.possible(t), None if is_closed else tried)
