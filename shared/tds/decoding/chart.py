"""The best trees that can be made of a sentence's few likely phrases.

A tree is a set of phrases that do not cross, and its score is the sum of theirs. A span is filled
from left to right with bare words and shorter phrases, so each tree is built in exactly one way.
"""

import heapq
from typing import Final

from ..trees.forest import Phrase

_Node = tuple[int, int, int]
_LABEL: Final = 0
"""The choice of a span's chain."""
_INSIDE: Final = 1
"""The choice of the last thing inside a span, which is shorter than the span."""
_RUN: Final = 2
"""The same choice where the whole span may be one phrase."""


class Chart:
    """`phrases` gives each one's span score.

    >>> span_scores = {(0, 2, "A"): 0.2, (1, 3, "B"): 0.3, (0, 1, "C"): -0.25}
    >>> [phrases for _, phrases in Chart(3, span_scores).best(3)]
    [[(1, 3, 'B')], [(0, 2, 'A')], [(0, 1, 'C'), (1, 3, 'B')]]
    """

    def __init__(self, words: int, phrases: dict[Phrase, float]) -> None:
        self._words = words
        self._chains: dict[tuple[int, int], list[tuple[float, str]]] = {}
        reach = {0: words}
        for (start, end, chain), score in phrases.items():
            self._chains.setdefault((start, end), []).append((-score, chain))
            reach[start] = max(reach.get(start, 0), end)
        for chains in self._chains.values():
            chains.sort()
        # By end: the start of each phrase, from the right, with its best inside score.
        self._ending: list[list[tuple[int, float]]] = [[] for _ in range(words + 1)]
        self._choices: dict[_Node, list[tuple[float, int]]] = {}
        self._runs: dict[int, list[float]] = {}
        for start in sorted(reach, reverse=True):
            self._runs[start] = self._sweep(start, reach[start])

    def _sweep(self, start: int, reach: int) -> list[float]:
        """The best score of the words from `start` to each end."""
        best = [0.0]
        for end in range(start + 1, reach + 1):
            inside = best[-1]
            for inner, score in self._ending[end]:
                inside = max(inside, best[inner - start] + score)
            chains = self._chains.get((start, end))
            if chains is None:
                best.append(inside)
            else:
                self._ending[end].append((start, inside - chains[0][0]))
                best.append(max(inside, inside - chains[0][0]))
        return best

    def _options(self, node: _Node) -> list[tuple[float, int]]:
        """Best first, each as minus its score, and a chain's place, or where the last phrase
        starts (at the end, for a bare word)."""
        found = self._choices.get(node)
        if found is None:
            kind, start, end = node
            if kind == _LABEL:
                found = [(cost, n) for n, (cost, _) in enumerate(self._chains[start, end])]
            else:
                run = self._runs[start]
                found = [(-run[end - 1 - start], end)]
                for inner, score in self._ending[end]:
                    if inner > start or (inner == start and kind == _RUN):
                        found.append((-run[inner - start] - score, inner))
                found.sort()
            self._choices[node] = found
        return found

    def _follow(
        self, roots: list[_Node], deviations: dict[_Node, int]
    ) -> tuple[list[_Node], list[Phrase]]:
        """The choices on the way to a tree, and its phrases. `deviations` has the rank of each
        choice that is not the best."""
        nodes: list[_Node] = []
        phrases: list[Phrase] = []
        stack = list(roots)
        while stack:
            node = stack.pop()
            kind, start, end = node
            if start < end:
                nodes.append(node)
                choice = self._options(node)[deviations.get(node, 0)][1]
                if kind == _LABEL:
                    phrases.append((start, end, self._chains[start, end][choice][1]))
                elif choice == end:
                    stack.append((_RUN, start, end - 1))
                else:
                    stack += [(_RUN, start, choice), (_INSIDE, choice, end), (_LABEL, choice, end)]
        return nodes, sorted(phrases)

    def best(self, k: int, single_root: bool = False) -> list[tuple[float, list[Phrase]]]:
        """The `k` best trees with their scores. With `single_root`, the sentence is one phrase in
        each.

        Each tree after the first is an earlier one with the next-best option at one node, which is
        no earlier than the node where that one last deviated (Lawler's method).
        """
        last = self._words
        roots = [(_INSIDE, 0, last), (_LABEL, 0, last)] if single_root else [(_RUN, 0, last)]
        cost = sum([self._options(root)[0][0] for root in roots])
        waiting: list[tuple[float, int, int]] = []
        made: list[tuple[dict[_Node, int], list[_Node]]] = []
        trees: list[tuple[float, list[Phrase]]] = []
        deviations: dict[_Node, int] = {}
        latest = 0
        while True:
            nodes, phrases = self._follow(roots, deviations)
            trees.append((-cost, phrases))
            if len(trees) >= k:
                return trees
            for place in range(latest, len(nodes)):
                options, taken = self._options(nodes[place]), deviations.get(nodes[place], 0)
                if taken + 1 < len(options):
                    more = options[taken + 1][0] - options[taken][0]
                    heapq.heappush(waiting, (cost + more, len(made), place))
            made.append((deviations, nodes))
            if not waiting:
                return trees
            cost, earlier, latest = heapq.heappop(waiting)
            deviations, node = dict(made[earlier][0]), made[earlier][1][latest]
            deviations[node] = deviations.get(node, 0) + 1
