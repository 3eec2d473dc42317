"""The best trees that can be made of a sentence's few likely phrases.

A tree is a set of phrases that do not cross, and its score is the sum of theirs. A span is filled
from left to right with bare words and shorter phrases, so each tree is built in exactly one way.
"""

import math
from typing import Final

from tds.syntax.forest import Phrase

from .search import Node, Options, Search, node_of, parts_of

_LABEL: Final = 0
"""The choice of a span's chain."""
_INSIDE: Final = 1
"""The choice of the last thing inside a span, which is shorter than the span."""
_RUN: Final = 2
"""The same choice where the whole span may be one phrase."""


class Chart(Search):
    """`phrases` gives each one's span score.

    >>> span_scores = {(0, 2, "A"): 0.2, (1, 3, "B"): 0.3, (0, 1, "C"): -0.25}
    >>> [phrases for _, phrases in Chart(3, span_scores).best(3)]
    [[(1, 3, 'B')], [(0, 2, 'A')], [(0, 1, 'C'), (1, 3, 'B')]]
    """

    def __init__(self, words: int, phrases: dict[Phrase, float]) -> None:
        super().__init__()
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

    def _list_options(self, node: Node) -> Options:
        """A chain's place, or where the last phrase starts (at the end, for a bare word)."""
        kind, start, end = parts_of(node)
        if kind == _LABEL:
            return [(cost, n) for n, (cost, _) in enumerate(self._chains[start, end])]
        run = self._runs[start]
        found = [(-run[end - 1 - start], end)]
        for inner, score in self._ending[end]:
            if inner > start or (inner == start and kind == _RUN):
                found.append((-run[inner - start] - score, inner))
        return found

    def _take(self, node: Node, option: int, open_nodes: list[Node], phrases: list[Phrase]) -> None:
        kind, start, end = parts_of(node)
        if kind == _LABEL:
            phrases.append((start, end, self._chains[start, end][option][1]))
        elif option == end:
            open_nodes.append(node_of(_RUN, start, end - 1))
        else:
            open_nodes.append(node_of(_RUN, start, option))
            open_nodes.append(node_of(_INSIDE, option, end))
            open_nodes.append(node_of(_LABEL, option, end))

    def best(
        self, k: int, single_root: bool = False, beam: float = math.inf
    ) -> list[tuple[float, list[Phrase]]]:
        """The `k` best trees with their scores, as far as they are within `beam` of the first. With
        `single_root`, the sentence is one phrase in each."""
        kinds = [_INSIDE, _LABEL] if single_root else [_RUN]
        return self._best([node_of(kind, 0, self._words) for kind in kinds], k, beam)
