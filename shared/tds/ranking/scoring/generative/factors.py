"""Scoring the steps of the generative story, with interpolated back-off."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tds.core.arrays import Floats, Ints, Keyed, Keys, KeyTable, quantise, scramble

from ...events.columns import Events
from ...events.families import BatchEvents
from ..archive import Reader, Record, Writer
from ..component import Component, Contributions
from .steps import Step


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
        logs[slice(None) if chosen is None else chosen] = quantise(np.log(found))
        return logs


def step_keys(step: Step, events: Events, chosen: Ints | None) -> tuple[list[Keys], Keys]:
    """The keys of a step's contexts, level by level, and of its outcomes."""
    contexts = [events.keys("context", columns, chosen) for columns in step.contexts]
    return contexts, scramble(events.keys("outcome", step.outcome, chosen))


@dataclass(frozen=True, eq=False)
class Generative(Component):
    """The five TDS factors and the PCFG. `vocabulary` has the keys of the frequent words."""

    kind: ClassVar[str] = "generative factors"
    against_first_best: ClassVar[bool] = True

    vocabulary: Keys
    distributions: tuple[Distribution, ...]

    @cached_property
    def known(self) -> KeyTable:
        """The vocabulary, for look-up."""
        return KeyTable(self.vocabulary, np.ones(len(self.vocabulary), bool))

    @property
    def features(self) -> Sequence[str]:
        return list(dict.fromkeys(each.step.factor for each in self.distributions))

    def reasons(self, batch: BatchEvents, features: Sequence[str]) -> Iterator[Contributions]:
        for distribution in self.look_ups(features):
            step = distribution.step
            form = f"{step.name}: ", step.outcome, " given ", step.contexts[0]
            logs = distribution.log_probabilities(batch[step.family])
            yield Contributions(step.factor, step.family, logs, form)

    def look_ups(self, features: Sequence[str]) -> Iterable[Distribution]:
        return [each for each in self.distributions if each.step.factor in features]

    def save(self, folder: Writer) -> Record:
        folder.put_keys("vocabulary", self.vocabulary)
        for number, distribution in enumerate(self.distributions):
            folder.put_table(f"steps/{number}", distribution)
        return {"steps": [d.step._asdict() | {"outcomes": d.outcomes} for d in self.distributions]}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        return cls(folder.keys("vocabulary"), load_distributions(record["steps"], folder))


def load_distributions(steps: list[Record], folder: Reader) -> tuple[Distribution, ...]:
    """The distributions that a header's steps describe."""
    own = (Step._make(row[name] for name in Step._fields) for row in steps)
    tables = (folder.table(f"steps/{number}") for number in range(len(steps)))
    rows = zip(own, steps, tables, strict=True)
    return tuple(Distribution(step, row["outcomes"], *table) for step, row, table in rows)
