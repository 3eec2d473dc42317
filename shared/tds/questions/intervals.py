"""Intervals and tests for ratios of counts, by resampling documents, since the sentences of one are
not independent. Each function takes, for a group, a row of counts for each document."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tds.core.arrays import Floats

FEWEST_DOCUMENTS = 5
"""With fewer in a group, nothing is claimed."""
_RESAMPLES = 9999
_CELLS = 2_000_000
"""The most weights that are held at once."""


class Ratios(NamedTuple):
    """The columns of counts that stand above and below the line, for each measure."""

    above: list[int]
    below: list[int]

    def of(self, sums: Floats) -> Floats:
        """NaN where there is nothing below the line."""
        below = sums[..., self.below]
        found: Floats = sums[..., self.above] / np.where(below > 0, below, np.nan)
        return found


def _chunks(documents: int) -> Iterator[int]:
    """A very large group gets fewer resamples, which then differ little."""
    left = _RESAMPLES if documents <= 20_000 else 999
    while left:
        yield (size := min(left, max(1, _CELLS // documents)))
        left -= size


def resampled(counts: Floats, ratios: Ratios, seed: int) -> Floats:
    """The ratios in each bootstrap sample."""
    random, size = np.random.default_rng(seed), len(counts)
    draws = (random.multinomial(size, np.full(size, 1 / size), n) for n in _chunks(size))
    return np.concatenate([ratios.of(weights @ counts) for weights in draws])


def interval(samples: Floats) -> tuple[float, float]:
    """The middle 95% of one measure's."""
    known = samples[~np.isnan(samples)]
    low, high = np.percentile(known, [2.5, 97.5]).tolist() if len(known) else (np.nan, np.nan)
    return low, high


def _hedges_g(first: Floats, second: Floats) -> float:
    first, second = (each[~np.isnan(each)] for each in (first, second))
    if min(len(first), len(second)) < 2:
        return np.nan
    freedom = len(first) + len(second) - 2
    spread = np.sqrt((first.var() * len(first) + second.var() * len(second)) / freedom)
    return float((second.mean() - first.mean()) / (spread or np.nan) * (1 - 3 / (4 * freedom - 1)))


def _p_values(first: Floats, second: Floats, ratios: Ratios, observed: Floats) -> Floats:
    """Twice the smaller tail, as SciPy's `permutation_test` has it."""
    both, random = np.concatenate([first, second]), np.random.default_rng(0)
    labels, total = np.arange(len(both)) < len(first), both.sum(0)
    tails, tried = np.ones((2, len(observed))), np.ones(len(observed))
    for size in _chunks(len(both)):
        sums = random.permuted(np.tile(labels, (size, 1)), axis=1) @ both
        gaps = ratios.of(total - sums) - ratios.of(sums) - observed
        tails += (gaps <= 1e-12).sum(0), (gaps >= -1e-12).sum(0)
        tried += (~np.isnan(gaps)).sum(0)
    found: Floats = np.where(np.isnan(observed), np.nan, np.minimum(1, 2 * tails.min(0) / tried))
    return found


def differences(groups: list[Floats], samples: list[Floats], ratios: Ratios) -> Floats:
    """For each measure, between two groups whose bootstrap `samples` are at hand: the second's
    ratio less the first's, with its 95% interval; Hedges' g of the documents' own ratios; and the
    two-sided p of a permutation test."""
    first, second = groups
    observed, size = ratios.of(second.sum(0)) - ratios.of(first.sum(0)), min(map(len, samples))
    ends = list(map(interval, (samples[1][:size] - samples[0][:size]).T))
    effects = list(map(_hedges_g, ratios.of(first).T, ratios.of(second).T))
    return np.column_stack([observed, ends, effects, _p_values(first, second, ratios, observed)])
