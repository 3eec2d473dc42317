"""The labels and tags of a batch's sentences."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tds.formats.kbest.span_lists import SpanList
from tds.syntax.labels import PLACEHOLDERS, is_untagged, tally_labels

from .packed_forest import PackedForest


def _by_sentence(packed: PackedForest) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each parsed sentence's distinct phrase labels and tags, in any of its candidates."""
    size = 2 * len(packed.labels)
    kinds = 2 * packed.node_label + (packed.node_arity == 0)
    sentence, kind = np.divmod(
        np.unique(packed.word_sentence[packed.node_start] * size + kinds), size
    )
    numbers, firsts = np.unique(sentence, return_index=True)
    for number, own in zip(numbers.tolist(), np.split(kind, firsts[1:]), strict=False):
        phrases, tags = (
            [packed.labels[n // 2] for n in own.tolist() if n % 2 == b] for b in (0, 1)
        )
        yield number, phrases, tags


def label_tallies(packed: PackedForest, learnt: Collection[str] = ()) -> Counter[str]:
    """What is amiss with a batch's labels, if anything."""
    used = np.flatnonzero(np.bincount(2 * packed.node_label + (packed.node_arity == 0))).tolist()
    phrases, tags = ([packed.labels[n // 2] for n in used if n % 2 == b] for b in (0, 1))
    tallies = Counter[str]()
    for _, *own in _by_sentence(packed) if tally_labels(phrases, tags, learnt) else ():
        tallies.update(tally_labels(own[0], own[1], learnt))
    return tallies


def untagged_sentences(packed: PackedForest) -> list[int]:
    """Those that have only placeholders for tags."""
    if PLACEHOLDERS.isdisjoint(packed.labels):
        return []
    return [sentence for sentence, _, tags in _by_sentence(packed) if is_untagged(tags)]


def with_tags(packed: PackedForest, tags: Mapping[int, Sequence[str]]) -> PackedForest:
    """The batch converted again, with these tags for some sentences' placeholders."""
    lists, bounds = [], packed.first_candidate.tolist()
    for sentence, rows in enumerate(map(range, bounds, bounds[1:])):
        trees = [packed.tree(row) for row in rows]
        lists.append(SpanList([t._replace(tags=tags.get(sentence, t.tags)) for t in trees], None))
    return replace(PackedForest.from_lists(lists), parser_scores=packed.parser_scores)
