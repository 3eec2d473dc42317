"""Counting brackets exactly as Sekine and Collins's evalb does, with its leniency and its refusals.

Unlike our own metric it takes the trees as they are written: the root is a bracket unless its label
is deleted, and each tree's own tags decide what is punctuation.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .evalb_settings import EvalbSettings

VALID, ERROR, SKIPPED = range(3)
_TOKEN = re.compile(r"\(\s*([^()\s]*)(?:\s+([^()\s]+)\s*\))?|\)", re.ASCII)
_SUFFIX = re.compile(r"[-=].*", re.DOTALL)
_QUOTES = frozenset("'\"/")


class Leaf(NamedTuple):
    """A tagged word."""

    tag: str
    word: str


class Bracket(NamedTuple):
    """A phrase, from its first leaf up to, but not including, `end`."""

    label: str
    start: int
    end: int


@dataclass(frozen=True)
class Row:
    """One sentence's counts. One with an `error` has none, nor has one that was skipped."""

    length: int
    status: int = VALID
    matched: int = 0
    gold: int = 0
    test: int = 0
    crossing: int = 0
    words: int = 0
    right_tags: int = 0
    error: str = ""
    sides: Sequence[tuple[list[Leaf], list[Bracket]]] = field(default=(), repr=False)


def _read(text: str) -> tuple[list[Leaf], list[Bracket]]:
    leaves: list[Leaf] = []
    brackets: list[Bracket] = []
    above: list[int] = []
    for token in _TOKEN.finditer(text):
        if token[2]:
            leaves.append(Leaf(token[1], token[2]))
        elif token[0] == ")":
            place = above.pop()
            brackets[place] = brackets[place]._replace(end=len(leaves))
        else:
            above.append(len(brackets))
            brackets.append(Bracket(_SUFFIX.sub("", token[1]), len(leaves), 0))
    return leaves, brackets


def _restore_quotes(
    sides: Sequence[list[Leaf]], kept: Sequence[list[bool]], settings: EvalbSettings
) -> None:
    """Where a quote's tag is deleted on only one side, it is kept on both."""

    def quotes(side: int) -> Iterator[int]:
        for place, (tag, word) in enumerate(sides[side]):
            if tag in settings.quote_label and word in _QUOTES:
                yield place

    theirs = list(quotes(1))
    for ours in quotes(0):
        for other in theirs:
            if kept[0][ours] != kept[1][other] and sum(kept[0][:ours]) == sum(kept[1][:other]):
                kept[0][ours] = kept[1][other] = True


def compare(gold: str, test: str, settings: EvalbSettings) -> Row:
    """Two well-formed trees, of which the test may be a failure."""
    read = _read(gold), _read(test)
    length = sum(tag not in settings.delete_label_for_length for tag, _ in read[0][0])
    kept = [[tag not in settings.delete_label for tag, _ in leaves] for leaves, _ in read]
    if not any(kept[1]):
        return Row(length, SKIPPED)
    if sum(kept[0]) != sum(kept[1]):
        _restore_quotes([leaves for leaves, _ in read], kept, settings)
    sides = []
    for (leaves, brackets), flags in zip(read, kept, strict=True):
        places = [0, *accumulate(flags)]
        counted = [
            Bracket(label, places[start], places[end])
            for label, start, end in brackets
            if places[start] < places[end]
            and not any(settings.same_label(label, each) for each in settings.delete_label)
        ]
        sides.append(([leaf for leaf, flag in zip(leaves, flags, strict=True) if flag], counted))
    (gold_leaves, wanted), (test_leaves, found) = sides
    if len(gold_leaves) != len(test_leaves):
        return Row(length, ERROR, error=f"Length unmatch ({len(gold_leaves)}|{len(test_leaves)})")
    pairs = list(zip(gold_leaves, test_leaves, strict=True))
    for ours, theirs in pairs:
        if not settings.same_word(ours.word, theirs.word):
            return Row(length, ERROR, error=f"Words unmatch ({ours.word}|{theirs.word})")
    counts = _matched(wanted, found, settings), len(wanted), len(found), _crossing(wanted, found)
    right_tags = sum(settings.same_label(ours.tag, theirs.tag) for ours, theirs in pairs)
    return Row(length, VALID, *counts, len(pairs), right_tags, sides=sides)


def _matched(gold: list[Bracket], test: list[Bracket], settings: EvalbSettings) -> int:
    free = defaultdict(list)
    for label, *span in test:
        free[*span].append(label)
    for label, *span in gold:
        for other in free[*span]:
            if not settings.labeled or settings.same_label(label, other):
                free[*span].remove(other)
                break
    return len(test) - sum(map(len, free.values()))


def _crossing(gold: list[Bracket], test: list[Bracket]) -> int:
    starts, ends = np.array([b.start for b in gold]), np.array([b.end for b in gold])
    from_left = ((starts < a) & (a < ends) & (ends < b) for _, a, b in test)
    from_right = ((a < starts) & (starts < b) & (b < ends) for _, a, b in test)
    return sum(bool((one | other).any()) for one, other in zip(from_left, from_right, strict=True))
