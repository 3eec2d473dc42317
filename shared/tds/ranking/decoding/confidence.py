"""How sure the encoder is of a tree, and of each of its parts."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tds.core.arrays import Floats, Ints, ints, offsets, owners, quantise, sums
from tds.syntax.probabilities import LEAST, NO_NAME, Probabilities
from tds.syntax.span_tree import SpanTree

from ..events.part_scores import FLOOR, PrunedScores
from ..scoring.encoder.component import Encoder, chain_probabilities, sigmoid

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


def least_reported(encoder: Encoder) -> float:
    """The lowest log-probability of the network's that calibration can raise to `LEAST`."""
    edge = math.log(LEAST / (1 - LEAST))
    fits = (encoder.calibration.get(layer, (1.0, 0.0)) for layer in LAYERS)
    return min((edge - shift) / max(slope, _EDGE) for slope, shift in fits) - 0.1


def confidences(trees: Sequence[SpanTree], scores: PrunedScores, encoder: Encoder) -> list[float]:
    """The expected bracket F1, from 0 to 1, of a tree for each sentence of the `scores`."""
    numbers = {name: number for number, name in enumerate(encoder.bracket_labels)}
    words = ints([len(tree.words) for tree in trees])
    own = [
        (first + start, first + end - 1, numbers.get(label, len(numbers)))
        for first, tree in zip(offsets(words).tolist(), trees, strict=False)
        for start, end, chain in tree.phrases
        for label in chain.split(" ")
    ]
    left, right, label = np.array(own, np.int64).reshape(-1, 3).T
    chains, sentence = scores["chain"], owners(words)
    sizes = np.array([chain.count(" ") + 1 for chain in encoder.labels["chain"]])[chains.label]
    expected = sums(sentence[chains.left], sizes * chain_probabilities(scores), len(trees))
    likely = quantise(np.exp(encoder.brackets(scores).find(left, right, label)))
    matched = sums(sentence[left], likely, len(trees)) + quantise(np.exp([FLOOR]))  # And the root.
    brackets = np.bincount(sentence[left], minlength=len(trees))
    raw = np.clip(2 * matched / np.maximum(brackets + expected, 1), 0, 1)
    found: list[float] = (_calibrated(encoder, CONFIDENCE, raw).round(4) * (words > 0)).tolist()
    return found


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
