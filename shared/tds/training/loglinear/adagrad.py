"""Fitting log-linear weights to design matrices, by AdaGrad on a cost-sensitive likelihood.

The target for a list is a distribution that favours the candidates with fewest bracket errors.
While fitting, a candidate's score is raised by its errors, so the weights must keep a wider
margin from worse candidates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tds.core.arrays import Floats
from tds.ranking.events.items import posterior

from .design import DesignMatrix


class Hyperparameters(NamedTuple):
    """`penalty` is the L2 coefficient against the loss summed over all lists. Each bracket error
    raises a candidate's score by `margin` while fitting, and lowers its log-probability in the
    target by `target_sharpness`."""

    penalty: float
    margin: float = 0.5
    target_sharpness: float = 2.0
    rate: float = 0.02
    epochs: int = 10


class LogLinearWeights(NamedTuple):
    """Weights for the columns of `DesignMatrix.dense`, and for the sparse features."""

    dense: Floats
    sparse: Floats

    def scores(self, matrix: DesignMatrix) -> Floats:
        """The score of each of a batch's candidates."""
        events = matrix.features @ self.sparse[matrix.feature_numbers].astype(np.float32)
        scores: Floats = matrix.events @ events + (matrix.dense * self.dense).sum(axis=1)
        return scores


def fit(
    matrices: Sequence[DesignMatrix], features: int, settings: Hyperparameters, seed: int
) -> LogLinearWeights:
    """The average of the weights at the end of each pass but the first."""
    random = np.random.default_rng(seed)
    weights = LogLinearWeights(np.zeros(matrices[0].dense.shape[1]), np.zeros(features))
    squares = LogLinearWeights(*(np.full(len(part), 0.1) for part in weights))
    average = LogLinearWeights(*(np.zeros(len(part)) for part in weights))
    appearances = np.zeros(features)
    for matrix in matrices:
        appearances[matrix.feature_numbers] += 1
    # Small tuning sets get more passes, since a pass over them is only a few steps.
    epochs = max(settings.epochs, -(-200 // len(matrices)))
    for epoch in range(epochs):
        for index in random.permutation(len(matrices)):
            matrix = matrices[index]
            by_score = _gradient(matrix, weights.scores(matrix), settings)
            used = matrix.feature_numbers
            gradient = (matrix.dense * by_score[:, None]).sum(axis=0)
            squares.dense[:] += gradient**2
            weights.dense[:] -= settings.rate * gradient / np.sqrt(squares.dense)
            gradient = matrix.features.T @ (matrix.events.T @ by_score.astype(np.float32))
            squares.sparse[used] = square = squares.sparse[used] + gradient**2
            step = settings.rate / np.sqrt(square)
            shrink = 1 + step * settings.penalty / appearances[used]
            weights.sparse[used] = (weights.sparse[used] - step * gradient) / shrink
        if epoch:
            for total, part in zip(average, weights, strict=True):
                total += part / (epochs - 1)
    return average


def _gradient(matrix: DesignMatrix, scores: Floats, settings: Hyperparameters) -> Floats:
    """The loss's derivative by each candidate's score."""
    errors = (matrix.size - 2 * matrix.matched).astype(float)
    target = posterior(matrix.packed, -settings.target_sharpness * errors)
    return posterior(matrix.packed, scores + settings.margin * errors) - target
