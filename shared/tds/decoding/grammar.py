"""Which sisters a treebank's productions allow under which parent.

The encoder judges each span alone, so a phrase whose end is in doubt may get no bracket at all, and
leave its children under a parent that never has them. A production is taken apart into pairs of
neighbouring children, with an edge before the first and after the last. A pair is *ill-formed*
under a parent if the treebank has it often, or its second child, and almost never there. What the
treebank has too little of, parent or pair, is allowed.
"""

from collections.abc import Mapping, Sequence
from typing import Final

from ..trees.forest import Phrase
from ..trees.span_tree import SpanTree

EDGE: Final = ""
LEAST_SHARE: Final = 0.002
Sisters = tuple[str, str, str]
"""A parent, and two children that stand side by side under it."""


def sisters_of(tags: Sequence[str], phrases: Sequence[Phrase]) -> list[Sisters]:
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
            labels = phrases[place][2].split(" ") if place >= first else [tag]
            if parents:
                found.append((parents[-1], previous[-1], labels[0]))
                previous[-1] = labels[0]
            if place >= first:
                parents.append(labels[-1])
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
        for sisters in sisters_of(tree.tags, tree.bare().phrases):
            key = " ".join(sisters)
            counts[key] = counts.get(key, 0) + 1
    return counts


class Grammar:
    """From what `count_productions` gave."""

    def __init__(self, productions: Mapping[str, int], least_share: float = LEAST_SHARE) -> None:
        self._least_share: Final = least_share
        self._counts: Final[dict[Sisters, int]] = {}
        self._parents: Final[dict[str, int]] = {}
        self._verdicts: Final[dict[str, dict[str, dict[str, bool]]]] = {}
        for key, count in productions.items():
            parent, left, right = key.split(" ")
            for above in parent, " ":
                for before in left, " ":  # No label is a space, so that stands for any.
                    sisters = above, before, right
                    self._counts[sisters] = self._counts.get(sisters, 0) + count
            self._parents[parent] = self._parents.get(parent, 0) + count

    def _is_rare(self, parent: str, left: str, right: str) -> bool:
        here, anywhere = [self._counts.get((above, left, right), 0) for above in (parent, " ")]
        return here + 1 < self._least_share * min(anywhere, self._parents.get(parent, 0))

    def forbids(self, parent: str, left: str, right: str) -> bool:
        """Whether a pair is ill-formed under a parent."""
        by_right = self._verdicts.get(parent)
        if by_right is None:
            by_right = self._verdicts[parent] = {}
        by_left = by_right.get(right)
        if by_left is None:
            by_left = by_right[right] = {}
        verdict = by_left.get(left)
        if verdict is None:
            is_stray = right != EDGE and self._is_rare(parent, " ", right)
            verdict = by_left[left] = is_stray or self._is_rare(parent, left, right)
        return verdict

    def faults(self, tags: Sequence[str], phrases: Sequence[Phrase]) -> int:
        """How many of a tree's pairs are ill-formed."""
        return len([each for each in sisters_of(tags, phrases) if self.forbids(*each)])
