"""The relations of Tregex and TGrep2, between all the nodes of a table at once."""

import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from tds.core.arrays import Ints, Mask, offsets, owners, ranges

from .nodes import Nodes


class Relation(Protocol):
    """Gives for a node A the nodes B that `A op B` means, among some `targets`."""

    def exists(self, table: Nodes, targets: Mask) -> Mask:
        """For each node, whether it has one."""

    def pairs(self, table: Nodes, nodes: Ints, targets: Mask) -> tuple[Ints, Ints]:
        """Each place among some `nodes`, with each that the node there has."""


class _Ranged(NamedTuple):
    """`bounds` gives each node a key, and the range in which the keys of its B's lie."""

    bounds: Callable[[Nodes], tuple[Ints, Ints, Ints]]

    def _places(self, table: Nodes, targets: Mask) -> tuple[Ints, Ints, Ints]:
        key, low, high = self.bounds(table)
        before = offsets(np.bincount(key[targets] + 1, minlength=table.size + 1))[1:]
        return key, before[low], before[high]

    def exists(self, table: Nodes, targets: Mask) -> Mask:
        _, first, last = self._places(table, targets)
        return last > first

    def pairs(self, table: Nodes, nodes: Ints, targets: Mask) -> tuple[Ints, Ints]:
        key, first, last = self._places(table, targets)
        ordered = np.flatnonzero(targets)[np.argsort(key[targets], kind="stable")]
        sizes = np.maximum(last[nodes] - first[nodes], 0)
        return owners(sizes), ordered[ranges(first[nodes], sizes)]


class _Union(NamedTuple):
    one: Relation
    other: Relation

    def exists(self, table: Nodes, targets: Mask) -> Mask:
        return self.one.exists(table, targets) | self.other.exists(table, targets)

    def pairs(self, table: Nodes, nodes: Ints, targets: Mask) -> tuple[Ints, Ints]:
        places, others = np.hstack([each.pairs(table, nodes, targets) for each in self])
        return places, others


class Chained(NamedTuple):
    """One or more steps, of which all but the last lead to a node that may be passed `through`."""

    step: Relation
    through: Callable[[Nodes], Mask] = lambda table: np.ones(table.size, bool)

    def exists(self, table: Nodes, targets: Mask) -> Mask:
        """As any relation's."""
        found, through = np.zeros(table.size, bool), self.through(table)
        while targets.any():
            new = self.step.exists(table, targets) & ~found
            found, targets = found | new, new & through
        return found

    def pairs(self, table: Nodes, nodes: Ints, targets: Mask) -> tuple[Ints, Ints]:
        """As any relation's."""
        places, through, found = np.arange(len(nodes)), self.through(table), [nodes[:0]]
        while len(nodes):
            own, others = self.step.pairs(table, nodes, targets | through)
            keys = np.unique(places[own] * table.size + others)
            found.append(keys[targets[keys % table.size]])
            places, nodes = np.divmod(keys[through[keys % table.size]], table.size)
        return np.divmod(np.unique(np.concatenate(found)), table.size)


class _Ancestors(Chained):
    def exists(self, table: Nodes, targets: Mask) -> Mask:
        """More of the targets have begun before it than have ended."""
        ended = np.bincount(table.stop[targets], minlength=table.size + 1).cumsum()
        return offsets(targets)[:-1] > ended[:-1]


_Child = Callable[[Nodes], Ints]
"""Gives one of each node's children, as its place among them."""


def _nth(number: int) -> _Child:
    """From 1, or backwards from -1."""
    return lambda t: (t.children[1] - t.children[0]) * (number < 0) + number - (number > 0)


def _only_child(table: Nodes) -> Ints:
    return table.children[0] - table.children[1] + 1


def _is_chosen(table: Nodes, child: _Child) -> Mask:
    found: Mask = table.place == (table.children[0] + child(table))[table.parent]
    return found & (table.parent >= 0)


