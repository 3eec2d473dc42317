"""The encoder as a parser: a sentence's k best trees, as a list like any other."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from ..events.part_scores import PrunedScores
from ..formats.kbest.lists import KBestList
from ..formats.kbest.span_lists import SpanList
from ..scoring.encoder.component import Encoder
from ..trees.forest import Phrase
from ..trees.limits import MAX_LIST_CHARACTERS, MAX_PARSED_WORDS
from ..trees.span_tree import SpanTree
from .chart import Chart


def _span_scores(
    pruned_scores: PrunedScores, chains: list[str], start: int, end: int
) -> dict[Phrase, float]:
    rows = pruned_scores["chain"]
    own = rows.within(start, end)
    names = [chains[label] for label in rows.label[own].tolist()]
    ends = (rows.left[own] - start).tolist(), (rows.right[own] + 1 - start).tolist()
    return dict(zip(zip(*ends, names, strict=True), rows.value[own].tolist(), strict=True))


def parse_lists(
    encoder: Encoder, sentences: Sequence[tuple[KBestList, Sequence[str]]], k: int
) -> tuple[list[SpanList], PrunedScores]:
    """Fill each empty list with the trees of its words, and give the encoder's scores.

    A tree's score is the sum of its phrases' log-odds and of their labels' log-probabilities. Each
    word has its likeliest tag. A sentence past the limit gets one tree, of segments side by side.
    """
    segments = [
        [words[at : at + MAX_PARSED_WORDS] for at in range(0, len(words), MAX_PARSED_WORDS)]
        for _, words in sentences
    ]
    pruned_scores = encoder.read(segment for each in segments for segment in each)
    tags, lists, first = encoder.best_tags(pruned_scores), [], 0
    for (place, words), own in zip(sentences, segments, strict=True):
        bounds = [*accumulate(map(len, own), initial=first)]
        charts = [
            Chart(end - start, _span_scores(pruned_scores, encoder.labels["chain"], start, end))
            for start, end in pairwise(bounds)
        ]
        most = min(k, 1 + MAX_LIST_CHARACTERS // (1 + sum(len(word) + 40 for word in words)))
        best = charts[0].best(most, single_root=True) if len(charts) == 1 else _side_by_side(charts)
        trees = [SpanTree(words, tags[first : bounds[-1]], phrases) for _, phrases in best]
        scores = [score for score, _ in best]
        lists.append(SpanList(trees, scores or None, place.source, place.line, place.id))
        first = bounds[-1]
    return lists, pruned_scores


def _side_by_side(charts: list[Chart]) -> list[tuple[float, list[Phrase]]]:
    best = [chart.best(1, single_root=True)[0] for chart in charts]
    phrases = [
        (start + number * MAX_PARSED_WORDS, end + number * MAX_PARSED_WORDS, chain)
        for number, (_, segment) in enumerate(best)
        for start, end, chain in segment
    ]
    return [(sum(score for score, _ in best), phrases)] if best else []
