"""What a pattern asks of a node. A condition that names no node is simply true or false, so the
search goes back only over those that do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tds.syntax.node_table import NodeTable

from .tree_relations import Relation

Named = Mapping[str, int]
Ways = Callable[[NodeTable, int, Named], Iterator[Named]]


class Condition(NamedTuple):
    """`naming` gives the named nodes after each way in which it holds, if it names any."""

    holds: Callable[[NodeTable, int, Named], bool]
    naming: Ways | None = None

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        """The same for any condition."""
        if self.naming:
            return self.naming(table, node, named)
        return iter([named] * self.holds(table, node, named))


def _of_ways(ways: Ways) -> Condition:
    return Condition(lambda *at: any(True for _ in ways(*at)), ways)


def label(test: Callable[[str, bool], bool]) -> Condition:
    """`test` is asked of a label, and whether it is a word."""
    known = lru_cache(100_000)(test)
    return Condition(lambda table, node, _: known(table.labels[node], not table.children[node]))


def naming(name: str) -> Condition:
    """The `=n` of `NP=n`."""
    return _of_ways(lambda _, node, named: iter([{**named, name: node}]))


def same(name: str, is_label: bool) -> Condition:
    """`=n`, or `~n` for a node that has only the same label."""
    if is_label:
        return Condition(lambda t, n, named: name in named and t.labels[named[name]] == t.labels[n])
    return Condition(lambda _, node, named: named.get(name) == node)


def negated(inner: Condition) -> Condition:
    """`!`."""
    return Condition(lambda *at: not inner.holds(*at))


def related(relation: Relation, inner: Condition) -> Condition:
    """Some node in a relation to this one meets the `inner` condition."""
    meets = inner.holds

    def holds(table: NodeTable, node: int, named: Named) -> bool:
        for other in relation(table, node):  # noqa: SIM110
            if meets(table, other, named):
                return True
        return False

    def ways(table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        return (way for n in relation(table, node) for way in inner.ways(table, n, named))

    return Condition(holds, inner.naming and ways)


def either(parts: Sequence[Condition]) -> Condition:
    """`|`."""
    if any(part.naming for part in parts):
        return _of_ways(lambda *at: (way for part in parts for way in part.ways(*at)))
    return Condition(lambda *at: any(p.holds(*at) for p in parts)) if parts[1:] else parts[0]


def both(first: Condition, second: Condition) -> Condition:
    """`&`, or nothing."""

    def ways(table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        firsts = first.ways(table, node, named)
        return (way for each in firsts for way in second.ways(table, node, each))

    if first.naming or second.naming:
        return _of_ways(ways)
    one, other = first.holds, second.holds
    return Condition(lambda t, node, named: one(t, node, named) and other(t, node, named))
