"""The paired bootstrap: how far a system's gain over a baseline depends on the sentences drawn."""

import numpy as np

from tds.core.arrays import Floats, Ints
from tds.core.errors import require_at_least

from .metrics import METRICS, Counts

_DRAWN_AT_ONCE = 4_000_000


def check_bootstrap(samples: int, seed: int) -> None:
    """Before the sentences are scored, which may take long."""
    require_at_least(100, samples=samples)
    require_at_least(0, seed=seed)


def _scores(sums: Floats) -> Floats:
    """The five metrics from summed `Counts` rows, which lie along the last axis."""
    gold, test, matched = sums[..., 1::3], sums[..., 2::3], sums[..., 3::3]
    by_recall = np.array([name in ("uas", "bas") for name in METRICS])
    size = np.where(by_recall, 2 * gold, gold + test)
    scores: Floats = np.divide(200 * matched, size, out=np.zeros_like(size), where=size > 0)
    return scores


def _paired_bootstrap(rows: Ints, baseline: int, samples: int, seed: int) -> Floats:
    """By system and metric: the ends of a 95% percentile interval for the gain, and its p-value.

    Every system is scored on the same resamples of the sentences. The p-value is the share of
    resampled differences that lie at least as far from the observed one as that lies from zero,
    with one added above and below the line.
    """
    random, sentences = np.random.default_rng(seed), len(rows)
    flat = rows.reshape(sentences, -1).astype(np.float64)
    step, drawn = max(1, _DRAWN_AT_ONCE // sentences), []
    for start in range(0, samples, step):
        picks = random.integers(sentences, size=(min(step, samples - start), sentences))
        times = np.array([np.bincount(row, minlength=sentences) for row in picks], np.float64)
        drawn.append(_scores((times @ flat).reshape(len(times), *rows.shape[1:])))
    scores, observed = np.concatenate(drawn), _scores(flat.sum(axis=0).reshape(rows.shape[1:]))
    gains, seen = scores - scores[:, [baseline]], observed - observed[baseline]
    low, high = np.percentile(gains, [2.5, 97.5], axis=0)
    p = ((np.abs(gains - seen) >= np.abs(seen)).sum(axis=0) + 1) / (samples + 1)
    return np.stack([low, high, p], -1)


def compare_systems(
    rows: Ints, baseline: int, samples: int, seed: int
) -> list[tuple[dict[str, float | None], dict[str, dict[str, float]]]]:
    """For each system, its scores, and by metric its gain over the baseline with its interval.
    `rows` is sentences by systems by `Counts` row."""
    totals = [Counts.from_row(row) for row in rows.sum(axis=0).tolist()]
    compared = []
    for system, figures in enumerate(_paired_bootstrap(rows, baseline, samples, seed).tolist()):
        gains = {}
        for metric, (low, high, p) in zip(METRICS, figures, strict=True):
            ours, theirs = totals[system].score(metric), totals[baseline].score(metric)
            if system != baseline and ours is not None and theirs is not None:
                gains[metric] = {"gain": ours - theirs, "low": low, "high": high, "p": p}
        compared.append((totals[system].scores(), gains))
    return compared
