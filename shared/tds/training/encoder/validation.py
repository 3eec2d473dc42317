"""How well a network that is being trained parses sentences that it has not seen."""

from collections.abc import Sequence

import numpy as np
import torch

from tds.core.arrays import offsets
from tds.evaluation.metrics import SAME_LABEL, Match, match, span_offsets
from tds.ranking.decoding.chart import Chart
from tds.ranking.scoring.encoder.pruning import WordVectors, prune
from tds.syntax.forest import Phrase

from .examples import EncoderExample, in_steps
from .network import EncoderNetwork

_MOST_SENTENCES, _PIECES_A_STEP = 2000, 1000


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
    layers = [layer for layer in network.heads.layers if layer.name in ("phrase", "chain")]
    for step in in_steps(sample, _PIECES_A_STEP, np.random.default_rng(0)):
        with torch.no_grad():
            found = network([each.pieces for each in step])
        words = np.array([each.words for each in step])
        outputs, firsts = {name: rows.cpu().numpy() for name, rows in found.items()}, offsets(words)
        rows = prune([WordVectors(firsts, words, outputs)], layers, weights, -max(BONUSES))["chain"]
        for first, example in zip(firsts.tolist(), step, strict=False):
            places = span_offsets([labels["tag"][tag] for tag in example.parts["tag"][:, 2]])
            truth = [(a, b + 1, chains[chain]) for a, b, chain in example.parts["chain"].tolist()]
            own, gold = rows.within(first, first + example.words), _brackets(truth, places)
            ends = (rows.left[own] - first).tolist(), (rows.right[own] - first + 1).tolist()
            phrases = list(zip(*ends, (chains[n] for n in rows.label[own]), strict=True))
            for bonus in BONUSES:
                scores = dict(zip(phrases, (rows.value[own] + bonus).tolist(), strict=True))
                [(_, best)] = Chart(example.words, scores).best(1, True)
                totals[bonus] = totals[bonus].plus(match(gold, _brackets(best, places)))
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
