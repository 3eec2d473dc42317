"""Fitting log-linear weights to lessons, by AdaGrad on a cost-sensitive likelihood.

The target for a list is a distribution that favours the candidates with fewest bracket errors.
While fitting, a candidate's score is raised by its errors, so the weights must keep a wider
margin from worse candidates.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..batch.arrays import Floats
from ..events.items import posterior
from .design import Lesson


class Settings(NamedTuple):
    """`penalty` is the L2 coefficient against the loss summed over all lists."""

    penalty: float
    margin: float = 0.5
    focus: float = 2.0
    rate: float = 0.02
    epochs: int = 10


class Fitted(NamedTuple):
    """Weights for the columns of `Lesson.dense`, and for the sparse features."""

    dense: Floats
    sparse: Floats

    def scores(self, lesson: Lesson) -> Floats:
        """The score of each of a lesson's candidates."""
        events = lesson.features @ self.sparse[lesson.feature_numbers].astype(np.float32)
        scores: Floats = lesson.events @ events + (lesson.dense * self.dense).sum(axis=1)
        return scores


def fit(lessons: Sequence[Lesson], features: int, settings: Settings, seed: int) -> Fitted:
    """The average of the weights at the end of each pass but the first."""
    random = np.random.default_rng(seed)
    weights = Fitted(np.zeros(lessons[0].dense.shape[1]), np.zeros(features))
    squares = Fitted(*(np.full(len(part), 0.1) for part in weights))
    average = Fitted(*(np.zeros(len(part)) for part in weights))
    appearances = np.zeros(features)
    for lesson in lessons:
        appearances[lesson.feature_numbers] += 1
    # Small tuning sets get more passes, since a pass over them is only a few steps.
    epochs = max(settings.epochs, -(-200 // len(lessons)))
    for epoch in range(epochs):
        for index in random.permutation(len(lessons)):
            lesson = lessons[index]
            slope, used = _slope(lesson, weights.scores(lesson), settings), lesson.feature_numbers
            gradient = (lesson.dense * slope[:, None]).sum(axis=0)
            squares.dense[:] += gradient**2
            weights.dense[:] -= settings.rate * gradient / np.sqrt(squares.dense)
            gradient = lesson.features.T @ (lesson.events.T @ slope.astype(np.float32))
            squares.sparse[used] = square = squares.sparse[used] + gradient**2
            step = settings.rate / np.sqrt(square)
            shrink = 1 + step * settings.penalty / appearances[used]
            weights.sparse[used] = (weights.sparse[used] - step * gradient) / shrink
        if epoch:
            for total, part in zip(average, weights, strict=True):
                total += part / (epochs - 1)
    return average


def _slope(lesson: Lesson, scores: Floats, settings: Settings) -> Floats:
    """The loss's derivative by each candidate's score."""
    errors = (lesson.size - 2 * lesson.matched).astype(float)
    target = posterior(lesson.tables, -settings.focus * errors)
    return posterior(lesson.tables, scores + settings.margin * errors) - target
