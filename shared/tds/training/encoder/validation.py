"""How well a network that is being trained parses sentences that it has not seen."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ...decoding.chart import Chart
from ...evaluation.metrics import SAME_LABEL, Match, match, span_offsets
from ...scoring.encoder.output_layers import OUTPUT_LAYERS
from ...scoring.encoder.sentence_scores import SentenceScores
from ...trees.forest import Phrase
from .examples import EncoderExample, in_steps
from .network import EncoderNetwork

_MOST_SENTENCES, _PIECES_A_STEP = 2000, 1000
_PHRASE_LAYER = next(layer for layer in OUTPUT_LAYERS if layer.name == "phrase")


BONUSES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0, -0.2)
"""What may be added to the log-odds of every phrase, to balance those missed and those added."""


def held_out_f1(
    network: EncoderNetwork, examples: Sequence[EncoderExample], labels: dict[str, list[str]]
) -> tuple[float, float]:
    """The bracket F1 of the network's own best trees, at the best of the `BONUSES`, and that."""
    network.eval()
    totals = dict.fromkeys(BONUSES, Match())
    weights, chains = network.heads.labeller_weights(), labels["chain"]
    sample = examples[:: 1 + len(examples) // _MOST_SENTENCES]
    for step in in_steps(sample, _PIECES_A_STEP, np.random.default_rng(0)):
        with torch.no_grad():
            vectors = {name: rows.cpu().numpy() for name, rows in network(step).items()}
        for number, example in enumerate(step):
            own = {name: rows[number, : example.words] for name, rows in vectors.items()}
            places = span_offsets([labels["tag"][tag] for tag in example.parts["tag"][:, 2]])
            truth = [(a, b + 1, chains[chain]) for a, b, chain in example.parts["chain"].tolist()]
            gold, scores = _brackets(truth, places), SentenceScores(own, weights)
            for bonus, phrases in _best_trees(scores, chains):
                totals[bonus] = totals[bonus].plus(match(gold, _brackets(phrases, places)))
    network.train()
    bonus = max(BONUSES, key=lambda each: totals[each].f_score or 0.0)
    return totals[bonus].f_score or 0.0, bonus


def _brackets(phrases: list[Phrase], places: list[int]) -> list[tuple[str, int, int]]:
    return [
        (SAME_LABEL.get(label, label), places[start], places[end])
        for start, end, chain in phrases
        for label in chain.split(" ")
        if places[start] < places[end]
    ]


def _best_trees(scores: SentenceScores, chains: list[str]) -> Iterator[tuple[float, list[Phrase]]]:
    first, last, odds = scores.likely(_PHRASE_LAYER, -max(BONUSES), 4 * scores.words)
    labels = scores.pair_labels("chain", first, last)
    names = [chains[chain] for chain in labels.argmax(axis=1)]
    phrases = list(zip(first.tolist(), (last + 1).tolist(), names, strict=True))
    for bonus in BONUSES:
        own = dict(zip(phrases, (odds + labels.max(axis=1) + bonus).tolist(), strict=True))
        yield bonus, Chart(scores.words, own).best(1, True)[0][1]
