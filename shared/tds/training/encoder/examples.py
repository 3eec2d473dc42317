"""A treebank as the encoder's training examples: each sentence's pieces and its true claims."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...batch.arrays import Ints
from ...batch.tables import Tables
from ...events.families import NO_WORDS, BatchEvents
from ...scoring.encoder.pieces import Pieces, Splitter

FAMILIES = {
    "chain": "chain claims",
    "tag": "tag claims",
    "link": "governor claims",
    "junction": "junction claims",
}


@dataclass(frozen=True)
class Example:
    """For each of `FAMILIES`, a row for each claim: its two words and the number of its label."""

    pieces: Pieces
    claims: dict[str, Ints]

    @property
    def words(self) -> int:
        """The sentence's length."""
        return len(self.pieces.shapes) - 2


def make_examples(
    treebank: Sequence[Tables], splitter: Splitter
) -> tuple[list[Example], dict[str, list[str]]]:
    """An example for each sentence, and each family's labels."""
    labels: dict[str, dict[str, int]] = {head: {} for head in FAMILIES}
    examples = [each for tables in treebank for each in _examples(tables, splitter, labels)]
    return examples, {head: list(numbers) for head, numbers in labels.items()}


def _examples(
    tables: Tables, splitter: Splitter, labels: dict[str, dict[str, int]]
) -> Iterator[Example]:
    batch, by_sentence = BatchEvents(replace(tables), NO_WORDS), {}
    for head, family in FAMILIES.items():
        events, names = batch[family], batch.view.texts
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))
        order = np.lexsort((right, left))
        texts = [names[key] for key in events.column("claim")[order].tolist()]
        numbers = labels[head]
        start = tables.first_word[tables.word_sentence[left[order]]]
        label = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
        rows = np.column_stack([left[order] - start, right[order] - start, label])
        by_sentence[head] = np.split(rows, np.searchsorted(left[order], tables.first_word[1:-1]))
    for sentence, (start, end) in enumerate(pairwise(tables.first_word.tolist())):
        claims = {head: rows[sentence] for head, rows in by_sentence.items()}
        yield Example(splitter.split(tables.words[start:end]), claims)
