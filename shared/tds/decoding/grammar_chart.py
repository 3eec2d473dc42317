"""The best trees when each ill-formed pair of sisters has a cost.

It is the exact search of `chart.py`, but a span is filled once for each label that it may have, and
a run of children remembers its last one. That takes several times as long.
"""

import math
from collections.abc import Sequence
from typing import Final

from ..trees.forest import Phrase
from .grammar import EDGE, Grammar
from .search import Node, Options, Search

FAULT_COST: Final = 4.0
_ROOT: Final = -1
_Runs = list[dict[str, float]]
"""From one start to each end: the best score of some children, by the label of the last."""


class _Item:
    """A phrase that the tree may have. `total` is its score with the best of what is inside it."""

    def __init__(self, number: int, phrase: Phrase, score: float) -> None:
        labels = phrase[2].split(" ")
        self.number: Final = number
        self.phrase: Final = phrase
        self.start: Final = phrase[0]
        self.top: Final = labels[0]
        self.bottom: Final = labels[-1]
        self.total = score


class GrammarChart(Search):
    """`phrases` gives each one's span score, and must have one over all the words."""

    def __init__(
        self,
        tags: Sequence[str],
        phrases: dict[Phrase, float],
        grammar: Grammar,
        cost: float = FAULT_COST,
    ) -> None:
        super().__init__()
        self._tags: Final = list(tags)
        self._grammar: Final = grammar
        self._cost: Final = cost
        self._items: Final = [_Item(n, *each) for n, each in enumerate(phrases.items())]
        self._ending: Final[list[list[_Item]]] = [[] for _ in range(len(tags) + 1)]
        self._runs: Final[dict[tuple[str, int], _Runs]] = {}
        self._context_numbers: Final[dict[tuple[str, str], int]] = {}
        self._contexts: Final[list[tuple[str, str]]] = []
        starting: dict[int, dict[int, list[_Item]]] = {}
        for item in self._items:
            starting.setdefault(item.start, {}).setdefault(item.phrase[1], []).append(item)
        for start in sorted(starting, reverse=True):
            self._sweep(start, starting[start])

    def _before(self, runs: dict[str, float], parent: str, child: str) -> float:
        """The best score of a run that a child is to follow."""
        best = -math.inf
        for last, score in runs.items():
            if score > best:
                best = max(best, score - self._cost * self._grammar.forbids(parent, last, child))
        return best

    def _sweep(self, start: int, by_end: dict[int, list[_Item]]) -> None:
        reach = {item.bottom: end for end in sorted(by_end) for item in by_end[end]}
        for parent in reach:
            self._runs[parent, start] = [{EDGE: 0.0}]
        for end in range(start + 1, max(by_end) + 1):
            parents = [parent for parent, last in reach.items() if last >= end]
            for parent in parents:
                runs, tag = self._runs[parent, start], self._tags[end - 1]
                runs.append({tag: self._before(runs[-1], parent, tag)})
                self._extend(runs, parent, start, self._ending[end])
            if own := by_end.get(end):
                for item in own:
                    item.total += self._before(
                        self._runs[item.bottom, start][-1], item.bottom, EDGE
                    )
                for parent in parents:
                    self._extend(self._runs[parent, start], parent, start, own)
                self._ending[end] += own

    def _extend(self, runs: _Runs, parent: str, start: int, items: list[_Item]) -> None:
        longest = runs[-1]
        for item in items:
            score = item.total + self._before(runs[item.start - start], parent, item.top)
            if score > longest.get(item.top, -math.inf):
                longest[item.top] = score

    def _context_number(self, parent: str, following: str) -> int:
        """A node chooses the last child of some words, under a parent and before a sister."""
        kind = self._context_numbers.setdefault((parent, following), len(self._context_numbers))
        if kind == len(self._contexts):
            self._contexts.append((parent, following))
        return kind

    def _list_options(self, node: Node) -> Options:
        """An item's number, or -1 for the bare word."""
        kind, start, end = node
        if kind == _ROOT:
            return [(-item.total, item.number) for item in self._ending[end] if item.start == 0]
        parent, following = self._contexts[kind]
        runs, least = self._runs[parent, start], start + (following == EDGE)
        children = [(-1, end - 1, self._tags[end - 1], 0.0)]
        children += [
            (i.number, i.start, i.top, i.total) for i in self._ending[end] if i.start >= least
        ]
        return [
            (
                self._cost * self._grammar.forbids(parent, label, following)
                - self._before(runs[inner - start], parent, label)
                - score,
                number,
            )
            for number, inner, label, score in children
        ]

    def _take(self, node: Node, option: int, open_nodes: list[Node], phrases: list[Phrase]) -> None:
        kind, start, end = node
        if option < 0:
            open_nodes.append(
                (self._context_number(self._contexts[kind][0], self._tags[end - 1]), start, end - 1)
            )
            return
        item = self._items[option]
        phrases.append(item.phrase)
        if kind != _ROOT:
            open_nodes.append(
                (self._context_number(self._contexts[kind][0], item.top), start, item.start)
            )
        open_nodes.append((self._context_number(item.bottom, EDGE), item.start, end))

    def best(self, k: int, beam: float = math.inf) -> list[tuple[float, list[Phrase]]]:
        """As a `Chart`'s, with a single root."""
        return self._best([(_ROOT, 0, len(self._tags))], k, beam)
