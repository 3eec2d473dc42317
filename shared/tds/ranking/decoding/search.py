"""The k best trees of a chart, each found from an earlier one (Lawler's method)."""

import heapq
import math
from abc import ABC, abstractmethod
from typing import Final

from tds.syntax.forest import Phrase

_BITS: Final = 16
_MASK: Final = 0xFFFF

Node = int
"""A choice to be made: its kind, and the start and end of its words. It is one number, since that
is looked up twice as fast as a tuple."""
Options = list[tuple[float, int]]
"""Each as minus the best score that it leads to, and a number that says what it is."""


def node_of(kind: int, start: int, end: int) -> Node:
    """`kind` is not below 0."""
    return kind << 2 * _BITS | start << _BITS | end


def parts_of(node: Node) -> tuple[int, int, int]:
    """The reverse of `node_of`."""
    return node >> 2 * _BITS, node >> _BITS & _MASK, node & _MASK


class Search(ABC):
    """A tree is a choice at each of some nodes, and is built in exactly one way."""

    def __init__(self) -> None:
        self._known: Final[dict[Node, Options]] = {}

    @abstractmethod
    def _list_options(self, node: Node) -> Options:
        """In any order."""

    @abstractmethod
    def _take(self, node: Node, option: int, open_nodes: list[Node], phrases: list[Phrase]) -> None:
        """Add the nodes and the phrase that an option leads to."""

    def _options(self, node: Node) -> Options:
        found = self._known.get(node)
        if found is None:
            found = self._known[node] = self._list_options(node)
            found.sort()
        return found

    def _follow(
        self, roots: list[Node], deviations: dict[Node, int]
    ) -> tuple[list[Node], list[Phrase]]:
        """The choices on the way to a tree, and its phrases. `deviations` has the rank of each
        choice that is not the best."""
        nodes: list[Node] = []
        phrases: list[Phrase] = []
        stack = list(roots)
        while stack:
            node = stack.pop()
            _, start, end = parts_of(node)
            if start < end:
                nodes.append(node)
                self._take(node, self._options(node)[deviations.get(node, 0)][1], stack, phrases)
        return nodes, sorted(phrases)

    def _best(
        self, roots: list[Node], k: int, beam: float = math.inf
    ) -> list[tuple[float, list[Phrase]]]:
        """Each tree after the first is an earlier one with the next-best option at one node, which
        is no earlier than the node where that one last deviated. None is over `beam` below the
        first."""
        cost = sum([self._options(root)[0][0] for root in roots])
        most = cost + beam
        waiting: list[tuple[float, int, int]] = []
        expanded: list[tuple[dict[Node, int], list[Node]]] = []
        trees: list[tuple[float, list[Phrase]]] = []
        deviations: dict[Node, int] = {}
        last_deviation = 0
        while True:
            nodes, phrases = self._follow(roots, deviations)
            trees.append((-cost, phrases))
            if len(trees) >= k:
                return trees
            for place in range(last_deviation, len(nodes)):
                options, taken = self._options(nodes[place]), deviations.get(nodes[place], 0)
                if taken + 1 < len(options):
                    more = options[taken + 1][0] - options[taken][0]
                    if cost + more <= most:
                        heapq.heappush(waiting, (cost + more, len(expanded), place))
            expanded.append((deviations, nodes))
            if not waiting:
                return trees
            cost, earlier, last_deviation = heapq.heappop(waiting)
            deviations, node = dict(expanded[earlier][0]), expanded[earlier][1][last_deviation]
            deviations[node] = deviations.get(node, 0) + 1
