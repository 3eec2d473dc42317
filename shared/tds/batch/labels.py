"""The labels and tags of a batch's sentences."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..formats.kbest.lists import KBestList
from ..trees.labels import PLACEHOLDERS, is_untagged, retagged, tally_labels
from .tables import Tables


def _by_sentence(tables: Tables) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each parsed sentence's distinct phrase labels and tags, in any of its candidates."""
    size = 2 * len(tables.labels)
    kinds = 2 * tables.node_label + (tables.node_arity == 0)
    sentence, kind = np.divmod(
        np.unique(tables.word_sentence[tables.node_start] * size + kinds), size
    )
    numbers, firsts = np.unique(sentence, return_index=True)
    for number, own in zip(numbers.tolist(), np.split(kind, firsts[1:]), strict=False):
        phrases, tags = (
            [tables.labels[n // 2] for n in own.tolist() if n % 2 == b] for b in (0, 1)
        )
        yield number, phrases, tags


def label_tallies(tables: Tables, learnt: Collection[str] = ()) -> Counter[str]:
    """What is amiss with a batch's labels, if anything."""
    used = np.flatnonzero(np.bincount(2 * tables.node_label + (tables.node_arity == 0))).tolist()
    phrases, tags = ([tables.labels[n // 2] for n in used if n % 2 == b] for b in (0, 1))
    tallies = Counter[str]()
    for _, *own in _by_sentence(tables) if tally_labels(phrases, tags, learnt) else ():
        tallies.update(tally_labels(own[0], own[1], learnt))
    return tallies


def untagged_sentences(tables: Tables) -> list[int]:
    """Those that have only placeholders for tags."""
    if PLACEHOLDERS.isdisjoint(tables.labels):
        return []
    return [sentence for sentence, _, tags in _by_sentence(tables) if is_untagged(tags)]


def with_tags(tables: Tables, tags: Mapping[int, Sequence[str]]) -> Tables:
    """The batch converted again, with these tags for some sentences' placeholders."""
    lists, bounds = [], tables.first_candidate.tolist()
    for sentence, rows in enumerate(map(range, bounds, bounds[1:])):
        trees = [retagged(tables.tree(row), tags.get(sentence, ())) for row in rows]
        lists.append(KBestList(trees, None, [0] * len(trees)))
    return replace(Tables.from_lists(lists), parser_scores=tables.parser_scores)
