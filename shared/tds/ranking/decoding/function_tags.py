"""Function tags for a chosen tree: by its list's vote, or by the encoder's scores."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from tds.formats.kbest.lists import KBestList
from tds.syntax.forest import Forest
from tds.syntax.span_tree import SpanTree

if TYPE_CHECKING:
    from ..events.part_scores import PartScores

_FARTHEST = 500.0
"""A candidate counts as at most so far below the best, so that each has some vote."""


def with_function_tags(tree: SpanTree, kbest: KBestList) -> SpanTree:
    """Each bracket is written as most of the candidates that have it write it, by their share of
    the list. A candidate with no function tag at all has no vote."""
    votes = defaultdict[tuple[int, int, str], defaultdict[str, float]](lambda: defaultdict(float))
    scores = kbest.scores or [-math.log1p(rank) for rank in range(len(kbest.trees))]
    forest, best = Forest(function_tags=True), max(scores)
    for text, score in zip(kbest.trees, scores, strict=True):
        candidate = SpanTree.of(forest, forest.add(text))
        share = 1.0 if score == best else math.exp(max(score - best, -_FARTHEST))
        for start, end, chain in candidate.phrases if candidate != candidate.bare() else ():
            for label in chain.split(" "):
                votes[start, end, label.partition("-")[0]][label] += share

    def spelled(start: int, end: int, name: str) -> str:
        found = votes[start, end, name]
        return max(found, key=found.__getitem__, default=name)

    phrases = [
        (start, end, " ".join(spelled(start, end, name) for name in chain.split(" ")))
        for start, end, chain in tree.phrases
    ]
    return tree._replace(phrases=phrases)


def with_predicted_tags(
    trees: Iterable[SpanTree], rows: "PartScores", labels: Sequence[str]
) -> Iterator[SpanTree]:
    """A batch's trees. Each phrase gets the likeliest function tags that fit its labels."""
    order = (-rows.value).argsort(kind="stable")
    by_span = defaultdict[tuple[int, int], list[int]](list)
    for left, right, label in zip(
        *(c[order].tolist() for c in (rows.left, rows.right, rows.label)), strict=True
    ):
        by_span[left, right + 1].append(label)
    spellings = [{each.partition("-")[0]: each for each in label.split()} for label in labels]
    first = 0
    for tree in trees:
        phrases = []
        for start, end, chain in tree.phrases:
            names, likely = chain.split(" "), by_span.get((first + start, first + end), ())
            fitting = next((spellings[n] for n in likely if spellings[n].keys() <= {*names}), {})
            phrases.append((start, end, " ".join([fitting.get(name, name) for name in names])))
        yield tree._replace(phrases=phrases)
        first += len(tree.words)
