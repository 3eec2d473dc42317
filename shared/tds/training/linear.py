"""Fitting the list features, the generative factors and the sparse features together.

The penalty and the margin are picked by F1 on the last fold, with the weights fitted to the other
four. The weights are then fitted to all five.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..batch.arrays import Floats, Keys, on_grid
from ..events.families import BatchEvents
from ..scoring.archive import Reader, Record, Writer
from ..scoring.lists.features import ListFeatures
from ..scoring.sparse.templates import TEMPLATES
from ..scoring.sparse.weights import SparseFeatures, Weights
from .ablations import Ablation
from .design import DesignMatrix, choose_features, design_matrix
from .fitting import Fitted, Settings, fit
from .folds import FoldBatch
from .held_lists import SHARPNESS, HeldLists, Parts, weighted
from .progress import Progress

LEAST_LISTS = 3
"""A feature must tell candidates apart in at least this many lists."""
GRID = tuple(Settings(penalty, margin) for penalty in (10, 30, 90) for margin in (0.5, 1.0))


@dataclass(frozen=True)
class Linear:
    """The sparse features, the weight of each part, and a record of what was picked.

    `held_weights` and `held_parts` are the weights, and the last fold's parts, from before that
    fold was fitted too.
    """

    lists: ListFeatures
    sparse: SparseFeatures
    weights: dict[str, float]
    picked: dict[str, float]
    held_weights: dict[str, float]
    held_parts: list[Parts]

    def last_fold(self) -> Parts:
        """`held_parts` in one batch."""
        return {
            name: np.concatenate([each[name] for each in self.held_parts]) for name in self.weights
        }

    def save(self, folder: Writer) -> Record:
        """For a checkpoint."""
        for name, values in self.last_fold().items():
            folder.put_bytes(f"held/{name}", values.astype("<f8").tobytes())
        saved = {"lists": self.lists.save(folder), "sparse": self.sparse.save(folder)}
        return saved | {name: vars(self)[name] for name in ("weights", "picked", "held_weights")}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        """The reverse of `save`."""
        lists = ListFeatures.load(record["lists"], folder)
        sparse, weights = SparseFeatures.load(record["sparse"], folder), record["weights"]
        parts = {name: np.frombuffer(folder.data(f"held/{name}"), "<f8") for name in weights}
        return cls(lists, sparse, weights, record["picked"], record["held_weights"], [parts])


class LinearLearner:
    """Gathers the design matrices of the tuning lists, and fits weights to them."""

    def __init__(self, lists: ListFeatures, ablation: Ablation) -> None:
        self._lists, self._factors = lists, ablation.factors
        self._templates = [each for each in TEMPLATES if each.group in ablation.groups]
        self._dense = [*lists.OWN, *ablation.factors, *lists.consensus]
        self._matrices: list[DesignMatrix] = []

    def observe(self, part: FoldBatch, batch: BatchEvents) -> None:
        """Take in some lists."""
        dense = self._lists.score(batch, self._lists.parts, None)
        for name, logs in part.model.score(batch, self._factors, None).items():
            dense[name] = logs - batch.tables.of_first_best(logs)
        columns = np.column_stack([dense[name] for name in self._dense])
        self._matrices.append(design_matrix(batch, columns, part.truth, self._templates))

    def fit(self, held: HeldLists, seed: int, progress: Progress) -> Linear:
        """`held` has the lists that were observed last."""
        matrices, self._matrices = self._matrices, []
        keys = choose_features(matrices, LEAST_LISTS)
        count, cut, trials = sum(map(len, keys)), len(matrices) - len(held.batches), []
        for done, settings in enumerate(GRID):
            progress.step("Trying settings on the held-out fold", done, len(GRID))
            fitted = fit(matrices[:cut], count, settings, seed)
            parts = [self._parts(matrix, fitted, keys) for matrix in matrices[cut:]]
            scores = weighted(parts, self._weights(fitted))
            f1 = max(held.f1(scores, sharpness) for sharpness in SHARPNESS)
            trials.append((f1, settings, self._weights(fitted), parts))
        _, settings, held_weights, parts = max(trials, key=lambda trial: trial[0])
        progress.step("Fitting the weights to all folds", 0, None)
        fitted = fit(matrices, count, settings, seed)
        bounds = np.cumsum([*map(len, keys)], dtype=int)
        values = np.split(on_grid(fitted.sparse).astype(np.float32), bounds)
        sparse = SparseFeatures(tuple(map(Weights, self._templates, keys, values)))
        picked = {"features": count, "penalty": settings.penalty, "margin": settings.margin}
        return Linear(self._lists, sparse, self._weights(fitted), picked, held_weights, parts)

    def _weights(self, fitted: Fitted) -> dict[str, float]:
        dense = dict(zip(self._dense, fitted.dense.tolist(), strict=True))
        return dense | {template.part: 1.0 for template in self._templates}

    def _parts(self, matrix: DesignMatrix, fitted: Fitted, keys: Sequence[Keys]) -> Parts:
        parts: dict[str, Floats] = dict(zip(self._dense, matrix.dense.T, strict=True))
        template = np.searchsorted(np.cumsum([*map(len, keys)]), matrix.feature_numbers, "right")
        for name in dict.fromkeys(each.part for each in self._templates):
            own = np.array([each.part == name for each in self._templates]).take(template)
            weights = fitted.sparse[matrix.feature_numbers] * own
            parts[name] = matrix.events @ (matrix.features @ weights)
        return parts
