"""The encoder's scores for one sentence: for any span, arc or tag.

The network gives each word a few vectors, and a pair of words is scored from theirs, so the
network's cost does not depend on how many pairs there are. Words are counted from 0, and a span is
named by its first and last.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ...batch.arrays import Ints
from ...events.view import SIGNED_BUCKETS, signed_bucket
from .output_layers import OutputLayer

Array = NDArray[np.float32]

_PAIRS_AT_ONCE = 250_000


def log_softmax(values: Array) -> Array:
    """Each row as log-probabilities."""
    shifted = values - values.max(axis=1, keepdims=True)
    logs: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs


class SentenceScores:
    """`vectors` has a row a word for each layer's outputs. `weights` are the labellers'."""

    def __init__(self, vectors: Mapping[str, Array], weights: Mapping[str, Array]) -> None:
        self._vectors, self._weights = vectors, weights
        self.words = len(vectors["tag"])

    def word_labels(self, tagger: str) -> Array:
        """The log-probability of each label at each word."""
        return log_softmax(self._vectors[tagger])

    def _rows(self, layer: OutputLayer) -> Iterator[tuple[int, Array]]:
        """A biaffine layer's matrix, in blocks of rows. Each vector ends in distance biases."""
        left, right = (self._vectors[name] for name in layer.outputs)
        size, every = left.shape[1] - SIGNED_BUCKETS, np.arange(self.words)
        step = max(1, _PAIRS_AT_ONCE // self.words)
        for start in range(0, self.words, step):
            rows = every[start : start + step, None]
            apart = size + signed_bucket(every - rows)
            scores = left[start : start + step, :size] @ right[:, :size].T
            scores += left[rows, apart] + right[every, apart]
            yield start, log_softmax(scores) if layer.over == "arcs" else scores

    def likely(self, layer: OutputLayer, least: float, most: int) -> tuple[Ints, Ints, Array]:
        """The pairs whose score is above `least`, but no more than the best `most`, with those
        scores: the log-odds that a span is a phrase or a junction, or the log-probability that a
        word has a governor. The root is its own governor, and the whole sentence is always among
        the phrases."""
        pairs, values, whole = np.zeros(0, np.int64), np.zeros(0, np.float32), self.words - 1
        for start, scores in self._rows(layer):
            above = scores > least
            above[0, whole] |= layer.name == "phrase" and start == 0
            left, right = np.nonzero(above if layer.over == "arcs" else np.triu(above, start))
            pairs = np.append(pairs, (left + start) * self.words + right)
            values = np.append(values, scores[left, right])
            if len(pairs) > most:
                priority = np.where((pairs == whole) & (layer.name == "phrase"), np.inf, values)
                kept = np.sort(np.argsort(-priority, kind="stable")[:most])
                pairs, values = pairs[kept], values[kept]
        return *np.divmod(pairs, self.words), values

    def pair_labels(self, labeller: str, left: Ints, right: Ints) -> Array:
        """For each pair, the log-probability of each chain if it is a phrase, or of each kind of
        link if it is one."""
        hidden = self._vectors[f"{labeller}.from"][left] + self._vectors[f"{labeller}.to"][right]
        hidden += self._weights[f"{labeller}.distance"][signed_bucket(right - left)]
        np.maximum(hidden, 0, out=hidden)
        return log_softmax(
            hidden @ self._weights[f"{labeller}.weight"].T + self._weights[f"{labeller}.bias"]
        )