def _down(child: _Child) -> Relation:
    return _Ranged(lambda t: (np.where(_is_chosen(t, child), t.parent, -1), t.own, t.own + 1))


def _up(child: _Child) -> Relation:
    return _Ranged(lambda t: (t.own, t.parent.clip(0), (t.parent + 1) * _is_chosen(t, child)))


def _sisters(after: bool, most: int) -> Relation:
    def bounds(table: Nodes) -> tuple[Ints, Ints, Ints]:
        first, last = (each[table.parent] * (table.parent >= 0) for each in table.children)
        own = table.place
        low, high = (own + 1, own + 1 + most) if after else (own - most, own)
        return own, low.clip(first, last), high.clip(first, last)

    return _Ranged(bounds)


def _following(table: Nodes) -> tuple[Ints, Ints, Ints]:
    return table.start, table.end, np.minimum(table.end + 1, table.end[table.root])


def _preceding(table: Nodes) -> tuple[Ints, Ints, Ints]:
    return table.end, np.maximum(table.start, table.start[table.root] + 1), table.start + 1


_ALL = 1 << 30
_CHILDREN: dict[str, _Child] = {
    ",": _nth(1), "1": _nth(1), "-": _nth(-1), "'": _nth(-1), "`": _nth(-1), ":": _only_child,
    "#": lambda table: table.heads,
}  # fmt: skip
_CHILD = _Ranged(lambda t: (t.parent, t.own, t.own + 1))
_PARENT = _Ranged(lambda t: (t.own, t.parent.clip(0), t.parent + 1))
_SAME = _Ranged(lambda t: (t.own, t.own, t.own + 1))
EVERYWHERE = _Ranged(lambda t: (t.own, t.root, t.stop[t.root]))
_RELATIONS: dict[str, Relation] = {
    "<": _CHILD,
    ">": _PARENT,
    "<<": _Ranged(lambda t: (t.own, t.own + 1, t.stop)),
    ">>": _Ancestors(_PARENT),
    "==": _SAME,
    "<=": _Union(_SAME, _CHILD),
    ".": _Ranged(_following),
    ",": _Ranged(_preceding),
    "..": _Ranged(lambda t: (t.own, t.stop, t.stop[t.root])),
    ",,": _Ranged(lambda t: (t.end, t.start[t.root] + 1, t.start + 1)),
    "$": _Union(_sisters(False, _ALL), _sisters(True, _ALL)),
    **dict.fromkeys(("$.", "$+"), _sisters(True, 1)),
    **dict.fromkeys(("$,", "$-"), _sisters(False, 1)),
    **dict.fromkeys(("$..", "$++"), _sisters(True, _ALL)),
    **dict.fromkeys(("$,,", "$--"), _sisters(False, _ALL)),
}
for _mark, _child in _CHILDREN.items():
    _RELATIONS |= {f"<{_mark}": _down(_child), f"<<{_mark}": Chained(_down(_child))}
    _RELATIONS |= {f">{_mark}": _up(_child), f">>{_mark}": Chained(_up(_child))}
OPERATOR = re.compile(
    r"[<>]-?[1-9][0-9]*(?![\w-])|[<>.,]\+(?=\()|"
    + "|".join(
        re.escape(name).replace(r"\$", "[$%]") + r"(?![LR][RSC]B-)" * name.endswith("-")
        for name in sorted(_RELATIONS, key=len, reverse=True)
    )
)


def relation_of(operator: str) -> Relation:
    """For what `OPERATOR` matched. One that ends in `+` gives its single step."""
    if operator[1:].lstrip("-").isdigit():
        number = max(-_ALL, min(int(operator[1:]), _ALL))
        return (_down if operator[0] == "<" else _up)(_nth(number))
    return _RELATIONS[
        operator[0] if operator[1:] == "+" and operator[0] in "<>.," else operator.replace("%", "$")
    ]
