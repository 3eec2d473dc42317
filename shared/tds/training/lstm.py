"""Fitting the LSTM to the tuning lists."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..batch.arrays import KeyTable
from ..batch.tables import Tables
from ..events.families import BatchEvents
from ..scoring.lstm.network import CLAIMS, Network
from .folds import FoldBatch
from .held_lists import HeldLists, Parts
from .lstm_trainer import Examples, Trainer
from .progress import Progress

_HELD_OUT_RATES = np.linspace(1, 0.15, 11)
_FINAL_RATES = np.linspace(0.35, 0, 4)
"""The learning rate between passes, as a share of the full rate."""


class LstmLearner:
    """Gathers the claims of the tuning lists, and trains the network on them."""

    def __init__(self, vocabulary: KeyTable) -> None:
        self._vocabulary = vocabulary
        self._examples: list[Examples] = []

    def observe(self, part: FoldBatch, batch: BatchEvents) -> None:
        """Take in some lists."""
        gold = BatchEvents(Tables.from_trees(part.gold), part.model.known)
        self._examples.append(Examples.of(batch, gold))

    def fit(self, held: HeldLists, seed: int, progress: Progress) -> tuple[Network, list[Parts]]:
        """The network, and how it judged the held-out candidates before it learned them too."""
        trainer, sizes = Trainer(self._examples, seed), [len(e.lengths) for e in self._examples]
        self._examples.clear()
        report = partial(progress.step, "Training the network")
        trainer.learn(sum(sizes[: -len(held.batches)]), _HELD_OUT_RATES, report)
        network = trainer.network()
        parts = [
            network.score(BatchEvents(replace(each.tables), self._vocabulary), CLAIMS, None)
            for each in held.batches
        ]
        report = partial(progress.step, "Training the network on all folds")
        trainer.learn(sum(sizes), _FINAL_RATES, report)
        return trainer.network(), parts
