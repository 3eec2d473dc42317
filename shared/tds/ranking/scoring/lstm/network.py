"""The network: word embeddings, two LSTM layers, and one hidden layer for each family of parts.

A part's score is the log-odds that the gold has it too. The sentence is read once, however
many candidates it has, and each distinct part is scored once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from tds.core.arrays import Floats, Ints, Keys, KeyTable, quantise

from ...events.columns import Events, constant
from ...events.families import BatchEvents
from ...events.view import BatchAttributes, signed_bucket
from ..archive import Reader, Record, Writer
from ..component import Component, Contributions
from .layer import Array, Pass, Schedule, rounded

PART_FAMILIES = ("bracket claims", "link claims", "tag claims")
FORMS = ("word", "rare", "shape", "suffix", "tag")
"""What is embedded of each word. Its tag is the one that it has in the first-best."""
LAYERS = 2
_WORDS_AT_ONCE = 4000
_PARTS_AT_ONCE = 1000

Parameters = Mapping[str, Array]


def form_keys(view: BatchAttributes, forms: Sequence[str] = FORMS) -> Keys:
    """For each word, a key for each of its forms."""
    return np.column_stack([view.words[form][:-1] * constant(form) for form in forms])


def part_columns(events: Events, family: str) -> tuple[Ints, Ints, Keys]:
    """The two words of each part, and a key for its label."""
    left, right = (events.column(name).view(np.int64) for name in ("left", "right"))
    return left, right, events.keys(family, "claim")


def numbered(table: KeyTable, keys: Keys) -> Ints:
    """Each key's row, or row 0 for one that training never saw."""
    rows = np.zeros(keys.size, np.int64)
    hits, found = table.find(keys.ravel())
    rows[hits] = found
    return rows.reshape(keys.shape)


def numbering(keys: Keys) -> KeyTable:
    """Rows from 1 up for some sorted keys."""
    return KeyTable(keys, np.arange(1, len(keys) + 1))


def layer_weights(parameters: Parameters, layer: int) -> tuple[Array, Array, Array]:
    """One LSTM layer's weights."""
    inward, recurrent, bias = (parameters[f"{n} {layer}"] for n in ("inward", "recurrent", "bias"))
    return inward, recurrent, bias


@dataclass(frozen=True, eq=False)
class LstmNetwork(Component):
    """A trained network, with the sorted keys of the forms and part labels that it has rows for."""

    kind: ClassVar[str] = "lstm"
    against_first_best: ClassVar[bool] = True

    forms: Keys
    parts: Keys
    parameters: Parameters
    form_names: Sequence[str] = FORMS
    layers: int = LAYERS

    @cached_property
    def _rows(self) -> tuple[KeyTable, KeyTable]:
        return numbering(self.forms), numbering(self.parts)

    @property
    def features(self) -> Sequence[str]:
        return PART_FAMILIES

    def reasons(self, batch: BatchEvents, features: Sequence[str]) -> Iterator[Contributions]:
        forms = numbered(self._rows[0], form_keys(batch.view, self.form_names))
        states = self._read(forms, batch.packed.first_word)
        for family in features:
            form = f"the network on {family}: ", "claim from.word to.word"
            yield Contributions(family, family, self._scores(states, batch[family], family), form)

    def save(self, folder: Writer) -> Record:
        folder.put_keys("forms", self.forms)
        folder.put_keys("claims", self.parts)
        for name, weights in self.parameters.items():
            folder.put_values(name, weights)
        shapes = {name: weights.shape for name, weights in self.parameters.items()}
        return {"shapes": shapes, "forms": self.form_names, "layers": self.layers}

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        parameters = {name: folder.values(name, shape) for name, shape in record["shapes"].items()}
        keys = folder.keys("forms"), folder.keys("claims")
        return cls(*keys, parameters, record["forms"], record["layers"])

    def _read(self, forms: Ints, bounds: Ints) -> Array:
        outputs, first = [], 0
        while first < len(bounds) - 1:
            last = int(np.searchsorted(bounds, bounds[first] + _WORDS_AT_ONCE))
            some = bounds[first : last + 1]
            schedule = Schedule.of(np.diff(some))
            states = rounded(np.tanh(self.parameters["forms"][forms[some[0] : some[-1]].T].sum(0)))
            for layer in range(self.layers):
                states = Pass(states, schedule, layer_weights(self.parameters, layer), True).output
            outputs.append(states)
            first = last
        return np.concatenate(outputs)

    def _scores(self, states: Array, events: Events, family: str) -> Floats:
        weights = self.parameters
        left, right, keys = part_columns(events, family)
        label, apart = numbered(self._rows[1], keys), signed_bucket(right - left)
        as_left, as_right = states @ weights[f"ends of {family}"]
        scores = weights["claim bias"][label, 0].astype(np.float64)
        for start in range(0, len(label), _PARTS_AT_ONCE):
            some = slice(start, start + _PARTS_AT_ONCE)
            hidden = as_left[left[some]] + as_right[right[some]]
            hidden += weights[f"distances of {family}"][apart[some]]
            np.maximum(hidden, 0, out=hidden)
            hidden *= weights["claims"][label[some]]
            scores[some] += np.rint(hidden * 4096).sum(axis=1) / 4096
        return quantise(scores)
