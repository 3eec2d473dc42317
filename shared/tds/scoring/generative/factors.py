"""Counting and scoring the steps of the generative story, with interpolated back-off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...batch.arrays import Floats, Ints, Keyed, Keys, KeyTable, on_grid, scramble, sums
from ...batch.tables import Tables
from ...events.columns import Events
from ...events.families import BatchEvents
from ...events.view import word_keys
from .steps import STEPS, Step

RARE_BELOW = 3
"""A word seen fewer times than this is replaced by its rare class."""


@dataclass(frozen=True, eq=False)
class Distribution(Keyed):
    """One step's numbers. `keys` are sorted. A context's value is the weight that it leaves to
    the next level; a context and outcome's is that level's share of the probability."""

    step: Step
    outcomes: int
    keys: Keys
    values: NDArray[np.float32]

    def probabilities(self, contexts: Sequence[Keys], outcomes: Keys) -> Floats:
        """P(outcome | context), given the key of the context at each level."""
        result = np.full(len(outcomes), 1 / (self.outcomes + 1))
        for context in reversed(contexts):
            seen, left_over = self.table().find(context)
            result[seen] *= left_over
            together, share = self.table().find(context[seen] + outcomes[seen])
            result[seen[together]] += share
        return result

    def log_probabilities(self, events: Events) -> Floats:
        """For each event, this step's log-probability, or 0 where the step does not apply."""
        chosen = events.select(self.step.condition)
        logs = np.zeros(events.size)
        found = self.probabilities(*step_keys(self.step, events, chosen))
        logs[slice(None) if chosen is None else chosen] = on_grid(np.log(found))
        return logs


def step_keys(step: Step, events: Events, chosen: Ints | None) -> tuple[list[Keys], Keys]:
    """The keys of a step's contexts, level by level, and of its outcomes."""
    contexts = [events.keys("context", columns, chosen) for columns in step.contexts]
    return contexts, scramble(events.keys("outcome", step.outcome, chosen))


@dataclass(frozen=True, eq=False)
class Generative:
    """The five TDS factors and the PCFG. `vocabulary` has the keys of the frequent words."""

    vocabulary: Keys
    distributions: tuple[Distribution, ...]

    @cached_property
    def known(self) -> KeyTable:
        """The vocabulary, for look-up."""
        return KeyTable(self.vocabulary, np.ones(len(self.vocabulary), bool))

    def factors(self, batch: BatchEvents, names: Iterable[str]) -> dict[str, Floats]:
        """Each named factor's log-probability for each candidate."""
        return {name: self._factor(batch, name) for name in names}

    def _factor(self, batch: BatchEvents, factor: str) -> Floats:
        by_family: dict[str, Floats] = {}
        for distribution in self.distributions:
            if distribution.step.factor == factor:
                family = distribution.step.family
                logs = distribution.log_probabilities(batch[family])
                by_family[family] = by_family.get(family, 0) + logs
        totals = (batch[family].totals(logs) for family, logs in by_family.items())
        return sum(totals, np.zeros(batch.tables.candidates))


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


def train_generative(batches: Sequence[Tables], weights: Sequence[Floats]) -> Generative:
    """Count a treebank's events. Each tree has a weight of 1, or 0 to leave it out."""
    words = [
        word_keys(tables.words)[weight[tables.word_sentence] > 0, 0]
        for tables, weight in zip(batches, weights, strict=True)
    ]
    keys, frequency = np.unique(np.concatenate(words), return_counts=True)
    untrained = Generative(keys[frequency >= RARE_BELOW], ())
    tallies = [[_Tally() for _ in step.contexts] for step in STEPS]
    for tables, weight in zip(batches, weights, strict=True):
        batch = BatchEvents(replace(tables), untrained.known)  # The copy takes the cached links.
        for step, levels in zip(STEPS, tallies, strict=True):
            events = batch[step.family]
            counts, chosen = events.counts(weight), events.select(step.condition)
            chosen = np.flatnonzero(counts) if chosen is None else chosen[counts[chosen] > 0]
            contexts, outcomes = step_keys(step, events, chosen)
            for tally, context in zip(levels, contexts, strict=True):
                tally.add(context, outcomes, counts[chosen])
    return Generative(untrained.vocabulary, tuple(map(_smoothed, STEPS, tallies)))


def _smoothed(step: Step, tallies: list[_Tally]) -> Distribution:
    keys, values = [], []
    for tally in tallies:
        pairs, contexts, counts = tally.merged()
        seen, inverse, variety = np.unique(contexts, return_inverse=True, return_counts=True)
        mass = sums(inverse, counts, len(seen)) + step.m * variety
        keys += [seen, pairs]
        values += [step.m * variety / mass, counts / mass[inverse]]
    outcomes = len(np.unique(pairs - contexts))
    every = np.concatenate(keys)
    order = np.argsort(every, kind="stable")
    return Distribution(step, outcomes, every[order], np.concatenate(values)[order].astype("f4"))
