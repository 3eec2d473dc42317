"""The encoder as a parser: a sentence's k best trees, as a list like any other."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from ..formats.kbest.lists import KBestList
from ..scoring.encoder.beliefs import Beliefs
from ..scoring.encoder.component import Encoder
from ..trees.errors import InputError
from ..trees.limits import MAX_LIST_CHARACTERS, MAX_PARSED_WORDS, MAX_WORDS
from .chart import Chart, Phrase, write_tree

DEFAULT_K = 20


def _worth(beliefs: Beliefs, chains: list[str], start: int, end: int) -> dict[Phrase, float]:
    rows = beliefs["chain"]
    own = rows.within(start, end)
    names = [chains[label] for label in rows.label[own].tolist()]
    ends = (rows.left[own] - start).tolist(), (rows.right[own] + 1 - start).tolist()
    return dict(zip(zip(*ends, names, strict=True), rows.value[own].tolist(), strict=True))


def parse_lists(
    encoder: Encoder, sentences: Sequence[tuple[KBestList, Sequence[str]]], k: int
) -> tuple[list[KBestList], Beliefs]:
    """Fill each empty list with the trees of its words, and give what the encoder believed.

    A tree's score is the sum of its phrases' log-odds and of their labels' log-probabilities. Each
    word has its likeliest tag. A sentence past the limit gets one tree, of parts side by side.
    """
    for place, words in sentences:
        if len(words) > MAX_WORDS:
            cause = f"the sentence is past the limit of {MAX_WORDS:,} words"
            raise InputError(cause, place.source, place.line)
    parts = [
        [words[at : at + MAX_PARSED_WORDS] for at in range(0, len(words), MAX_PARSED_WORDS)]
        for _, words in sentences
    ]
    beliefs = encoder.read(part for each in parts for part in each)
    tags, lists, first = encoder.best_tags(beliefs), [], 0
    for (place, words), own in zip(sentences, parts, strict=True):
        bounds = [*accumulate(map(len, own), initial=first)]
        charts = [
            Chart(end - start, _worth(beliefs, encoder.labels["chain"], start, end))
            for start, end in pairwise(bounds)
        ]
        most = min(k, 1 + MAX_LIST_CHARACTERS // (1 + sum(len(word) + 40 for word in words)))
        best = charts[0].best(most, whole=True) if len(charts) == 1 else _side_by_side(charts)
        trees = [write_tree(phrases, tags[first : bounds[-1]], list(words)) for _, phrases in best]
        scores, lines = [score for score, _ in best], [place.line or 0] * len(best)
        lists.append(KBestList(trees, scores or None, lines, place.source, place.line, place.id))
        first = bounds[-1]
    return lists, beliefs


def _side_by_side(charts: list[Chart]) -> list[tuple[float, list[Phrase]]]:
    best = [chart.best(1, whole=True)[0] for chart in charts]
    phrases = [
        (start + number * MAX_PARSED_WORDS, end + number * MAX_PARSED_WORDS, chain)
        for number, (_, part) in enumerate(best)
        for start, end, chain in part
    ]
    return [(sum(score for score, _ in best), phrases)] if best else []
