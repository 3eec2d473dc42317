import math

import numpy as np
import pytest

from tds.evaluation.significance import compare_systems


def test_the_bootstrap_agrees_with_the_normal_approximation():
    random = np.random.default_rng(0)
    rows = np.full((900, 2, 16), 10)
    rows[:, :, 3::3] = random.integers(3, 8, (900, 2, 5))
    rows[:, 1, 5] = 30  # UAS goes by recall, so the test's size does not count.
    (_, own), (scores, gains) = compare_systems(rows, 0, 4000, 0)
    assert own == {}
    for metric, column in ("f1", 3), ("uas", 6):
        differences = 10 * (rows[:, 1, column] - rows[:, 0, column])
        mean, error, gain = differences.mean(), differences.std() / 30, gains[metric]
        assert (scores[metric], gain["gain"]) == pytest.approx(
            (10 * rows[:, 1, column].mean(), mean)
        )
        ends = mean - 1.96 * error, mean + 1.96 * error
        assert (gain["low"], gain["high"]) == pytest.approx(ends, abs=0.15 * error)
        assert gain["p"] == pytest.approx(math.erfc(abs(mean) / error / 2**0.5), abs=0.04)
