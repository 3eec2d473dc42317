"""How sure the encoder is of a tree, and of each of its parts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..batch.arrays import Floats, Ints, sums
from ..batch.packed_forest import PackedForest
from ..events.families import EMPTY_VOCABULARY, BatchEvents
from ..events.part_scores import PrunedScores
from ..formats.kbest.span_lists import SpanList
from ..scoring.encoder.component import Encoder, chain_probabilities, sigmoid
from ..trees.probabilities import LEAST, NO_NAME, Probabilities
from ..trees.span_tree import SpanTree

LAYERS = ("tag", "chain", "function", "link", "junction", "name", "gender")
"""The output layers that the fields of `Probabilities` come from."""
CONFIDENCE = "confidence"
_EDGE = 1e-4
_LIKELY_NOUN = -1.5


def log_odds(probabilities: Floats) -> Floats:
    """Within bounds, so that they are finite."""
    kept = np.clip(probabilities, _EDGE, 1 - _EDGE)
    odds: Floats = np.log(kept / (1 - kept))
    return odds


def _calibrated(encoder: Encoder, name: str, raw: Floats) -> Floats:
    if name not in encoder.calibration:
        return raw
    slope, shift = encoder.calibration[name]
    return sigmoid(slope * log_odds(raw) + shift)


def confidences(trees: Sequence[SpanTree], scores: PrunedScores, encoder: Encoder) -> list[float]:
    """The expected bracket F1, from 0 to 1, of a tree for each sentence of the `scores`."""
    packed = PackedForest.from_lists(SpanList([tree] * bool(tree.words), None) for tree in trees)
    if not packed.candidates:
        return [0.0] * len(trees)
    batch = BatchEvents(packed, EMPTY_VOCABULARY, pruned_scores=scores)
    chains, events = scores["chain"], batch["bracket claims"]
    sizes = np.array([chain.count(" ") + 1 for chain in encoder.labels["chain"]])[chains.label]
    expected = sums(
        packed.word_sentence[chains.left], sizes * chain_probabilities(scores), len(trees)
    )
    own = events.totals(np.ones(events.size))  # The root is among them, with no probability.
    matched = encoder.score(batch, ["likely brackets"], None)["likely brackets"] + own / 2
    raw = np.clip(2 * matched / np.maximum(own - 1 + expected[packed.candidate_sentence], 1), 0, 1)
    found = iter(_calibrated(encoder, CONFIDENCE, raw).round(4).tolist())
    return [next(found) if tree.words else 0.0 for tree in trees]


def raw_probabilities(scores: PrunedScores, layer: str) -> Floats:
    """That of each of a layer's rows, as the network gives it."""
    rows = scores[layer]
    if layer == "function":
        return np.exp(rows.value - scores["phrase"].find(rows.left, rows.right))
    if layer == "chain":
        return chain_probabilities(scores)
    return sigmoid(rows.value) if layer == "junction" else np.exp(rows.value)


def _parts(scores: PrunedScores, layer: str, encoder: Encoder, firsts: Ints) -> list[Any]:
    if layer not in scores:
        return [[] if layer == "function" else None for _ in firsts[1:]]
    rows, names = scores[layer], encoder.labels.get(layer) or [""]
    found = _calibrated(encoder, layer, raw_probabilities(scores, layer))
    kept = found >= LEAST
    if layer == "function":  # Most spans have none, and an unlikely phrase's are of no use.
        is_likely = sigmoid(scores["phrase"].find(rows.left, rows.right)) >= LEAST
        kept &= is_likely & np.array(list(map(bool, names)))[rows.label]
    elif layer == "name":
        kept &= rows.label != names.index(NO_NAME)
    elif layer == "gender":
        tags = scores["tag"]
        is_noun = np.array([tag.startswith("NN") for tag in encoder.labels["tag"]])[tags.label]
        kept &= np.isin(rows.left, tags.left[is_noun & (tags.value > _LIKELY_NOUN)])
    left, right = rows.left[kept], rows.right[kept]
    start = firsts[np.searchsorted(firsts, left, "right") - 1]
    labels = map(names.__getitem__, rows.label[kept].tolist())
    ends, rounded = ((each - start).tolist() for each in (left, right)), found[kept].round(3)
    parts = list(zip(*ends, labels, rounded.tolist(), strict=True))
    return [parts[a:b] for a, b in pairwise(np.searchsorted(left, firsts).tolist())]


def probabilities(scores: PrunedScores, encoder: Encoder, firsts: Ints) -> list[Probabilities]:
    """Each sentence's. `firsts` has where each begins among the words, and then where they end."""
    layers = (_parts(scores, layer, encoder, firsts) for layer in LAYERS)
    return [Probabilities(*each) for each in zip(*layers, strict=True)]
