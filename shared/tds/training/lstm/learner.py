"""Fitting the LSTM to the tuning lists."""

from dataclasses import replace
from functools import partial

import numpy as np

from tds.core.arrays import KeyTable
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.families import BatchEvents
from tds.ranking.scoring.lstm.network import PART_FAMILIES, LstmNetwork

from ..generative.folds import FoldBatch
from ..progress import Progress
from ..stacking.dev_set import DevSet, FeatureValues, joined
from .trainer import LstmExamples, LstmTrainer

_HELD_OUT_RATES = np.linspace(1, 0.15, 11)
_FINAL_RATES = np.linspace(0.35, 0, 4)
"""The learning rate between passes, as a share of the full rate."""


class LstmLearner:
    """Gathers the parts of the tuning lists, and trains the network on them."""

    def __init__(self, vocabulary: KeyTable) -> None:
        self._vocabulary = vocabulary
        self._examples: list[LstmExamples] = []

    def observe(self, fold_batch: FoldBatch) -> None:
        """Take in some lists."""
        gold = BatchEvents(PackedForest.from_trees(fold_batch.gold), fold_batch.model.known)
        self._examples.append(LstmExamples.of(fold_batch.events, gold))

    def fit(self, dev: DevSet, seed: int, progress: Progress) -> tuple[LstmNetwork, FeatureValues]:
        """The network, and its features of the dev set from before it learnt those lists too."""
        trainer, sizes = LstmTrainer(self._examples, seed), [len(e.lengths) for e in self._examples]
        self._examples.clear()
        report = partial(progress.step, "Training the network")
        trainer.learn(sum(sizes[: -len(dev.batches)]), _HELD_OUT_RATES, report)
        network = trainer.network()
        features = [
            network.score(BatchEvents(replace(each.packed), self._vocabulary), PART_FAMILIES, None)
            for each in dev.batches
        ]
        report = partial(progress.step, "Training the network on all folds")
        trainer.learn(sum(sizes), _FINAL_RATES, report)
        return trainer.network(), joined(features)
