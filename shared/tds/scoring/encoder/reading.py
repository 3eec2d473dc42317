"""What the encoder makes of one sentence: a probability for any claim about its words.

The network gives each word a few vectors. A claim about two words is judged from theirs, so the
network's cost does not depend on how many claims there are. Words are counted from 0, and a span
is named by its first and last.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ...batch.arrays import Ints
from ...events.view import SIGNED_BUCKETS, signed_bucket

Array = NDArray[np.float32]

PAIRINGS = ("phrase", "junction", "governor")
"""Heads that give one number for each pair of words."""
LABELLERS = ("chain", "link")
"""Heads that give a distribution over labels for a pair."""
OUTPUTS = ("tag", *(f"{head}.{end}" for head in PAIRINGS + LABELLERS for end in ("from", "to")))
_PAIRS_AT_ONCE = 250_000


def log_softmax(values: Array) -> Array:
    """Each row as log-probabilities."""
    shifted = values - values.max(axis=1, keepdims=True)
    logs: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs


class Reading:
    """`vectors` has a row a word for each of `OUTPUTS`; `layers` has the labellers' weights."""

    def __init__(self, vectors: Mapping[str, Array], layers: Mapping[str, Array]) -> None:
        self._vectors, self._layers = vectors, layers
        self.tags = log_softmax(vectors["tag"])
        """The log-probability of each tag at each word."""
        self.words = len(self.tags)

    def _rows(self, head: str) -> Iterator[tuple[int, Array]]:
        """A pairing's matrix, in blocks of rows. Each vector ends in a bias for each distance."""
        left, right = self._vectors[f"{head}.from"], self._vectors[f"{head}.to"]
        size, every = left.shape[1] - SIGNED_BUCKETS, np.arange(self.words)
        step = max(1, _PAIRS_AT_ONCE // self.words)
        for start in range(0, self.words, step):
            rows = every[start : start + step, None]
            apart = size + signed_bucket(every - rows)
            scores = left[start : start + step, :size] @ right[:, :size].T
            scores += left[rows, apart] + right[every, apart]
            yield start, log_softmax(scores) if head == "governor" else scores

    def likely(self, head: str, least: float, most: int) -> tuple[Ints, Ints, Array]:
        """The pairs whose number is above `least`, but no more than the best `most`, with those
        numbers: the log-odds that a span is a phrase or a junction, or the log-probability that a
        word has a governor. The root is its own governor, and the whole sentence is always among
        the phrases."""
        pairs, values, whole = np.zeros(0, np.int64), np.zeros(0, np.float32), self.words - 1
        for start, scores in self._rows(head):
            above = scores > least
            above[0, whole] |= head == "phrase" and start == 0
            left, right = np.nonzero(above if head == "governor" else np.triu(above, start))
            pairs = np.append(pairs, (left + start) * self.words + right)
            values = np.append(values, scores[left, right])
            if len(pairs) > most:
                worth = np.where((pairs == whole) & (head == "phrase"), np.inf, values)
                kept = np.sort(np.argsort(-worth, kind="stable")[:most])
                pairs, values = pairs[kept], values[kept]
        return *np.divmod(pairs, self.words), values

    def labels(self, head: str, left: Ints, right: Ints) -> Array:
        """For each pair, the log-probability of each chain if it is a phrase, or of each kind of
        link if it is one."""
        hidden = self._vectors[f"{head}.from"][left] + self._vectors[f"{head}.to"][right]
        hidden += self._layers[f"{head}.distance"][signed_bucket(right - left)]
        np.maximum(hidden, 0, out=hidden)
        return log_softmax(hidden @ self._layers[f"{head}.weight"].T + self._layers[f"{head}.bias"])
