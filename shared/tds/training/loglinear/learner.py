"""Fitting the list features, the generative factors and the sparse features together.

The penalty and the margin are picked by F1 on the last fold, with the weights fitted to the other
four. The weights are then fitted to all five.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tds.core.arrays import Floats, Keys, quantise
from tds.ranking.scoring.archive import Reader, Record, Writer
from tds.ranking.scoring.lists.features import ListFeatures
from tds.ranking.scoring.sparse.templates import TEMPLATES
from tds.ranking.scoring.sparse.weights import SparseFeatures, Weights

from ..generative.folds import FoldBatch
from ..progress import Progress
from ..stacking.dev_set import INVERSE_TEMPERATURES, DevSet, FeatureValues, joined, weighted
from .ablations import Ablation
from .adagrad import Hyperparameters, LogLinearWeights, fit
from .design import DesignMatrix, choose_features, design_matrix

LEAST_LISTS = 3
"""A feature must tell candidates apart in at least this many lists."""
GRID = tuple(Hyperparameters(penalty, margin) for penalty in (10, 30, 90) for margin in (0.5, 1.0))


@dataclass(frozen=True)
class LogLinearModel:
    """The sparse features, the weight of each feature, and a record of what was picked.

    `dev_weights` and `dev_features` are the weights, and the last fold's features, from before that
    fold was fitted too.
    """

    lists: ListFeatures
    sparse: SparseFeatures
    weights: dict[str, float]
    tuning_record: dict[str, float]
    dev_weights: dict[str, float]
    dev_features: FeatureValues

    def save(self, folder: Writer) -> Record:
        """For a checkpoint."""
        for name, values in self.dev_features.items():
            folder.put_bytes(f"held/{name}", values.astype("<f8").tobytes())
        saved = {"lists": self.lists.save(folder), "sparse": self.sparse.save(folder)}
        return saved | {n: vars(self)[n] for n in ("weights", "tuning_record", "dev_weights")}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        """The reverse of `save`."""
        lists = ListFeatures.load(record["lists"], folder)
        sparse, weights = SparseFeatures.load(record["sparse"], folder), record["weights"]
        features = {name: np.frombuffer(folder.data(f"held/{name}"), "<f8") for name in weights}
        return cls(lists, sparse, weights, record["tuning_record"], record["dev_weights"], features)


class LogLinearLearner:
    """Gathers the design matrices of the tuning lists, and fits weights to them."""

    def __init__(self, lists: ListFeatures, ablation: Ablation) -> None:
        self._lists, self._factors = lists, ablation.factors
        self._templates = [each for each in TEMPLATES if each.group in ablation.groups]
        self._dense = [*lists.OWN, *ablation.factors, *lists.consensus]
        self._matrices: list[DesignMatrix] = []

    def observe(self, fold_batch: FoldBatch) -> None:
        """Take in some lists."""
        batch = fold_batch.events
        dense = self._lists.score(batch, self._lists.features, None)
        for name, logs in fold_batch.model.score(batch, self._factors, None).items():
            dense[name] = logs - batch.packed.of_first_best(logs)
        columns = np.column_stack([dense[name] for name in self._dense])
        self._matrices.append(design_matrix(batch, columns, fold_batch.truth, self._templates))

    def fit(self, dev: DevSet, seed: int, progress: Progress) -> LogLinearModel:
        """`dev` has the lists that were observed last."""
        matrices, self._matrices = self._matrices, []
        keys = choose_features(matrices, LEAST_LISTS)
        count, cut, trials = sum(map(len, keys)), len(matrices) - len(dev.batches), []
        for done, settings in enumerate(GRID):
            progress.step("Trying settings on the held-out fold", done, len(GRID))
            fitted = fit(matrices[:cut], count, settings, seed)
            features = joined([self._features(matrix, fitted, keys) for matrix in matrices[cut:]])
            scores = dev.by_batch(weighted(features, self._weights(fitted)))
            f1 = max(dev.f1(scores, each) for each in INVERSE_TEMPERATURES)
            trials.append((f1, settings, self._weights(fitted), features))
        _, settings, dev_weights, features = max(trials, key=lambda trial: trial[0])
        progress.step("Fitting the weights to all folds", 0, None)
        fitted = fit(matrices, count, settings, seed)
        bounds = np.cumsum([*map(len, keys)], dtype=int)
        values = np.split(quantise(fitted.sparse).astype(np.float32), bounds)
        sparse = SparseFeatures(tuple(map(Weights, self._templates, keys, values)))
        tuning_record = {"features": count, "penalty": settings.penalty, "margin": settings.margin}
        return LogLinearModel(
            self._lists, sparse, self._weights(fitted), tuning_record, dev_weights, features
        )

    def _weights(self, fitted: LogLinearWeights) -> dict[str, float]:
        dense = dict(zip(self._dense, fitted.dense.tolist(), strict=True))
        return dense | {template.feature: 1.0 for template in self._templates}

    def _features(
        self, matrix: DesignMatrix, fitted: LogLinearWeights, keys: Sequence[Keys]
    ) -> FeatureValues:
        features: dict[str, Floats] = dict(zip(self._dense, matrix.dense.T, strict=True))
        template = np.searchsorted(np.cumsum([*map(len, keys)]), matrix.feature_numbers, "right")
        for name in dict.fromkeys(each.feature for each in self._templates):
            own = np.array([each.feature == name for each in self._templates]).take(template)
            weights = fitted.sparse[matrix.feature_numbers] * own
            features[name] = matrix.events @ (matrix.features @ weights)
        return features
