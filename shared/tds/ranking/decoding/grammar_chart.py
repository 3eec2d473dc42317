"""The best trees when each ill-formed pair of sisters has a cost.

It is the exact search of `chart.py`, but a span is filled once for each label that it may have, and
a run of children remembers its last one. That takes several times as long.
"""

import math
from typing import Final

from tds.syntax.forest import Phrase

from .grammar import Grammar
from .search import Node, Options, Search, node_of, parts_of

FAULT_COST: Final = 4.0
_EDGE: Final = 0
_ROOT: Final = 0
_WORD: Final = -1


class _Item:
    """A word, or a phrase that the tree may have, with the numbers of its outermost and innermost
    labels. `total` is its score with the best of what is inside it."""

    def __init__(self, number: int, start: int, top: int, bottom: int, score: float) -> None:
        self.number: Final = number
        self.start: Final = start
        self.top: Final = top
        self.bottom: Final = bottom
        self.total = score


class _Run:
    """Some children of a phrase, from its start on. `rival` is the next-best run over the same
    words; one that is a fault's cost behind the best can never win, and is not kept."""

    def __init__(self, score: float, last: int, rival: "_Run | None") -> None:
        self.score: Final = score
        self.last: Final = last
        self.rival = rival


def _with_run(best: _Run, score: float, last: int) -> _Run:
    if score > best.score:
        return _Run(score, last, best if best.score > score - FAULT_COST else None)
    if score > best.score - FAULT_COST:
        ahead = best
        while ahead.rival is not None and ahead.rival.score > score:
            ahead = ahead.rival
        ahead.rival = _Run(score, last, ahead.rival)
    return best


class GrammarChart(Search):
    """`phrases` gives each one's span score, and must have one over all the words."""

    def __init__(self, tags: list[str], phrases: dict[Phrase, float], grammar: Grammar) -> None:
        super().__init__()
        self._grammar: Final = grammar
        self._phrases: Final = list(phrases)
        self._items: Final[list[_Item]] = []
        self._words: Final = [
            _Item(_WORD, n, grammar.number(t), 0, 0.0) for n, t in enumerate(tags)
        ]
        self._ending: Final[list[list[_Item]]] = [[] for _ in range(len(tags) + 1)]
        self._runs: Final[dict[tuple[int, int], list[_Run]]] = {}
        self._context_numbers: Final[dict[tuple[int, int], int]] = {}
        self._contexts: Final = [(_EDGE, _EDGE)]  # The root's is not used.
        starting: dict[int, dict[int, list[_Item]]] = {}
        for (start, end, chain), score in phrases.items():
            top, bottom = chain.partition(" ")[0], chain.rpartition(" ")[2]
            item = _Item(
                len(self._items), start, grammar.number(top), grammar.number(bottom), score
            )
            self._items.append(item)
            starting.setdefault(start, {}).setdefault(end, []).append(item)
        for start in sorted(starting, reverse=True):
            self._sweep(start, starting[start])

    def _before(self, best: _Run, parent: int, child: int) -> float:
        """The best score of a run that a child is to follow."""
        run: _Run | None = best
        while run is not None and run.score > best.score - FAULT_COST:
            if not self._grammar.forbids(parent, run.last, child):
                return run.score
            run = run.rival
        return best.score - FAULT_COST

    def _sweep(self, start: int, by_end: dict[int, list[_Item]]) -> None:
        """For each label that a phrase from `start` may have, the best run up to each end."""
        reach = {item.bottom: end for end in sorted(by_end) for item in by_end[end]}
        runs = {parent: [_Run(0.0, _EDGE, None)] for parent in reach}
        for parent, own_runs in runs.items():
            self._runs[parent, start] = own_runs
        for end in sorted(by_end):
            parents = [parent for parent, last in reach.items() if last >= end]
            for parent in parents:
                self._fill(runs[parent], parent, start, end)
            for item in by_end[end]:
                item.total += self._before(runs[item.bottom][-1], item.bottom, _EDGE)
            for parent in parents:
                self._extend(runs[parent], parent, start, by_end[end])
            self._ending[end] += by_end[end]

    def _fill(self, runs: list[_Run], parent: int, start: int, end: int) -> None:
        for word in range(start + len(runs) - 1, end):
            tag = self._words[word].top
            runs.append(_Run(self._before(runs[-1], parent, tag), tag, None))
            self._extend(runs, parent, start, self._ending[word + 1])

    def _extend(self, runs: list[_Run], parent: int, start: int, items: list[_Item]) -> None:
        best = runs[-1]
        for item in items:
            score = item.total + self._before(runs[item.start - start], parent, item.top)
            best = _with_run(best, score, item.top)
        runs[-1] = best

    def _node(self, parent: int, following: int, start: int, end: int) -> Node:
        """It chooses the last child of some words, under a parent and before a sister."""
        kind = self._context_numbers.setdefault((parent, following), len(self._contexts))
        if kind == len(self._contexts):
            self._contexts.append((parent, following))
        return node_of(kind, start, end)

    def _list_options(self, node: Node) -> Options:
        """An item's number. A phrase's last child is shorter than the phrase, or a word."""
        kind, start, end = parts_of(node)
        if kind == _ROOT:
            return [(-item.total, item.number) for item in self._ending[end] if item.start == 0]
        parent, following = self._contexts[kind]
        runs, least = self._runs[parent, start], start + 1 if following == _EDGE else start
        options: Options = []
        for item in [self._words[end - 1], *self._ending[end]]:
            if item.start >= least or item.number == _WORD:
                score = item.total + self._before(runs[item.start - start], parent, item.top)
                is_fault = self._grammar.forbids(parent, item.top, following)
                options.append(((FAULT_COST if is_fault else 0.0) - score, item.number))
        return options

    def _take(self, node: Node, option: int, open_nodes: list[Node], phrases: list[Phrase]) -> None:
        kind, start, end = parts_of(node)
        item = self._words[end - 1] if option == _WORD else self._items[option]
        if kind != _ROOT:
            open_nodes.append(self._node(self._contexts[kind][0], item.top, start, item.start))
        if option != _WORD:
            phrases.append(self._phrases[option])
            open_nodes.append(self._node(item.bottom, _EDGE, item.start, end))

    def best(self, k: int, beam: float = math.inf) -> list[tuple[float, list[Phrase]]]:
        """As a `Chart`'s, with a single root."""
        return self._best([node_of(_ROOT, 0, len(self._words))], k, beam)
