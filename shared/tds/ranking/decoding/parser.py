"""The encoder as a parser: a sentence's k best trees, as a list like any other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from tds.core.limits import MAX_LIST_CHARACTERS, MAX_PARSED_WORDS
from tds.formats.kbest.span_lists import SpanList
from tds.syntax.forest import Phrase
from tds.syntax.span_tree import SpanTree

from ..events.part_scores import FLOOR, PartScores, PrunedScores
from ..scoring.encoder.component import Encoder
from .chart import Chart
from .confidence import least_reported
from .grammar import Grammar
from .grammar_chart import GrammarChart

BEAM, LIKELY_K = 0.5, 6
"""Unless k is given, a list ends so far below its best tree's score, or after so many trees."""
LEAST_LABELLED = -5.0
"""Nor is a part labelled whose log-odds are lower. It would be in none of those trees."""
_PHRASES_A_WORD = 3
"""The search for well-formed trees tries the best so many, and one more for each tree wanted."""
_GRAMMARS: WeakKeyDictionary[Encoder, Grammar] = WeakKeyDictionary()

Trees = list[tuple[float, list[Phrase]]]


@dataclass(frozen=True)
class _Decoder:
    """The scores and likeliest `tags` of a batch's words."""

    rows: PartScores
    chains: list[str]
    tags: list[str]
    grammar: Grammar

    def _span_scores(self, start: int, end: int, least: float, most: int) -> dict[Phrase, float]:
        """Up to about so many of the best phrases of some words that score at `least` so much. The
        root's labels are measured from its best one, if that is below 0."""
        rows, own = self.rows, self.rows.within(start, end)
        left, right, values = rows.left[own] - start, rows.right[own] + (1 - start), rows.value[own]
        is_root = right - left == end - start
        priority = values
        if (best_root := values[is_root].max()) < 0:
            priority = values - best_root * is_root
        kept = priority >= least
        if len(values) > most:
            kept &= is_root | (priority >= np.partition(priority, -most)[-most])
        names = map(self.chains.__getitem__, rows.label[own][kept].tolist())
        phrases = zip(left[kept].tolist(), right[kept].tolist(), names, strict=True)
        return dict(zip(phrases, values[kept].tolist(), strict=True))

    def best(self, start: int, end: int, k: int, beam: float) -> Trees:
        """The slower search runs only where the plain one's trees are ill-formed. No tree is kept
        that has more faults than the first."""
        scores = self._span_scores(start, end, -beam, len(self.rows.value))
        trees, tags = Chart(end - start, scores).best(k, True, beam), self.tags[start:end]
        grammar = self.grammar
        faults = [grammar.faults(tags, phrases) for _, phrases in trees]
        if faults[0] or (beam == math.inf and any(faults)):
            scores = self._span_scores(start, end, -math.inf, k + _PHRASES_A_WORD * len(tags))
            trees = GrammarChart(tags, scores, grammar).best(k, beam)
            faults = [grammar.faults(tags, phrases) for _, phrases in trees]
        return [tree for tree, count in zip(trees, faults, strict=True) if count <= faults[0]]

    def side_by_side(self, bounds: list[int]) -> Trees:
        """One tree, of each segment's best."""
        best = [self.best(start, end, 1, math.inf)[0] for start, end in pairwise(bounds)]
        phrases = [
            (start + first - bounds[0], end + first - bounds[0], chain)
            for first, (_, segment) in zip(bounds, best, strict=False)
            for start, end, chain in segment
        ]
        return [(sum(score for score, _ in best), phrases)] if best else []


def _tree(words: Sequence[str], tags: list[str], phrases: list[Phrase]) -> SpanTree:
    """Tags are judged apart from phrases. Where a tree has *that* as a relative pronoun, it gets
    the tag of one, and not that of a determiner or a conjunction."""
    for start, end, chain in phrases:
        is_alone = end == start + 1 and chain.endswith("WHNP")
        if is_alone and tags[start] in ("DT", "IN") and words[start].lower() == "that":
            tags = [*tags[:start], "WDT", *tags[end:]]
    return SpanTree(words, tags, phrases)


def parse_lists(
    encoder: Encoder,
    sentences: Sequence[Sequence[str]],
    k: int | None,
    every_layer: bool = False,
) -> tuple[list[SpanList], PrunedScores]:
    """The best trees for each sentence's words, and the encoder's scores.

    A tree's score is the sum of its phrases' log-odds and of their labels' log-probabilities, less
    the cost of its faults. Each word has its likeliest tag. A sentence past the limit gets one
    tree, of segments side by side.
    """
    segments = [
        [words[at : at + MAX_PARSED_WORDS] for at in range(0, len(words), MAX_PARSED_WORDS)]
        for words in sentences
    ]
    least = FLOOR if k else max(FLOOR, min(LEAST_LABELLED, least_reported(encoder)))
    pruned_scores = encoder.predict((each for own in segments for each in own), every_layer, least)
    if encoder not in _GRAMMARS:
        _GRAMMARS[encoder] = Grammar(encoder.productions)
    tags, lists, first = encoder.best_tags(pruned_scores), [], 0
    decoder = _Decoder(pruned_scores["chain"], encoder.labels["chain"], tags, _GRAMMARS[encoder])
    k, beam = (k, math.inf) if k else (LIKELY_K, BEAM)
    for words, own in zip(sentences, segments, strict=True):
        bounds = [*accumulate(map(len, own), initial=first)]
        characters = 1 + sum(map(len, words)) + 40 * len(words)
        most = min(k, 1 + MAX_LIST_CHARACTERS // characters)
        is_whole = len(own) == 1
        best = (
            decoder.best(first, bounds[1], most, beam) if is_whole else decoder.side_by_side(bounds)
        )
        trees = [_tree(words, tags[first : bounds[-1]], phrases) for _, phrases in best]
        scores = [score for score, _ in best]
        lists.append(SpanList(trees, scores or None))
        first = bounds[-1]
    return lists, pruned_scores
