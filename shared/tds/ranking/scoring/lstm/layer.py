"""A bidirectional LSTM layer over many sentences at once, and its gradient."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tds.core.arrays import Ints, offsets, ranges

Array = NDArray[np.float32]
STATE_GRID = 256


def rounded(values: Array) -> Array:
    """Put activations on a grid, in place. With weights on a grid too, every product of matrices
    is exact, so a result does not depend on how BLAS orders its sums for a batch of some size."""
    values *= STATE_GRID
    np.rint(values, out=values)
    values /= STATE_GRID
    return values


@dataclass(frozen=True)
class Schedule:
    """Words in the order of reading: every sentence's first, then every second, and so on.

    Longer sentences come first, so those still being read at a step are the first of the step
    before. `order` has the words' rows for each direction, and `steps` where each step lies in it.
    """

    order: Ints
    steps: list[tuple[int, int]]

    @classmethod
    def of(cls, lengths: Ints) -> "Schedule":
        """The schedule for sentences that lie end to end."""
        longest_first = np.argsort(-lengths, kind="stable")
        active = np.cumsum(np.bincount(lengths)[:0:-1])[::-1]
        sentence = longest_first[ranges(np.zeros(len(active), np.int64), active)]
        step, bounds = np.repeat(np.arange(len(active)), active), offsets(lengths)
        order = np.stack([bounds[sentence] + step, bounds[sentence + 1] - 1 - step])
        return cls(order, list(pairwise(offsets(active).tolist())))

    def by_word(self, values: Array) -> Array:
        """From (direction, reading order, n) to (word, direction, n)."""
        result = np.empty((values.shape[1], 2, values.shape[2]), np.float32)
        for direction in 0, 1:
            result[self.order[direction], direction] = values[direction]
        return result


class Pass:
    """One layer's reading of some sentences. `output` has both directions' states for each word.

    The weights have the direction as their first axis, and four gates as their last: input,
    forget, output and the new value. A gate is (1 + tanh) / 2, so one call serves all four.
    """

    def __init__(
        self, inputs: Array, schedule: Schedule, weights: tuple[Array, Array, Array], exact: bool
    ) -> None:
        self._schedule, self._weights = schedule, weights
        inward, recurrent, bias = weights
        size = recurrent.shape[1]
        self._inputs = inputs[schedule.order]
        self._gates = gates = self._inputs @ inward
        gates += bias
        self._cells, self._states = np.empty((2, 2, len(inputs), size), np.float32)
        halves, raised = np.repeat(
            np.array([[0.5, 1], [0.5, 0]], np.float32), [3 * size, size], axis=1
        )
        before = 0
        for start, end in schedule.steps:
            now, cell = gates[:, start:end], self._cells[:, start:end]
            earlier = slice(before, before + end - start)
            if start:
                now += self._states[:, earlier] @ recurrent
            np.tanh(now, out=now)
            now *= halves
            now += raised
            np.multiply(now[..., :size], now[..., 3 * size :], out=cell)
            if start:
                cell += now[..., size : 2 * size] * self._cells[:, earlier]
            state = np.tanh(cell) * now[..., 2 * size : 3 * size]
            self._states[:, start:end] = rounded(state) if exact else state
            before = start
        self.output = schedule.by_word(self._states).reshape(len(inputs), 2 * size)

    def backward(self, gradient: Array) -> tuple[Array, tuple[Array, Array, Array]]:
        """From the loss's gradient by `output` to those by the inputs and by the weights."""
        schedule, (inward, recurrent, _) = self._schedule, self._weights
        size, steps = recurrent.shape[1], schedule.steps
        by_state = np.stack(
            [gradient[schedule.order[d], d * size : (d + 1) * size] for d in (0, 1)]
        )
        by_cell, by_gates = np.zeros_like(by_state), np.zeros_like(self._gates)
        earlier_states, back = np.zeros_like(by_state), np.ascontiguousarray(recurrent.mT)
        for step in reversed(range(len(steps))):
            start, end = steps[step]
            now = slice(start, end)
            input_gate, forget, output_gate, value = np.split(self._gates[:, now], 4, axis=2)
            to_input, to_forget, to_output, to_value = np.split(by_gates[:, now], 4, axis=2)
            squashed, state = np.tanh(self._cells[:, now]), by_state[:, now]
            cell = by_cell[:, now] + state * output_gate * (1 - squashed * squashed)
            to_input[:] = cell * value * input_gate * (2 - 2 * input_gate)
            to_output[:] = state * squashed * output_gate * (2 - 2 * output_gate)
            to_value[:] = cell * input_gate * (1 - value * value)
            if step:
                earlier = slice(steps[step - 1][0], steps[step - 1][0] + end - start)
                by_cell[:, earlier] = kept = cell * forget
                to_forget[:] = kept * self._cells[:, earlier] * (2 - 2 * forget)
                by_state[:, earlier] += by_gates[:, now] @ back
                earlier_states[:, now] = self._states[:, earlier]
        by_weights = (
            self._inputs.mT @ by_gates,
            earlier_states.mT @ by_gates,
            by_gates.sum(axis=1, keepdims=True),
        )
        return schedule.by_word(by_gates @ inward.mT).sum(axis=1), by_weights
