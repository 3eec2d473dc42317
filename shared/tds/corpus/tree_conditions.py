"""What a pattern asks of a node. A condition that names no node is simply true or false, so the
search goes back only over those that do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..trees.node_table import NodeTable
from .tree_relations import Relation

Named = Mapping[str, int]


class Condition:
    """A kind of condition defines `holds`, or if it can name nodes, `ways` too."""

    @property
    def names_nodes(self) -> bool:
        """Whether it names one that the pattern refers to."""
        return False

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        """Whether there is some way."""
        return any(True for _ in self.ways(table, node, named))

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        """The named nodes after each way in which it holds."""
        return iter([named] * self.holds(table, node, named))


@dataclass
class Label(Condition):
    """`test` is asked of a label, and whether it is a word."""

    test: Callable[[str, bool], bool]
    _known: tuple[dict[str, bool], dict[str, bool]] = field(default_factory=lambda: ({}, {}))

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        label, is_word = table.labels[node], not table.children[node]
        if (found := self._known[is_word].get(label)) is None:
            if len(self._known[is_word]) > 100_000:
                self._known[is_word].clear()
            found = self._known[is_word][label] = self.test(label, is_word)
        return found


@dataclass
class Naming(Condition):
    """`NP=n`, which matters only if its name is among those that are `used`."""

    name: str
    used: set[str]

    @property
    def names_nodes(self) -> bool:
        return self.name in self.used

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        yield {**named, self.name: node}


@dataclass
class Same(Condition):
    """`=n`, or `~n` for a node that has only the same label."""

    name: str
    is_label: bool

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        other = named.get(self.name, -1)
        return other == node or (
            self.is_label and other >= 0 and table.labels[other] == table.labels[node]
        )


@dataclass
class Not(Condition):
    """`!`."""

    inner: Condition

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        return not self.inner.holds(table, node, named)


@dataclass
class Related(Condition):
    """Some node in a relation to this one meets the `inner` condition."""

    relation: Relation
    inner: Condition

    @cached_property
    def names_nodes(self) -> bool:
        return self.inner.names_nodes

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        holds = self.inner.holds
        for other in self.relation(table, node):  # noqa: SIM110
            if holds(table, other, named):
                return True
        return False

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        if not self.names_nodes:
            return super().ways(table, node, named)
        return (w for n in self.relation(table, node) for w in self.inner.ways(table, n, named))


@dataclass
class Either(Condition):
    """`|`."""

    parts: Sequence[Condition]

    @cached_property
    def names_nodes(self) -> bool:
        return any(part.names_nodes for part in self.parts)

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        return any(part.holds(table, node, named) for part in self.parts)

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        if not self.names_nodes:
            return super().ways(table, node, named)
        return (way for part in self.parts for way in part.ways(table, node, named))


@dataclass
class Both(Condition):
    """`&`, or nothing."""

    first: Condition
    second: Condition

    @cached_property
    def names_nodes(self) -> bool:
        return self.first.names_nodes or self.second.names_nodes

    def holds(self, table: NodeTable, node: int, named: Named) -> bool:
        if self.names_nodes:
            return super().holds(table, node, named)
        return self.first.holds(table, node, named) and self.second.holds(table, node, named)

    def ways(self, table: NodeTable, node: int, named: Named) -> Iterator[Named]:
        if not self.names_nodes:
            return super().ways(table, node, named)
        firsts = self.first.ways(table, node, named)
        return (way for first in firsts for way in self.second.ways(table, node, first))
