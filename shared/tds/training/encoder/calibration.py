"""Making an encoder's probabilities true, by Platt's scaling on trees that it has not seen."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from tds.core.arrays import Floats, offsets
from tds.core.limits import MAX_PARSED_WORDS
from tds.evaluation.metrics import brackets, lenient_brackets, match, span_offsets
from tds.ranking.decoding.confidence import CONFIDENCE, confidences, log_odds, raw_probabilities
from tds.ranking.decoding.parser import parse_lists
from tds.ranking.scoring.encoder.component import Encoder, sigmoid
from tds.ranking.scoring.encoder.subwords import SubwordTokenizer
from tds.syntax.forest import Forest
from tds.syntax.probabilities import LEAST
from tds.syntax.span_tree import SpanTree

from .examples import ExampleMaker
from .gold import GoldTrees

_MOST_SENTENCES = 3000
_PRIOR = 5.0
"""How strongly a few cases are drawn towards no change."""


def _fitted(raw: Floats, truth: Floats, weights: Floats) -> tuple[float, float]:
    """The slope and the shift of the log-odds that give the least cross-entropy."""
    inputs = np.stack([log_odds(raw), np.ones_like(raw)])

    def loss(line: Floats) -> tuple[float, Floats]:
        odds, change = line @ inputs, line - (1, 0)
        value = weights @ (np.logaddexp(0, odds) - truth * odds) + _PRIOR * change @ change / 2
        return float(value), inputs @ (weights * (sigmoid(odds) - truth)) + _PRIOR * change

    slope, shift = minimize(loss, np.array([1.0, 0.0]), jac=True).x.round(3).tolist()
    return slope, shift


def _f1(gold: SpanTree, test: SpanTree) -> float:
    places = span_offsets(gold.tags)
    sides = (lenient_brackets(brackets(tree.add_to(Forest()), places)) for tree in (gold, test))
    found = match(*sides).f_score
    return 1.0 if found is None else found / 100


def calibrated(encoder: Encoder, dev: GoldTrees) -> Encoder:
    """With a line for each layer's log-odds, and one for those of the confidence."""
    pairs = list(zip(dev.texts, dev.trees, strict=True))[:: 1 + len(dev.texts) // _MOST_SENTENCES]
    dev = GoldTrees.of(text for text, tree in pairs if len(tree.words) <= MAX_PARSED_WORDS)
    encoder = replace(encoder, calibration={})
    if not dev.texts:
        return encoder
    maker = ExampleMaker(
        SubwordTokenizer(encoder.tokenizer, encoder.special_tokens), encoder.labels
    )
    examples, lines = dev.examples(maker), {}
    lists, scores = parse_lists(encoder, [tree.words for tree in dev.trees], 1)
    firsts = offsets(np.array([each.words for each in examples])).tolist()
    for layer in "tag", "chain", "link", "junction":
        gold = {
            (first + left, first + right, label)
            for first, example in zip(firsts, examples, strict=False)
            for left, right, label in example.parts[layer].tolist()
        }
        rows, raw = scores[layer], raw_probabilities(scores, layer)
        parts = zip(rows.left.tolist(), rows.right.tolist(), rows.label.tolist(), strict=True)
        truth = np.array([part in gold for part in parts], float)
        lines[layer] = _fitted(raw, truth, (raw >= LEAST / 4).astype(float))
    trees = [each.trees[0] for each in lists]
    raw = np.array(confidences(trees, scores, encoder))
    lines[CONFIDENCE] = _fitted(raw, np.array([*map(_f1, dev.trees, trees)]), np.ones_like(raw))
    return replace(encoder, calibration=lines)
