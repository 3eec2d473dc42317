"""The encoder's scores for one sentence: for any span, arc or tag.

The network gives each word a few vectors, and a pair of words is scored from theirs, so the
network's cost does not depend on how many pairs there are. Words are counted from 0, and a span is
named by its first and last.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...batch.arrays import Ints, Mask
from ...events.view import SIGNED_BUCKETS, signed_bucket
from .output_layers import OutputLayer

Array = NDArray[np.float32]

_PAIRS_AT_ONCE = 250_000
_COMMON_LENGTH = 80
_NO_PAIRS, _NO_VALUES = np.zeros(0, np.int64), np.zeros(0, np.float32)


def log_softmax(values: Array) -> Array:
    """Each row as log-probabilities."""
    shifted: Array = values - values.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def _distances(start: int, end: int, words: int) -> tuple[Ints, Ints, Mask]:
    """For some rows of a matrix of pairs: where each pair's biases are among those of its row's and
    its column's word, and whether it is a span."""
    rows, every = np.arange(start, end)[:, None], np.arange(words)
    apart = signed_bucket(every - rows)
    return rows * SIGNED_BUCKETS + apart, every * SIGNED_BUCKETS + apart, every >= rows


_common_distances = lru_cache(maxsize=None)(_distances)


class SentenceScores:
    """`vectors` has a row a word for each layer's outputs. `weights` are the labellers'."""

    def __init__(self, vectors: Mapping[str, Array], weights: Mapping[str, Array]) -> None:
        self._vectors, self._weights = vectors, weights
        self.words = len(vectors["tag"])

    def word_labels(self, tagger: str) -> Array:
        """The log-probability of each label at each word."""
        return log_softmax(self._vectors[tagger])

    def _rows(self, layer: OutputLayer) -> Iterator[tuple[int, Array, Mask]]:
        """A biaffine layer's matrix, in blocks of rows, and where the spans are in each. A vector
        ends in distance biases."""
        left, right = self._vectors[layer.outputs[0]], self._vectors[layer.outputs[1]]
        size, words = left.shape[1] - SIGNED_BUCKETS, self.words
        step = max(1, _PAIRS_AT_ONCE // words)
        distances = _common_distances if words <= _COMMON_LENGTH else _distances
        for start in range(0, words, step):
            end = min(start + step, words)
            of_row, of_column, is_span = distances(start, end, words)
            if layer.pairs in self._vectors:
                scores = self._vectors[layer.pairs][start:end]
            else:
                scores = left[start:end, :size] @ right[:, :size].T
                scores += left[:, size:].take(of_row) + right[:, size:].take(of_column)
            yield start, log_softmax(scores) if layer.over == "arcs" else scores, is_span

    def likely(self, layer: OutputLayer, least: float, most: int) -> tuple[Ints, Ints, Array]:
        """The pairs whose score is above `least`, but no more than the best `most`, with those
        scores: the log-odds that a span is a phrase or a junction, or the log-probability that a
        word has a governor. The root is its own governor, and the whole sentence is always among
        the phrases."""
        pairs, values, sentence = _NO_PAIRS, _NO_VALUES, self.words - 1
        for start, scores, is_span in self._rows(layer):
            above = scores > least
            if layer.over == "spans":
                above &= is_span
            if layer.name == "phrase" and start == 0:
                above[0, sentence] = True
            found = above.ravel().nonzero()[0]
            pairs = np.append(pairs, found + start * self.words) if start else found
            values = np.append(values, scores.take(found)) if start else scores.take(found)
            if len(pairs) > most:
                priority = np.where((pairs == sentence) & (layer.name == "phrase"), np.inf, values)
                kept = np.sort(np.argsort(-priority, kind="stable")[:most])
                pairs, values = pairs[kept], values[kept]
        return *np.divmod(pairs, self.words), values

    def pair_labels(self, labeller: str, left: Ints, right: Ints) -> Array:
        """For each pair, the log-probability of each chain if it is a phrase, or of each kind of
        link if it is one."""
        hidden = self._vectors[f"{labeller}.from"].take(left, 0)
        hidden += self._vectors[f"{labeller}.to"].take(right, 0)
        hidden += self._weights[f"{labeller}.distance"].take(signed_bucket(right - left), 0)
        np.maximum(hidden, 0, out=hidden)
        logits = hidden @ self._weights[f"{labeller}.weight"].T
        logits += self._weights[f"{labeller}.bias"]
        return log_softmax(logits)
