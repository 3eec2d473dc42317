"""The five metrics, as integer counts that add over a corpus.

Each metric is a match between two multisets of items: brackets for F1, a word with its head for
UAS, a block's extent for BDS, a word with its block's governor for BAS, and a list of conjuncts
for JDS. The gold tags decide what is punctuation, and a missing parse counts against recall.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from tds.conversion.words import PUNCTUATION
from tds.syntax.forest import ROOT, Node
from tds.syntax.structure import Block, Structure, word_heads

METRICS = ("f1", "uas", "bds", "bas", "jds")
UNSPANNED = frozenset({",", ":", ".", "``", "''"})
"""The tags that evalb leaves out of spans."""
_UNCOUNTED = PUNCTUATION | {"PUNCT"}
SAME_LABEL = {"PRT": "ADVP"}


class Match(NamedTuple):
    """How many items the gold has, the test has, and both have."""

    gold: int = 0
    test: int = 0
    matched: int = 0

    def plus(self, other: "Match") -> "Match":
        """The counts of both together."""
        return Match(self.gold + other.gold, self.test + other.test, self.matched + other.matched)

    @property
    def errors(self) -> int:
        """How many items only one side has."""
        return self.gold + self.test - 2 * self.matched

    @property
    def f_score(self) -> float | None:
        """A percentage, or None if neither side has an item."""
        return 200 * self.matched / (self.gold + self.test) if self.gold + self.test else None

    @property
    def recall(self) -> float | None:
        """A percentage, or None if the gold has no item."""
        return 100 * self.matched / self.gold if self.gold else None


NO_MATCH = Match()


def match(gold: Iterable[Hashable], test: Iterable[Hashable]) -> Match:
    """Match two multisets.

    >>> match("aab", "abc")
    Match(gold=3, test=3, matched=2)
    """
    left: dict[Hashable, int] = {}
    wanted = found = matched = 0
    for item in gold:
        left[item] = left.get(item, 0) + 1
        wanted += 1
    for item in test:
        found += 1
        if count := left.get(item, 0):
            left[item] = count - 1
            matched += 1
    return Match(wanted, found, matched)


@dataclass(frozen=True, slots=True)
class Counts:
    """The counts behind the five metrics. They merge with `+`."""

    sentences: int = 0
    f1: Match = NO_MATCH
    uas: Match = NO_MATCH
    bds: Match = NO_MATCH
    bas: Match = NO_MATCH
    jds: Match = NO_MATCH

    def __add__(self, other: "Counts") -> "Counts":
        sums = (getattr(self, name).plus(getattr(other, name)) for name in METRICS)
        return Counts(self.sentences + other.sentences, *sums)

    def score(self, metric: str) -> float | None:
        """One metric as a percentage, or None where there is nothing to count."""
        counts: Match = getattr(self, metric)
        return counts.recall if metric in ("uas", "bas") else counts.f_score

    def scores(self) -> dict[str, float | None]:
        """`sentences` and the five metrics, unrounded."""
        return {"sentences": self.sentences, **{name: self.score(name) for name in METRICS}}

    def record(self) -> dict[str, Any]:
        """The shape of `tds evaluate --json`."""
        return {**self.scores(), "counts": {m: getattr(self, m)._asdict() for m in METRICS}}

    def to_row(self) -> list[int]:
        """The counts as 16 integers: sentences, then gold, test and matched for each metric."""
        return [self.sentences, *self.f1, *self.uas, *self.bds, *self.bas, *self.jds]

    @classmethod
    def from_row(cls, row: Sequence[int]) -> "Counts":
        """The reverse of `to_row`."""
        return cls(row[0], *(Match(*row[start : start + 3]) for start in range(1, 16, 3)))


def span_offsets(gold_tags: Sequence[str]) -> list[int]:
    """For each gap between words, how many words that count lie before it.

    >>> span_offsets(["NN", ",", "VB"])
    [0, 1, 1, 2]
    """
    return [0, *accumulate(int(tag not in UNSPANNED) for tag in gold_tags)]


def brackets(root: Node | None, offsets: Sequence[int]) -> list[tuple[str, int, int]]:
    """A tree's labelled brackets, by evalb's rules with Collins's settings."""
    found = []
    nodes = list(root.children) if root else []
    for node in nodes:
        nodes += node.children
        start, end, label = offsets[node.start], offsets[node.end], node.label.name
        if node.children and start < end and label != ROOT:
            found.append((SAME_LABEL.get(label, label), start, end))
    return found


def lenient_brackets(found: Iterable[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
    """Without what treebanks' conventions differ on: the phrases inside a noun phrase, and a label
    that comes twice over one span."""
    return [each for each in dict.fromkeys(found) if each[0] not in ("NML", "NX", "NAC")]


def _identities(structure: Structure) -> dict[int, str]:
    """Blocks are the same if their content words are, and junctions if their conjuncts are."""
    names: dict[int, str] = {}
    for block in reversed(list(structure.blocks())):
        inner = [names[id(other)] for other in block.conjuncts]
        names[id(block)] = f"[{' '.join(inner)}]" if inner else str(block.content)
    return names


def word_governors(structure: Structure) -> list[str]:
    """The governor of each word's block. A conjunct's governor is its junction's."""
    governors = [""] * len(structure.words)
    names = _identities(structure)
    above = {id(structure.root): ""}
    for block in structure.blocks():
        for word in block.content + block.functional + block.conjunctions + block.punctuation:
            governors[word] = above[id(block)]
        for other in block.dependents:
            above[id(other)] = names[id(block)]
        for other in block.conjuncts:
            above[id(other)] = above[id(block)]
    return governors


def block_extents(structure: Structure) -> list[tuple[Block, tuple[bool, int, int]]]:
    """Each block with its kind and its first and last own word."""
    extents: dict[int, tuple[Block, tuple[bool, int, int]]] = {}
    for block in reversed(list(structure.blocks())):
        own = [*block.content, *block.functional, *block.conjunctions]
        for other in block.conjuncts:
            own += extents[id(other)][1][1:]
        extents[id(block)] = block, (block.is_junction, min(own), max(own))
    return list(extents.values())


def _junctions(structure: Structure, _: Sequence[str]) -> list[Hashable]:
    names = _identities(structure)
    return [names[id(block)] for block in structure.blocks() if block.is_junction]


def _for_words(values: Sequence[Hashable], gold_tags: Sequence[str]) -> list[Hashable]:
    return [item for item in enumerate(values) if gold_tags[item[0]] not in _UNCOUNTED]


STRUCTURE_ITEMS: Mapping[str, Callable[[Structure, Sequence[str]], list[Hashable]]] = {
    "uas": lambda structure, tags: _for_words(word_heads(structure), tags),
    "bds": lambda structure, _: [extent for _, extent in block_extents(structure)],
    "bas": lambda structure, tags: _for_words(word_governors(structure), tags),
    "jds": _junctions,
}
"""The items that each metric matches, from a structure and the gold tags."""


class GoldStandard:
    """One gold structure, with its items found once for any number of tests."""

    def __init__(self, gold: Structure) -> None:
        self._tags = gold.tags
        self._items = [items(gold, gold.tags) for items in STRUCTURE_ITEMS.values()]

    def counts(self, test: Structure, bracket_match: Match) -> Counts:
        """One sentence's counts, given the match of its brackets."""
        pairs = zip(self._items, STRUCTURE_ITEMS.values(), strict=True)
        return Counts(1, bracket_match, *(match(g, items(test, self._tags)) for g, items in pairs))
