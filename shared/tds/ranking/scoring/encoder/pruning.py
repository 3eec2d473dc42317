"""From the network's vectors to the few likely spans, arcs and tags of a batch's sentences.

The network gives each word some vectors, and a pair of words is scored from theirs. Scoring, fusion
and parsing all work from the rows that are kept, so the network runs once a sentence.

Sentences of like length are worked on together. Sums are taken in 64 bits, so that the order in
which BLAS takes them, which hangs on a sentence's neighbours, is lost when they are rounded.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from tds.core.arrays import Array, Floats, Ints, Mask

from ...events.part_scores import FLOOR, STEP, PartScores, PrunedScores
from ...events.view import SIGNED_BUCKETS, signed_bucket
from .output_layers import OutputLayer

_PAIRS_A_WORD, _ROWS_A_WORD = 12, 40
_PAIRS_AT_ONCE = 250_000

Numbers = TypeVar("Numbers", Array, Floats)


class WordVectors(NamedTuple):
    """The network's `outputs` for some sentences, by sentence, word and dimension. A sentence has
    so many `words`, and then padding. `firsts` has where each begins among a batch's words."""

    firsts: Ints
    words: Ints
    outputs: Mapping[str, Array]


class _Rows(NamedTuple):
    """Parts of some sentences: each one's sentence, two words, label and score."""

    sentence: Ints
    left: Ints
    right: Ints
    label: Ints
    value: Floats

    def where(self, kept: Mask | Ints) -> "_Rows":
        return _Rows(*(column[kept] for column in self))  # type: ignore[arg-type]

    def at_most(self, most: Ints, is_needed: Mask) -> "_Rows":
        """The best so many of each sentence, with those that are needed before all others."""
        if np.all(np.bincount(self.sentence, minlength=len(most)) <= most):
            return self
        order = np.lexsort((-self.value, ~is_needed, self.sentence))
        sentence = self.sentence[order]
        rank = np.arange(len(order)) - np.searchsorted(sentence, sentence)
        return self.where(np.sort(order[rank < most[sentence]]))


def _joined(parts: Iterable[_Rows]) -> _Rows:
    return _Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _places(mask: Mask) -> tuple[Ints, ...]:
    """As `nonzero`, which is several times slower with more than one axis."""
    return np.unravel_index(np.flatnonzero(mask), mask.shape)


def _log_softmax(values: Numbers) -> Numbers:
    values -= values.max(axis=-1, keepdims=True)
    values -= np.log(np.exp(values).sum(axis=-1, keepdims=True))
    return values


