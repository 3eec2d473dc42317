"""The passes over the treebank, with checkpoints and a held-out score after each."""

import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...decoding.chart import Chart
from ...evaluation.metrics import SAME_LABEL, Match, match, span_offsets
from ...formats.writing import write_whole
from ...scoring.encoder.output_layers import OUTPUT_LAYERS
from ...scoring.encoder.sentence_scores import SentenceScores
from ...trees.forest import Phrase
from ..progress import Progress
from .examples import EncoderExample
from .network import EncoderNetwork

PIECES_A_STEP = 1000
CHECKPOINT_SECONDS = 120
_HEADS_RATE = 1.5e-3
_WARMING = 0.06
_SMALL = 25_000_000
"""Up to this many weights in its layers, an encoder is cheap and gains from more passes."""
_SCORED_SENTENCES = 600
_PHRASE_LAYER = next(layer for layer in OUTPUT_LAYERS if layer.name == "phrase")


def _layer_weights(network: EncoderNetwork) -> int:
    config = network.encoder.config
    return int(12 * config.num_hidden_layers * config.hidden_size**2)


def default_epochs(network: EncoderNetwork, examples: Sequence[EncoderExample]) -> int:
    """A small treebank gets more, since a pass over it is only a few steps."""
    steps = sum(len(example.pieces.ids) for example in examples) / PIECES_A_STEP
    return max(5 if _layer_weights(network) <= _SMALL else 4, min(30, math.ceil(1500 / steps)))


def _encoder_rate(network: EncoderNetwork) -> float:
    """3e-4 for six layers of 384, and 6e-5 for twelve of 768."""
    return float(min(1e-3, 3e-4 * (10.6e6 / _layer_weights(network)) ** 0.77))


def _steps(
    examples: Sequence[EncoderExample], random: np.random.Generator
) -> Iterator[list[EncoderExample]]:
    """One pass, in steps of sentences of like length, so that there is little padding."""
    sizes = np.array([len(example.pieces.ids) for example in examples])
    order = np.argsort(sizes + random.uniform(0, 2, len(sizes)))
    step = np.cumsum(sizes[order]) // PIECES_A_STEP
    groups = np.split(order, np.flatnonzero(np.diff(step)) + 1)
    return ([examples[n] for n in groups[group]] for group in random.permutation(len(groups)))


def held_out_f1(
    network: EncoderNetwork, examples: Sequence[EncoderExample], labels: dict[str, list[str]]
) -> float:
    """The bracket F1 of the network's own best trees."""
    network.eval()
    total, layers = Match(), network.heads.labeller_weights()
    for step in _steps(examples[:_SCORED_SENTENCES], np.random.default_rng(0)):
        with torch.no_grad():
            vectors = {name: rows.cpu().numpy() for name, rows in network(step).items()}
        for number, example in enumerate(step):
            scores = SentenceScores(
                {n: v[number, : example.words] for n, v in vectors.items()}, layers
            )
            places = span_offsets([labels["tag"][tag] for tag in example.parts["tag"][:, 2]])
            chains = labels["chain"]
            truth = [(a, b + 1, chains[chain]) for a, b, chain in example.parts["chain"].tolist()]
            gold, test = (
                [
                    (SAME_LABEL.get(label, label), places[start], places[end])
                    for start, end, chain in phrases
                    for label in chain.split(" ")
                    if places[start] < places[end]
                ]
                for phrases in (truth, _best_chains(scores, chains))
            )
            total = total.plus(match(gold, test))
    network.train()
    return total.f_score or 0.0


def _best_chains(scores: SentenceScores, chains: list[str]) -> list[Phrase]:
    first, last, odds = scores.likely(_PHRASE_LAYER, 0.0, 4 * scores.words)
    names = [chains[chain] for chain in scores.pair_labels("chain", first, last).argmax(axis=1)]
    phrases = zip(first.tolist(), (last + 1).tolist(), names, strict=True)
    return Chart(scores.words, dict(zip(phrases, odds.tolist(), strict=True))).best(1, True)[0][1]


class EncoderTrainer:
    """Adam, at a rate that rises and then falls to nothing. Each step seeds its own dropout, so
    a training that was killed and resumed ends where an unbroken one does."""

    def __init__(self, network: EncoderNetwork, checkpoint: Path | None) -> None:
        self._network, self._checkpoint = network, checkpoint
        pieces = network.encoder.get_input_embeddings()
        pieces.sparse = True  # A step then touches a few hundred of its rows, and not all.
        layers = [w for w in network.encoder.parameters() if w is not pieces.weight]
        self._dense, rate = [*layers, *network.heads.parameters()], _encoder_rate(network)
        groups: list[dict[str, Any]] = [
            {"params": layers, "lr": rate},
            {"params": network.heads.parameters()},
        ]
        self._optimisers = (
            torch.optim.AdamW(groups, _HEADS_RATE, (0.9, 0.98), fused=True),
            torch.optim.SparseAdam([pieces.weight], rate, (0.9, 0.98)),
        )
        self._rates = [rate, _HEADS_RATE, rate]
        self._done, self._seconds = 0, 0.0
        if checkpoint and checkpoint.exists():
            saved = torch.load(checkpoint, network.encoder.device, weights_only=True)
            network.load_state_dict(saved["network"])
            for optimiser, state in zip(self._optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            self._done, self._seconds = saved["done"], saved["seconds"]

    def _save(self) -> None:
        if self._checkpoint:
            optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
            saved = {"network": self._network.state_dict(), "optimisers": optimisers}
            with write_whole(self._checkpoint) as file:
                torch.save(saved | {"done": self._done, "seconds": self._seconds}, file)

    def train(
        self,
        examples: Sequence[EncoderExample],
        held_out: Sequence[EncoderExample],
        labels: dict[str, list[str]],
        epochs: int,
        seed: int,
        progress: Progress,
    ) -> None:
        """Do the steps that the checkpoint has not done."""
        random = np.random.default_rng(seed)
        steps = [
            (epoch, step) for epoch in range(1, epochs + 1) for step in _steps(examples, random)
        ]
        if self._done:
            progress.say(f"going on from step {self._done:,} of {len(steps):,}")
        self._network.train()
        saved = time.monotonic()
        for epoch, step in steps[self._done :]:
            progress.step("Training the encoder", self._done, len(steps))
            start, share = time.monotonic(), (self._done + 0.5) / len(steps)
            torch.manual_seed((seed * len(steps) + self._done) % (1 << 63))
            self._step(step, min(share / _WARMING, (1 - share) / (1 - _WARMING)))
            self._done, self._seconds = self._done + 1, self._seconds + time.monotonic() - start
            left = f"about {self._seconds * (len(steps) / self._done - 1) / 60:.0f} min left"
            if self._done == len(steps) or steps[self._done][0] > epoch:
                f1 = held_out_f1(self._network, held_out, labels)
                progress.say(f"epoch {epoch} of {epochs}: held-out F1 {f1:.2f}, {left}")
            if time.monotonic() - saved > CHECKPOINT_SECONDS or self._done == len(steps):
                self._save()
                saved = time.monotonic()
                progress.say(f"step {self._done:,} of {len(steps):,}, {left}")

    def _step(self, examples: Sequence[EncoderExample], share: float) -> None:
        groups = [group for optimiser in self._optimisers for group in optimiser.param_groups]
        for group, rate in zip(groups, self._rates, strict=True):
            group["lr"] = share * rate
        (self._network.loss(examples) / PIECES_A_STEP).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._dense, 1.0, foreach=True)
        for optimiser in self._optimisers:
            optimiser.step()
            optimiser.zero_grad()
