"""Counting a treebank's events, for the generative factors."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tds.core.arrays import Floats, Keys, sums
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.families import BatchEvents
from tds.ranking.events.view import word_keys
from tds.ranking.scoring.generative.factors import Distribution, Generative, step_keys
from tds.ranking.scoring.generative.steps import STEPS, Step

RARE_BELOW = 3
"""A word seen fewer times than this is replaced by its rare class."""


class _Tally:
    """Counts of one level's contexts with outcomes, merged whenever the backlog has doubled."""

    def __init__(self) -> None:
        self._parts: list[tuple[Keys, Keys, Floats]] = []
        self._merged = self._backlog = 0

    def add(self, contexts: Keys, outcomes: Keys, counts: Floats) -> None:
        self._parts.append((contexts + outcomes, contexts, counts))
        self._backlog += len(counts)
        if self._backlog > max(self._merged, 100_000):
            self.merged()

    def merged(self) -> tuple[Keys, Keys, Floats]:
        pairs, contexts, counts = (np.concatenate(c) for c in zip(*self._parts, strict=True))
        pairs, first, inverse = np.unique(pairs, return_index=True, return_inverse=True)
        self._parts = [(pairs, contexts[first], sums(inverse, counts, len(pairs)))]
        self._merged, self._backlog = len(pairs), 0
        return self._parts[0]


def train_generative(
    batches: Sequence[PackedForest], weights: Sequence[Floats], least: int = 1
) -> Generative:
    """Count a treebank's events. Each tree has a weight of 1, or 0 to leave it out. An event that
    is seen fewer than `least` times is pruned, and leaves its share to the next level."""
    words = [
        word_keys(packed.words)[weight[packed.word_sentence] > 0, 0]
        for packed, weight in zip(batches, weights, strict=True)
    ]
    keys, frequency = np.unique(np.concatenate(words), return_counts=True)
    untrained = Generative(keys[frequency >= RARE_BELOW], ())
    tallies = [[_Tally() for _ in step.contexts] for step in STEPS]
    for packed, weight in zip(batches, weights, strict=True):
        batch = BatchEvents(replace(packed), untrained.known)  # The copy takes the cached links.
        for step, levels in zip(STEPS, tallies, strict=True):
            events = batch[step.family]
            counts, chosen = events.counts(weight), events.select(step.condition)
            chosen = np.flatnonzero(counts) if chosen is None else chosen[counts[chosen] > 0]
            contexts, outcomes = step_keys(step, events, chosen)
            for tally, context in zip(levels, contexts, strict=True):
                tally.add(context, outcomes, counts[chosen])
    smoothed = (_smoothed(step, own, least) for step, own in zip(STEPS, tallies, strict=True))
    return Generative(untrained.vocabulary, tuple(smoothed))


def _smoothed(step: Step, tallies: list[_Tally], least: int) -> Distribution:
    keys, values = [], []
    for tally in tallies:
        pairs, contexts, counts = tally.merged()
        seen, inverse, variety = np.unique(contexts, return_inverse=True, return_counts=True)
        mass = sums(inverse, counts, len(seen)) + step.m * variety
        kept = counts >= least
        left_over = step.m * variety + sums(inverse, counts * ~kept, len(seen))
        used = np.unique(inverse[kept])
        keys += [seen[used], pairs[kept]]
        values += [(left_over / mass)[used], (counts / mass[inverse])[kept]]
    outcomes = len(np.unique(pairs - contexts))
    every = np.concatenate(keys)
    order = np.argsort(every, kind="stable")
    return Distribution(step, outcomes, every[order], np.concatenate(values)[order].astype("f4"))
