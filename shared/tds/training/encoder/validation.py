"""How well a network that is being trained parses sentences that it has not seen."""

from collections.abc import Sequence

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


def held_out_f1(
    network: EncoderNetwork, examples: Sequence[EncoderExample], labels: dict[str, list[str]]
) -> float:
    """The bracket F1 of the network's own best trees."""
    network.eval()
    total, weights, chains = Match(), network.heads.labeller_weights(), labels["chain"]
    sample = examples[:: 1 + len(examples) // _MOST_SENTENCES]
    for step in in_steps(sample, _PIECES_A_STEP, np.random.default_rng(0)):
        with torch.no_grad():
            vectors = {name: rows.cpu().numpy() for name, rows in network(step).items()}
        for number, example in enumerate(step):
            own = {name: rows[number, : example.words] for name, rows in vectors.items()}
            places = span_offsets([labels["tag"][tag] for tag in example.parts["tag"][:, 2]])
            truth = [(a, b + 1, chains[chain]) for a, b, chain in example.parts["chain"].tolist()]
            gold, test = (
                [
                    (SAME_LABEL.get(label, label), places[start], places[end])
                    for start, end, chain in phrases
                    for label in chain.split(" ")
                    if places[start] < places[end]
                ]
                for phrases in (truth, _best_chains(SentenceScores(own, weights), chains))
            )
            total = total.plus(match(gold, test))
    network.train()
    return total.f_score or 0.0


def _best_chains(scores: SentenceScores, chains: list[str]) -> list[Phrase]:
    first, last, odds = scores.likely(_PHRASE_LAYER, 0.0, 4 * scores.words)
    names = [chains[chain] for chain in scores.pair_labels("chain", first, last).argmax(axis=1)]
    phrases = zip(first.tolist(), (last + 1).tolist(), names, strict=True)
    return Chart(scores.words, dict(zip(phrases, odds.tolist(), strict=True))).best(1, True)[0][1]
