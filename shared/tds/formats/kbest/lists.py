"""One sentence's candidates, in rank order."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from tds.core.errors import InputError, excerpt
from tds.syntax.markup import EMPTY_ELEMENT_TAGS, in_penn_spelling
from tds.syntax.spelling import folded
from tds.syntax.tree_text import TreeText

NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[Ii]nf(?:inity)?|NaN|nan)"
_NUMBER = re.compile(NUMBER)
_LEAF = re.compile(r"\([ \t]*+([^() \t]++)[ \t]++([^() \t]++)")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class KBestList:
    """A sentence's candidate trees as the parser wrote them, best first.

    `scores` are natural logs, or None if the parser gave none. A sentence that the parser failed
    on has no trees. `source`, `line` and `lines` say where the list and each tree were read.
    """

    trees: list[str]
    scores: list[float] | None
    lines: list[int]
    source: str | None = None
    line: int | None = None
    id: str | int | None = None

    def top(self, k: int | None) -> "KBestList":
        """The first `k` candidates, or all of them."""
        if k is None or k >= len(self.trees):
            return self
        scores = self.scores and self.scores[:k]
        return replace(self, trees=self.trees[:k], scores=scores, lines=self.lines[:k])

    def ranked(self, keeps_first: bool = False) -> "KBestList":
        """By descending score, with ties and unscored lists in the order that they have. The first
        may stay first, where it is the parser's own choice."""
        scores = self.scores
        if not scores or scores == sorted(scores, reverse=True):
            return self
        order = sorted(range(keeps_first, len(scores)), key=scores.__getitem__, reverse=True)
        order[:0] = [0] * keeps_first
        trees, lines = [self.trees[i] for i in order], [self.lines[i] for i in order]
        return replace(self, trees=trees, scores=[scores[i] for i in order], lines=lines)

    def first_best(self) -> TreeText | None:
        """The parser's own choice."""
        return TreeText(self.trees[0], self.source, self.lines[0]) if self.trees else None


class BlankLine(KBestList):
    """In a file of one tree a line. Only the gold can tell whether it stands for a failed parse."""


def parse_score(text: str, source: str | None, line: int | None) -> float:
    """A score, which may be infinite."""
    if not _NUMBER.fullmatch(text) or math.isnan(score := float(text)):
        raise InputError(f"expected a score, found {excerpt(text)}", source, line)
    return score


def spotted_words(tree: str) -> list[str]:
    """A tree's words, found without reading it, to tell sentences apart quickly."""
    tree = in_penn_spelling(tree) if "(CODE" in tree or "(SU" in tree else tree
    return [folded(word) for tag, word in _LEAF.findall(tree) if tag not in EMPTY_ELEMENT_TAGS]


def in_batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Consecutive groups of at most `size` items."""
    waiting = iter(items)
    return iter(lambda: list(islice(waiting, size)), [])
