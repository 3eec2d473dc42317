"""Several parsers' outputs for the same sentences, pooled into one list a sentence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from tds.core.errors import InputError, excerpt
from tds.syntax.spelling import folded, sentence_key
from tds.syntax.tree_text import TreeText

from ..treebank import root_label, with_root
from .lists import KBestList
from .span_lists import forest_of

FAILED, SPLIT = "failed", "split_differently"
"""The tallies of members that had no vote on a sentence."""
_INVERSE_TEMPERATURE = 0.5
_LEAST_SHARE = 1e-12


@dataclass(frozen=True, slots=True)
class PooledList(KBestList):
    """The members' lists end to end. `sizes` has their lengths, with 0 for a member that failed
    and -1 for one that split the words differently. A score is the log of a tree's share of its
    own member's vote, times that member's weight."""

    sizes: list[int] = field(default_factory=list)

    def top(self, k: int | None) -> "PooledList":
        """Each member's list was cut before it was pooled."""
        return self

    @property
    def firsts(self) -> list[int]:
        """The rank of each member's own choice, or -1."""
        ranks, rank = [], 0
        for size in self.sizes:
            ranks.append(rank if size > 0 else -1)
            rank += max(size, 0)
        return ranks


def _log_shares(kbest: KBestList, weight: float) -> list[float]:
    scores = kbest.scores or [-math.log1p(rank) for rank in range(len(kbest.trees))]
    best = max(scores)
    shares = [1.0 if s == best else math.exp(_INVERSE_TEMPERATURE * (s - best)) for s in scores]
    total = sum(shares)
    return [math.log(max(weight * share / total, _LEAST_SHARE)) for share in shares]


def _with_first_root(lists: Iterator[KBestList]) -> tuple[str | None, Iterator[KBestList]]:
    seen: list[KBestList] = []
    for kbest in lists:
        seen.append(kbest)
        if kbest.trees:
            return root_label(kbest.trees[0]), chain(seen, lists)
    return "ROOT", iter(seen)


def pooled(
    members: Sequence[Iterator[KBestList]],
    names: Sequence[str],
    weights: Sequence[float],
    gold: Iterable[TreeText] = (),
) -> Iterator[PooledList]:
    """Every tree gets the first member's root label. Where members split the words differently,
    the gold's way wins if there is gold, and else the way with the most weight."""
    root, first = _with_first_root(members[0])
    truths = iter(gold)
    for number, lists in enumerate(zip_longest(first, *members[1:]), 1):
        if None in lists:
            longer = next(kbest for kbest in lists if kbest is not None)
            raise InputError(
                f"sentence {number} has no partner: {names[lists.index(None)]} ends after "
                f"{number - 1} sentences",
                longer.source,
                longer.line,
            )
        words = [_words(kbest.first_best()) for kbest in lists]
        _check_in_step(number, lists, words)
        wanted = _words(next(truths, None))
        if not wanted or wanted not in words:
            votes = [sum(w for w, b in zip(weights, words, strict=True) if a == b) for a in words]
            wanted = max(zip(votes, words, strict=True), key=lambda v: (bool(v[1]), v[0]))[1]
        pool = PooledList([], [], [], lists[0].source, lists[0].line, lists[0].id)
        for kbest, own, weight in zip(lists, words, weights, strict=True):
            pool.sizes.append(len(kbest.trees) if own == wanted else -bool(own))
            if own and own == wanted:
                if len(kbest.trees) > 1:
                    forest_of(kbest)  # A broken tree is found while its file and line are known.
                pool.trees.extend(with_root(tree, root) for tree in kbest.trees)
                pool.lines.extend([lists[0].line or 0] * len(kbest.trees))
                assert pool.scores is not None
                pool.scores.extend(_log_shares(kbest, weight))
        yield pool


def _words(tree: TreeText | None) -> list[str]:
    return list(map(folded, tree.words())) if tree else []


def _check_in_step(number: int, lists: Sequence[KBestList], words: Sequence[list[str]]) -> None:
    parsed = [(kbest, own) for kbest, own in zip(lists, words, strict=True) if own]
    for kbest, own in parsed[1:]:
        first, wanted = parsed[0]
        if own != wanted and sentence_key(own) != sentence_key(wanted):
            raise InputError(
                f"sentence {number} is not the one at {first.source}:{first.line}; is a sentence "
                f"missing from one file?\n  there: {excerpt(' '.join(wanted), 400)}\n"
                f"  here:  {excerpt(' '.join(own), 400)}",
                kbest.source,
                kbest.line,
            )
