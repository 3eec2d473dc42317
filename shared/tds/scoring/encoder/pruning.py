"""Keeping only the likely spans, arcs and tags of a batch's sentences.

Scoring, fusion and parsing all work from these few rows, so the network runs once a sentence.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...batch.arrays import Ints
from ...events.part_scores import FLOOR, STEP, PartScores, PrunedScores
from .output_layers import OutputLayer
from .sentence_scores import Array, SentenceScores

_PAIRS_A_WORD, _ROWS_A_WORD = 12, 40
_Rows = tuple[Ints, Ints, Ints, Array]


def _labelled(left: Ints, right: Ints, values: Array, most: int) -> _Rows:
    """Every pair keeps its likeliest label."""
    kept = values > FLOOR
    if np.count_nonzero(kept) > most:
        kept = values > np.partition(values, -most, axis=None)[-most]
    kept[np.arange(len(values)), values.argmax(axis=1)] = True
    found = kept.ravel().nonzero()[0]
    pair, label = np.divmod(found, values.shape[1])
    return left.take(pair), right.take(pair), label, values.take(found)


def _sentence_rows(scores: SentenceScores, layers: Sequence[OutputLayer]) -> dict[str, _Rows]:
    words, most = np.arange(scores.words), _ROWS_A_WORD * scores.words
    rows: dict[str, _Rows] = {}
    for layer in layers:
        if layer.kind == "tagger":
            rows[layer.name] = _labelled(words, words, scores.word_labels(layer.name), most)
        elif layer.kind == "biaffine":
            left, right, values = scores.likely(layer, FLOOR, _PAIRS_A_WORD * scores.words)
            rows[layer.name] = left, right, np.zeros_like(left), values
        else:
            left, right, _, values = rows[layer.of]
            joint = scores.pair_labels(layer.name, left, right)
            joint += values[:, None]
            rows[layer.name] = _labelled(left, right, joint, most)
    return rows


def prune(sentences: Iterable[SentenceScores], layers: Sequence[OutputLayer]) -> PrunedScores:
    """Words are counted through the whole batch."""
    nothing = np.zeros(0, np.int64)
    found: dict[str, list[Any]] = {layer.name: [(nothing,) * 4] for layer in layers}
    start = 0
    for scores in sentences:
        for name, (left, right, label, value) in _sentence_rows(scores, layers).items():
            found[name].append((left + start, right + start, label, value))
        start += scores.words
    pruned_scores = {}
    for name, rows in found.items():
        left, right, label, logs = map(np.concatenate, zip(*rows, strict=True))
        rounded = np.rint(np.maximum(logs, FLOOR, dtype=np.float64) / STEP) * STEP
        pruned_scores[name] = PartScores(left, right, label, rounded)
    return pruned_scores