def _pair_scores(vectors: WordVectors, layer: OutputLayer) -> Iterator[tuple[Ints, Floats]]:
    """Each sentence's matrix of a biaffine layer, a few rows at a time, after those rows' numbers.
    A word's vector ends in a bias for each distance."""
    left, right = (vectors.outputs[name].astype(np.float64) for name in layer.outputs)
    size, every = left.shape[2] - SIGNED_BUCKETS, np.arange(left.shape[1])
    is_padding = every >= vectors.words[:, None, None]
    step = max(1, _PAIRS_AT_ONCE // is_padding.size)
    for rows in (every[start : start + step] for start in every[::step]):
        bias = size + signed_bucket(every - rows[:, None])
        scores = left[:, rows[0] : rows[-1] + 1, :size] @ right[:, :, :size].transpose(0, 2, 1)
        scores += left[:, rows[:, None], bias] + right[:, every, bias]
        np.copyto(scores, -np.inf, where=is_padding)
        yield rows, _log_softmax(scores) if layer.over == "arcs" else scores


def _is_whole(rows: _Rows, words: Ints, layer: str) -> Mask:
    found: Mask = (rows.right - rows.left == words[rows.sentence] - 1) & (layer == "phrase")
    return found


def _likely_pairs(vectors: WordVectors, layer: OutputLayer) -> _Rows:
    """A span's score is the log-odds that it is a phrase or a junction, and an arc's is its
    log-probability. The root is its own governor. A whole sentence is always among the phrases."""
    words, found = vectors.words, list[_Rows]()
    for rows, scores in _pair_scores(vectors, layer):
        is_kept = (scores > FLOOR) & (rows < words[:, None])[..., None]
        if layer.over == "spans":
            is_kept &= np.arange(scores.shape[2]) >= rows[:, None]
        if layer.name == "phrase" and rows[0] == 0:
            is_kept[np.arange(len(words)), 0, words - 1] = True
        sentence, row, right = _places(is_kept)
        own = _Rows(sentence, rows[row], right, np.zeros_like(row), scores[sentence, row, right])
        own = _joined([*found, own]) if found else own
        found = [own.at_most(_PAIRS_A_WORD * words, _is_whole(own, words, layer.name))]
    return found[0]


def _labelled(pairs: _Rows, logits: Array | Floats, words: Ints, least: float) -> _Rows:
    """A label's score is its pair's plus its own log-probability. Each pair keeps its best."""
    values = _log_softmax(logits.astype(np.float32, copy=False))
    best = values.argmax(axis=1)
    is_kept = values > np.maximum(least, FLOOR - pairs.value[:, None], dtype=np.float32)
    is_kept[np.arange(len(best)), best] = True
    pair, label = _places(is_kept)
    rows = pairs.where(pair)._replace(label=label, value=values[pair, label] + pairs.value[pair])
    return rows.at_most(_ROWS_A_WORD * words, label == best[pair])


def _pair_logits(
    vectors: WordVectors, name: str, pairs: _Rows, weights: Mapping[str, Array]
) -> Floats:
    hidden = vectors.outputs[f"{name}.from"][pairs.sentence, pairs.left]
    hidden += vectors.outputs[f"{name}.to"][pairs.sentence, pairs.right]
    hidden += weights[f"{name}.distance"][signed_bucket(pairs.right - pairs.left)]
    logits: Floats = np.maximum(hidden, 0, dtype=np.float64) @ weights[f"{name}.weight"].T
    logits += weights[f"{name}.bias"]
    return logits


def _rows(
    vectors: WordVectors, layers: Sequence[OutputLayer], weights: Mapping[str, Array], least: float
) -> dict[str, _Rows]:
    sentence, word = (np.arange(vectors.outputs["tag"].shape[1]) < vectors.words[:, None]).nonzero()
    words, rows = _Rows(sentence, word, word, word, np.zeros(len(word))), dict[str, _Rows]()
    for layer in layers:
        if layer.kind == "biaffine":
            rows[layer.name] = _likely_pairs(vectors, layer)
        elif layer.kind == "tagger":
            own = vectors.outputs[layer.name][sentence, word]
            rows[layer.name] = _labelled(words, own, vectors.words, least)
        else:
            pairs = rows[layer.of]
            pairs = pairs.where((pairs.value > least) | _is_whole(pairs, vectors.words, layer.of))
            logits = _pair_logits(vectors, layer.name, pairs, weights)
            rows[layer.name] = _labelled(pairs, logits, vectors.words, least)
    return rows


def prune(
    groups: Iterable[WordVectors],
    layers: Sequence[OutputLayer],
    weights: Mapping[str, Array],
    least: float = FLOOR,
) -> PrunedScores:
    """The likely parts. Labels are most of the work, so only a pair whose score is above the
    `least` gets any, and only those that are as likely. `weights` are the labellers'."""
    none = np.zeros(0, np.int64)
    found = {layer.name: [_Rows(none, none, none, none, np.zeros(0))] for layer in layers}
    for vectors in groups:
        for name, rows in _rows(vectors, layers, weights, least).items():
            first = vectors.firsts[rows.sentence]
            found[name].append(rows._replace(left=rows.left + first, right=rows.right + first))
    pruned_scores = {}
    for name, rows in zip(found, map(_joined, found.values()), strict=True):
        _, left, right, label, value = rows.where(np.argsort(rows.left, kind="stable"))
        rounded = np.rint(np.maximum(value, FLOOR) / STEP) * STEP
        pruned_scores[name] = PartScores(left, right, label, rounded)
    return pruned_scores
