"""Training the network to tell the parts that the gold has from the others in each list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import expit

from tds.core.arrays import Floats, Ints, Keys, Mask, hash_columns, offsets, ranges
from tds.ranking.events.families import BatchEvents
from tds.ranking.events.view import SIGNED_BUCKETS, signed_bucket
from tds.ranking.scoring.lstm.layer import STATE_GRID, Array, Pass, Schedule
from tds.ranking.scoring.lstm.network import (
    FORMS,
    LAYERS,
    PART_FAMILIES,
    LstmNetwork,
    form_keys,
    layer_weights,
    numbered,
    numbering,
    part_columns,
)

EMBEDDING, STATE, HIDDEN = 96, 96, 96
_SENTENCES_A_STEP = 24
_RATE = 0.004
_DROPOUT = 0.2
_WORD_DROPOUT = 0.1
_LEAST_FORM_COUNT = 2


@dataclass(frozen=True)
class LabelledParts:
    """One family's parts, sorted by sentence, with their words counted from its start."""

    counts: Ints
    left: Ints
    right: Ints
    keys: Keys
    is_gold: Mask


@dataclass(frozen=True)
class LstmExamples:
    """What the network learns from some lists."""

    lengths: Ints
    forms: Keys
    parts: dict[str, LabelledParts]

    @classmethod
    def of(cls, batch: BatchEvents, gold: BatchEvents) -> "LstmExamples":
        """`gold` has the same sentences, each with its gold tree as its only candidate."""
        packed, parts = batch.packed, {}
        for family in PART_FAMILIES:
            left, right, keys = part_columns(batch[family], family)
            true = np.isin(
                hash_columns(left, right, keys), hash_columns(*part_columns(gold[family], family))
            )
            order = np.argsort(left, kind="stable")
            sentence = packed.word_sentence[left[order]]
            start = packed.first_word[sentence]
            counts = np.bincount(sentence, minlength=len(packed.sentence_words))
            ends = left[order] - start, right[order] - start
            parts[family] = LabelledParts(counts, *ends, keys[order], true[order])
        return cls(packed.sentence_words, form_keys(batch.view), parts)


