"""Which sisters a treebank's productions allow under which parent.

The encoder judges each span alone, so a phrase whose end is in doubt may get no bracket at all, and
leave its children under a parent that never has them. A production is taken apart into pairs of
neighbouring children, with an edge before the first and after the last. A pair is *ill-formed*
under a parent if the treebank has it often, or its second child, and almost never there. What the
treebank has too little of, parent or pair, is allowed.
"""

from collections.abc import Mapping, Sequence
from typing import Final

from tds.syntax.forest import Phrase
from tds.syntax.span_tree import SpanTree

EDGE: Final = ""
LEAST_SHARE: Final = 0.001
_ANY: Final = -1
_UNDECIDED: Final = -1
Sisters = tuple[str, str, str]
"""A parent, and two children that stand side by side under it."""


def sisters_of(tags: list[str], phrases: list[Phrase]) -> list[Sisters]:
    """Those of a tree, whose phrases are sorted. A chain counts as one node.

    >>> sisters_of(["VB", "NN"], [(0, 2, "S VP"), (1, 2, "NP")])[:2]
    [('VP', '', 'VB'), ('VP', 'VB', 'NP')]
    """
    found: list[Sisters] = []
    parents: list[str] = []
    ends: list[int] = []
    previous: list[str] = []
    last = 0
    for position, tag in enumerate(tags):
        first = last
        while last < len(phrases) and phrases[last][0] == position:
            last += 1
        for place in range(last - 1, first - 2, -1):
            top = bottom = phrases[place][2] if place >= first else tag
            if " " in top:
                top, bottom = top.partition(" ")[0], top.rpartition(" ")[2]
            if parents:
                found.append((parents[-1], previous[-1], top))
                previous[-1] = top
            if place >= first:
                parents.append(bottom)
                ends.append(phrases[place][1])
                previous.append(EDGE)
        while ends and ends[-1] == position + 1:
            ends.pop()
            found.append((parents.pop(), previous.pop(), EDGE))
    return found


def count_productions(trees: Sequence[SpanTree]) -> dict[str, int]:
    """How often some trees have each parent with each pair, as a model stores it."""
    counts: dict[str, int] = {}
    for tree in trees:
        for sisters in sisters_of(list(tree.tags), list(tree.bare().phrases)):
            key = " ".join(sisters)
            counts[key] = counts.get(key, 0) + 1
    return counts


class Grammar:
    """From what `count_productions` gave. The search asks about labels by their numbers: the edge's
    is 0, and all that the treebank lacks share the last."""

    def __init__(self, productions: Mapping[str, int]) -> None:
        self._numbers: Final = {EDGE: 0}
        self._counts: Final[dict[tuple[int, int, int], int]] = {}
        for key, count in productions.items():
            parent, left, right = [
                self._numbers.setdefault(label, len(self._numbers)) for label in key.split(" ")
            ]
            for sisters in (
                (parent, left, right),
                (parent, _ANY, right),
                (parent, _ANY, _ANY),
                (_ANY, left, right),
                (_ANY, _ANY, right),
            ):
                self._counts[sisters] = self._counts.get(sisters, 0) + count
        self._size: Final = len(self._numbers) + 1
        self._verdicts: Final[list[list[int]]] = [[] for _ in range(self._size)]

    def number(self, label: str) -> int:
        """That of a phrase label or tag."""
        return self._numbers.get(label, self._size - 1)

    def _is_rare(self, parent: int, left: int, right: int) -> bool:
        counts = self._counts
        chances = min(counts.get((_ANY, left, right), 0), counts.get((parent, _ANY, _ANY), 0))
        return counts.get((parent, left, right), 0) + 1 < LEAST_SHARE * chances

    def forbids(self, parent: int, left: int, right: int) -> bool:
        """Whether a pair is ill-formed under a parent."""
        verdicts, place = self._verdicts[parent], left * self._size + right
        if not verdicts:
            verdicts = self._verdicts[parent] = [_UNDECIDED] * (self._size * self._size)
        if verdicts[place] == _UNDECIDED:
            is_stray = right != 0 and self._is_rare(parent, _ANY, right)
            verdicts[place] = int(is_stray or self._is_rare(parent, left, right))
        return verdicts[place] == 1

    def faults(self, tags: list[str], phrases: list[Phrase]) -> int:
        """How many of a tree's pairs are ill-formed."""
        faults = 0
        for parent, left, right in sisters_of(tags, phrases):
            if self.forbids(self.number(parent), self.number(left), self.number(right)):
                faults += 1
        return faults
