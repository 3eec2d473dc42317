"""A treebank as the encoder's training examples: each sentence's pieces and its gold parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...batch.arrays import Ints
from ...batch.packed_forest import PackedForest
from ...events.families import EMPTY_VOCABULARY, BatchEvents
from ...scoring.encoder.output_layers import OUTPUT_LAYERS
from ...scoring.encoder.subwords import Subwords, SubwordTokenizer


@dataclass(frozen=True)
class EncoderExample:
    """For each output layer, a row for each gold part: its two words and its label's number."""

    pieces: Subwords
    parts: dict[str, Ints]

    @property
    def words(self) -> int:
        """The sentence's length."""
        return len(self.pieces.shapes) - 2


def make_examples(
    treebank: Sequence[PackedForest], subwords: SubwordTokenizer
) -> tuple[list[EncoderExample], dict[str, list[str]]]:
    """An example for each sentence, and each output layer's labels."""
    labels: dict[str, dict[str, int]] = {layer.name: {} for layer in OUTPUT_LAYERS}
    examples = [each for packed in treebank for each in _examples(packed, subwords, labels)]
    return examples, {name: list(numbers) for name, numbers in labels.items()}


def _examples(
    packed: PackedForest, subwords: SubwordTokenizer, labels: dict[str, dict[str, int]]
) -> Iterator[EncoderExample]:
    batch, by_sentence = BatchEvents(replace(packed), EMPTY_VOCABULARY), {}
    for layer in OUTPUT_LAYERS:
        events, names = batch[layer.family], batch.view.texts
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))
        order = np.lexsort((right, left))
        texts = [names[key] for key in events.column("claim")[order].tolist()]
        numbers = labels[layer.name]
        start = packed.first_word[packed.word_sentence[left[order]]]
        label = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
        rows = np.column_stack([left[order] - start, right[order] - start, label])
        cuts = np.searchsorted(left[order], packed.first_word[1:-1])
        by_sentence[layer.name] = np.split(rows, cuts)
    for sentence, (start, end) in enumerate(pairwise(packed.first_word.tolist())):
        parts = {name: rows[sentence] for name, rows in by_sentence.items()}
        yield EncoderExample(subwords.split(packed.words[start:end]), parts)