class LstmTrainer:
    """Adam over steps of a few sentences of like length, at a rate that falls to nothing."""

    def __init__(self, examples: Sequence[LstmExamples], seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._lengths = np.concatenate([example.lengths for example in examples])
        forms = np.concatenate([example.forms for example in examples])
        keys, counts = np.unique(forms, return_counts=True)
        self._form_keys = keys[counts >= _LEAST_FORM_COUNT]
        self._forms = numbered(numbering(self._form_keys), forms)
        self._first_word = offsets(self._lengths)
        self._parts = {
            family: LabelledParts(
                *map(
                    np.concatenate,
                    zip(*(vars(e.parts[family]).values() for e in examples), strict=True),
                )
            )
            for family in PART_FAMILIES
        }
        self._part_keys = np.unique(np.concatenate([c.keys for c in self._parts.values()]))
        table = numbering(self._part_keys)
        self._rows = {
            f: (offsets(c.counts), numbered(table, c.keys)) for f, c in self._parts.items()
        }
        self._weights = self._initial_weights()
        self._moments = {
            name: np.zeros((2, *w.shape), np.float32) for name, w in self._weights.items()
        }
        self._steps = 0

    def _initial_weights(self) -> dict[str, Array]:
        def normal(scale: float, *shape: int) -> Array:
            return self._random.standard_normal(shape, np.float32) * np.float32(scale)

        weights = {
            "forms": normal(0.1, len(self._form_keys) + 1, EMBEDDING),
            "claims": normal(0.05, len(self._part_keys) + 1, HIDDEN),
            "claim bias": normal(0, len(self._part_keys) + 1, 1),
        }
        for layer, inputs in enumerate([EMBEDDING] + [2 * STATE] * (LAYERS - 1)):
            weights[f"inward {layer}"] = normal(inputs**-0.5, 2, inputs, 4 * STATE)
            weights[f"recurrent {layer}"] = normal(0.5 * STATE**-0.5, 2, STATE, 4 * STATE)
            weights[f"bias {layer}"] = normal(0, 2, 1, 4 * STATE)
            weights[f"bias {layer}"][..., STATE : 2 * STATE] = 0.5
        for family in PART_FAMILIES:
            weights[f"ends of {family}"] = normal(STATE**-0.5, 2, 2 * STATE, HIDDEN)
            weights[f"distances of {family}"] = normal(0.05, SIGNED_BUCKETS, HIDDEN)
        return weights

    def network(self) -> LstmNetwork:
        """The network as it stands, with its weights on the finest grids that keep it exact."""
        weights = {}
        for name, values in self._weights.items():
            reach = float(np.abs(values).sum(axis=-2).max()) if values.ndim == 3 else 1.0
            grid = 2.0 ** np.floor(np.log2((1 << 23) / STATE_GRID / max(reach, 1.0)))
            weights[name] = (np.rint(values * grid) / grid).astype(np.float32)
        return LstmNetwork(self._form_keys, self._part_keys, weights)

    def learn(self, sentences: int, rates: Floats, report: Callable[[int, int], None]) -> None:
        """Passes over the first `sentences`, each from one share of the full rate to the next."""
        steps = -(-sentences // _SENTENCES_A_STEP)
        for done, (first, last) in enumerate(pairwise(rates)):
            noise = self._random.uniform(0.8, 1.2, sentences)
            groups = np.array_split(np.argsort(self._lengths[:sentences] * noise), steps)
            for step, index in enumerate(self._random.permutation(steps)):
                report(done * steps + step, (len(rates) - 1) * steps)
                self._step(groups[index], _RATE * float(first + (last - first) * step / steps))

    def _mask(self, values: Array) -> Array:
        kept = self._random.random(values.shape, np.float32) >= _DROPOUT
        return kept * np.float32(1 / (1 - _DROPOUT))

    def _step(self, sentences: Ints, rate: float) -> None:
        self._steps += 1
        lengths = self._lengths[sentences]
        forms = self._forms[ranges(self._first_word[sentences], lengths)]
        forms[self._random.random(len(forms)) < _WORD_DROPOUT, 0] = 0
        schedule = Schedule.of(lengths)
        embedded = np.tanh(self._weights["forms"][forms.T].sum(0))
        masks, passes = [self._mask(embedded)], list[Pass]()
        states = embedded * masks[0]
        for layer in range(LAYERS):
            passes.append(Pass(states, schedule, layer_weights(self._weights, layer), False))
            masks.append(self._mask(passes[-1].output))
            states = passes[-1].output * masks[-1]
        gradients: dict[str, Array] = {}
        gradient = sum(
            self._judge(family, sentences, states, gradients) for family in PART_FAMILIES
        )
        for layer in reversed(range(LAYERS)):
            gradient, by_weights = passes[layer].backward(gradient * masks[layer + 1])
            gradients |= zip(
                (f"{n} {layer}" for n in ("inward", "recurrent", "bias")), by_weights, strict=True
            )
        for name, by_weight in gradients.items():
            self._adam(name, slice(None), by_weight, rate)
        used, inverse = np.unique(forms.ravel(), return_inverse=True)
        by_form = np.repeat(gradient * masks[0] * (1 - embedded * embedded), len(FORMS), axis=0)
        self._adam("forms", used, _gathered(inverse, by_form, len(used)), rate)

    def _judge(
        self, family: str, sentences: Ints, states: Array, gradients: dict[str, Array]
    ) -> Array:
        """Add the gradients of one family's logistic loss, and return that by the states."""
        weights, parts, (first, rows) = self._weights, self._parts[family], self._rows[family]
        chosen = ranges(first[sentences], parts.counts[sentences])
        start = np.repeat(offsets(self._lengths[sentences])[:-1], parts.counts[sentences])
        left, right, label = parts.left[chosen] + start, parts.right[chosen] + start, rows[chosen]
        apart = signed_bucket(right - left)
        ends = weights[f"ends of {family}"]
        vectors = weights["claims"][label]
        as_left, as_right = states @ ends
        hidden = np.maximum(
            as_left[left] + as_right[right] + weights[f"distances of {family}"][apart], 0
        )
        scores = np.einsum("ij,ij->i", hidden, vectors) + weights["claim bias"][label, 0]
        error = (expit(scores) - parts.is_gold[chosen]).astype(np.float32)[:, None]
        by_hidden = vectors * error * (hidden > 0)
        by_ends = np.stack([_gathered(end, by_hidden, len(states)) for end in (left, right)])
        gradients[f"ends of {family}"] = states.T @ by_ends
        gradients[f"distances of {family}"] = _gathered(apart, by_hidden, SIGNED_BUCKETS)
        for name, values in ("claims", hidden * error), ("claim bias", error):
            gradients[name] = gradients.get(name, 0) + _gathered(label, values, len(weights[name]))
        by_states: Array = (by_ends @ ends.mT).sum(axis=0)
        return by_states

    def _adam(self, name: str, rows: slice | Ints, gradient: Array, rate: float) -> None:
        mean, square = self._moments[name]
        mean[rows] = new_mean = 0.9 * mean[rows] + 0.1 * gradient
        square[rows] = new_square = 0.99 * square[rows] + 0.01 * gradient * gradient
        warming = min(1.0, self._steps / 50)
        self._weights[name][rows] -= rate * warming * new_mean / (np.sqrt(new_square) + 1e-6)


def _gathered(rows: Ints, values: Array, size: int) -> Array:
    """The sum of the values that belong to each of `size` rows."""
    ones = np.ones(len(rows), np.float32)
    picker = sparse.csc_array((ones, rows, np.arange(len(rows) + 1)), shape=(size, len(rows)))
    total: Array = picker @ values
    return total
