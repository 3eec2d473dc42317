"""The passes over the treebank, with checkpoints and a held-out score after each."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tds.formats.writing import write_whole

from ..checkpoints import unless_damaged
from ..progress import Progress
from ..settings import TrainingSettings
from . import adapters
from .examples import EncoderExample, in_steps
from .network import EncoderNetwork
from .validation import held_out_f1

CHECKPOINT_SECONDS = 120
_HEADS_RATE = 1.5e-3
_WARMING = 0.06
_SMALL = 25_000_000
"""Up to this many weights in its layers, an encoder is cheap and gains from more passes."""
_GOING_ON = 0.3
"""A parser that is trained further learns at this share of the rates."""

Step = list[EncoderExample]


def _layer_weights(network: EncoderNetwork) -> int:
    config = network.encoder.config
    return int(12 * config.num_hidden_layers * config.hidden_size**2)


def default_epochs(
    network: EncoderNetwork, examples: Sequence[EncoderExample], settings: TrainingSettings
) -> int:
    """A small treebank gets more, since a pass over it is only a few steps."""
    steps = sum(len(example.pieces.ids) for example in examples) / settings.batch_size
    if settings.base:
        return max(2, min(12, math.ceil(300 / steps)))
    return max(5 if _layer_weights(network) <= _SMALL else 4, min(30, math.ceil(1500 / steps)))


def _rates(network: EncoderNetwork, settings: TrainingSettings) -> tuple[float, float]:
    """The encoder's and the heads'. The first is 3e-4 for six layers of 384, and 6e-5 for twelve of
    768."""
    by_size = min(1e-3, 3e-4 * (10.6e6 / _layer_weights(network)) ** 0.77)
    share = _GOING_ON if settings.base else 1.0
    default = share * (adapters.RATE if settings.adapters else by_size)
    return settings.learning_rate or float(default), share * _HEADS_RATE


class EncoderTrainer:
    """Adam, at a rate that rises and then falls to nothing. Each step seeds its own dropout, so
    a training that was killed and resumed ends where an unbroken one does."""

    def __init__(
        self, network: EncoderNetwork, settings: TrainingSettings, checkpoint: Path | None
    ) -> None:
        self._network, self._settings, self._checkpoint = network, settings, checkpoint
        self._trained = {name: w for name, w in network.named_parameters() if w.requires_grad}
        pieces = network.encoder.get_input_embeddings()
        rate, heads_rate = _rates(network, settings)
        pieces.sparse = True  # A step then touches a few hundred of its rows, and not all.
        layers = [
            w for w in network.encoder.parameters() if w.requires_grad and w is not pieces.weight
        ]
        layers.append(network.cases.weight)
        self._dense = [*layers, *network.heads.parameters()]
        groups: list[dict[str, Any]] = [{"params": layers}, {"params": network.heads.parameters()}]
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, rate, (0.9, 0.98), fused=True)
        ]
        if pieces.weight.requires_grad:
            self._optimisers.append(torch.optim.SparseAdam([pieces.weight], rate, (0.9, 0.98)))
        self._rates = [rate, heads_rate, rate]
        needs_scaling = network.training_precision == torch.float16
        self._scaler = torch.GradScaler(network.encoder.device.type, enabled=needs_scaling)
        self._done, self._seconds = 0, 0.0
        self._best: dict[str, Any] = {"f1": -1.0}
        saved = None
        if checkpoint and checkpoint.exists():
            with unless_damaged(checkpoint):
                saved = torch.load(checkpoint, network.encoder.device, weights_only=True)
        if saved:
            network.load_state_dict(saved["weights"], strict=False)
            for each, state in zip(self._stateful(), saved["states"], strict=True):
                if state:  # A scaler that was not needed has none.
                    each.load_state_dict(state)
            self._done, self._seconds, self._best = saved["done"], saved["seconds"], saved["best"]

    def _stateful(self) -> list[Any]:
        return [*self._optimisers, self._scaler]

    def _save(self) -> None:
        if self._checkpoint:
            saved = {"weights": self._trained, "states": [e.state_dict() for e in self._stateful()]}
            counts = {"done": self._done, "seconds": self._seconds, "best": self._best}
            with write_whole(self._checkpoint) as file:
                torch.save(saved | counts, file)

    def _schedule(
        self, examples: Sequence[EncoderExample], epochs: int, silver_ratio: float
    ) -> list[tuple[int, Step | None]]:
        """Each step's epoch and its gold sentences, or None where silver ones are drawn."""
        random, owed = np.random.default_rng(self._settings.seed), 0.0
        steps: list[tuple[int, Step | None]] = []
        for epoch in range(1, epochs + 1):
            for step in in_steps(examples, self._settings.batch_size, random):
                silver, owed = divmod(owed + silver_ratio, 1)
                steps += [*[(epoch, None)] * int(silver), (epoch, step)]
        return steps

    def train(
        self,
        examples: Sequence[EncoderExample],
        silver: Iterator[Step] | None,
        held_out: Sequence[EncoderExample],
        labels: dict[str, list[str]],
        epochs: int,
        progress: Progress,
    ) -> None:
        """Do the steps that the checkpoint has not done, and end with the best epoch's weights."""
        steps = self._schedule(examples, epochs, self._settings.silver_ratio if silver else 0.0)
        drawn = sum(step is None for _, step in steps[: self._done])
        silver = islice(silver or (), drawn, None)
        if self._done:
            progress.say(f"going on from step {self._done:,} of {len(steps):,}")
        self._network.train()
        saved = time.monotonic()
        for epoch, step in steps[self._done :]:
            progress.step("Training the encoder", self._done, len(steps))
            start, share = time.monotonic(), (self._done + 0.5) / len(steps)
            torch.manual_seed((self._settings.seed * len(steps) + self._done) % (1 << 63))
            self._step(step or next(silver), min(share / _WARMING, (1 - share) / (1 - _WARMING)))
            self._done, self._seconds = self._done + 1, self._seconds + time.monotonic() - start
            left = f"about {self._seconds * (len(steps) / self._done - 1) / 60:.0f} min left"
            if self._done == len(steps) or steps[self._done][0] > epoch:
                f1, _ = held_out_f1(self._network, held_out, labels)
                progress.say(f"epoch {epoch} of {epochs}: held-out F1 {f1:.2f}, {left}")
                if f1 >= self._best["f1"]:
                    weights = {name: w.detach().clone() for name, w in self._trained.items()}
                    self._best = {"f1": f1, "epoch": epoch, "weights": weights}
            if time.monotonic() - saved > CHECKPOINT_SECONDS or self._done == len(steps):
                self._save()
                saved = time.monotonic()
                progress.say(f"step {self._done:,} of {len(steps):,}, {left}")
        self._network.load_state_dict(self._best["weights"], strict=False)
        progress.say(f"keeping epoch {self._best['epoch']}, whose held-out F1 is the best")
        f1, bonus = held_out_f1(self._network, held_out, labels)
        self._network.heads.favour_phrases(bonus)
        progress.say(f"adding {bonus:g} to each phrase's log-odds gives the best F1, {f1:.2f}")

    def _step(self, examples: Step, share: float) -> None:
        groups = [group for optimiser in self._optimisers for group in optimiser.param_groups]
        for group, rate in zip(groups, self._rates, strict=False):
            group["lr"] = share * rate
        loss: Any = self._scaler.scale(self._network.loss(examples) / self._settings.batch_size)
        loss.backward()
        self._scaler.unscale_(self._optimisers[0])
        torch.nn.utils.clip_grad_norm_(self._dense, 1.0, foreach=True)
        for optimiser in self._optimisers:
            self._scaler.step(optimiser)
            optimiser.zero_grad()
        self._scaler.update()
