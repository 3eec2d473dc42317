"""A wide encoder's products in 8 bits, for training beside adapters and for a CPU's graph.

A few of such an encoder's numbers are dozens of times larger than the rest, and would take up all
of the 256 steps. Most of them are the same for every word. So a layer's usual input is subtracted
first, and each word piece gets a scale of its own. For `roberta-large` that leaves two fifths of
the error that plain rounding makes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from tds.ranking.scoring.ready.delta import Quantised

_WIDE = 768
_CLIPPED = 0.1
"""The share of sentences that have a number beyond each end of a layer's fixed scale."""
_LEAST_SCALE = 1e-20

Layer = TypeVar("Layer", bound=nn.Module)
Usual = Mapping[nn.Module, "UsualInput"]


def layers_of(network: nn.Module, kind: type[Layer]) -> list[tuple[nn.Module, str, Layer]]:
    """Each of a kind with its parent, and its name there."""
    every = ((parent, *child) for parent in network.modules() for child in parent.named_children())
    return [(parent, name, child) for parent, name, child in every if isinstance(child, kind)]


class UsualInput(NamedTuple):
    """What a linear layer usually gets: its `mean` input, and the range of the numbers in it."""

    mean: Tensor
    low: float
    high: float


def usual_inputs(network: nn.Module, runs: Iterable[Callable[[], object]]) -> Usual:
    """Each of the `runs` puts one sentence through the network."""
    seen: dict[nn.Module, list[tuple[Tensor, int, Tensor, Tensor]]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2)
        seen.setdefault(layer, []).append((rows.sum(0), len(rows), rows.min(), rows.max()))

    hooks = [layer.register_forward_pre_hook(note) for *_, layer in layers_of(network, nn.Linear)]
    network.eval()
    with torch.no_grad():
        for run in runs:
            run()
    for hook in hooks:
        hook.remove()
    found = {}
    for layer, notes in seen.items():
        sums, sizes, lows, highs = zip(*notes, strict=True)
        low, high = torch.stack(lows).quantile(_CLIPPED), torch.stack(highs).quantile(1 - _CLIPPED)
        found[layer] = UsualInput(torch.stack(sums).sum(0) / sum(sizes), float(low), float(high))
    return found


def is_wide(encoder: Any) -> bool:
    """Whether its inputs must be centred and scaled by the row."""
    return bool(encoder.config.hidden_size >= _WIDE)


def _centred_bias(layer: nn.Linear, mean: Tensor) -> Tensor:
    return functional.linear(mean, layer.weight, layer.bias).detach()


class _Product(torch.autograd.Function):
    """ONNX Runtime's product of bytes, which PyTorch only has to trace."""

    @staticmethod
    def forward(_: Any, rows: Tensor, steps: Tensor, *__: Tensor) -> Tensor:
        return rows.new_zeros(*rows.shape[:-1], steps.shape[1])

    @staticmethod
    def symbolic(graph: Any, rows: Any, steps: Any, *rest: Any) -> Any:
        scales, step, zero, *bias = rest
        small = graph.op("QuantizeLinear", rows, step, zero)
        no_zero = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        inputs = small, steps, step, scales, zero, no_zero, *bias
        found = graph.op("com.microsoft::MatMulIntegerToFloat", *inputs)
        sizes = [None] * (rows.type().dim() - 1) + [steps.type().sizes()[1]]
        return found.setType(rows.type().with_sizes(sizes))


class _Rounded(nn.Module):
    """A linear layer as a CPU's graph has it. Its inputs are rounded to bytes on a fixed scale, so
    that no row depends on another. With `by_row`, each is first centred and brought to one size."""

    def __init__(self, layer: nn.Linear, usual: UsualInput, by_row: bool) -> None:
        super().__init__()
        steps, scales = Quantised.of(layer.weight.detach().numpy())
        low, high = (-1.0, 1.0) if by_row else (min(usual.low, 0.0), max(usual.high, 0.0))
        step = max(high - low, _LEAST_SCALE) / 255
        self.steps = nn.Buffer(torch.tensor(steps.T.copy()))
        self.scales = nn.Buffer(torch.tensor(scales))
        self._scale = torch.tensor(step), torch.tensor(round(-low / step), dtype=torch.uint8)
        mean = usual.mean if by_row else torch.zeros_like(usual.mean)
        self.mean, self.bias = nn.Buffer(mean), nn.Buffer(_centred_bias(layer, mean))
        self._by_row = by_row

    def forward(self, inputs: Tensor) -> Any:
        product: Any = _Product.apply
        if not self._by_row:
            return product(inputs, self.steps, self.scales, *self._scale, self.bias)
        centred = inputs - self.mean
        sizes = centred.abs().amax(-1, keepdim=True) + _LEAST_SCALE
        return product(centred / sizes, self.steps, self.scales, *self._scale) * sizes + self.bias


@contextmanager
def rounded(network: nn.Module, usual: Usual, by_row: bool) -> Iterator[None]:
    """While a network is traced for a CPU."""
    layers = [each for each in layers_of(network, nn.Linear) if each[2] in usual]
    for parent, name, layer in layers:
        setattr(parent, name, _Rounded(layer, usual[layer], by_row))
    try:
        yield
    finally:
        for parent, name, layer in layers:
            setattr(parent, name, layer)


def cpu_has(*instructions: str) -> bool:
    """Whether this processor has any of them."""
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in instructions)


def _product(matrix: Tensor) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
    """A function that multiplies rows by the matrix's transpose. It leaves each row's scale to its
    caller."""
    scales = matrix.abs().amax(1).clamp_min(_LEAST_SCALE) / 127
    steps = (matrix / scales[:, None]).round().to(torch.int8).contiguous()
    packed, zeros = torch.ops.onednn.qlinear_prepack(steps, None), torch.zeros(len(steps)).long()
    middle = torch.tensor(128.5)

    def multiply(rows: Tensor) -> tuple[Tensor, Tensor]:
        own = torch.maximum(rows.amax(1), -rows.amin(1)).clamp_min(_LEAST_SCALE)[:, None] / 127
        small = torch.addcmul(middle, rows, 1 / own).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            small, 1.0, 128, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        ), own

    return multiply


class FrozenProduct:
    """A layer that is not trained, both ways: on its inputs, and on its outputs' gradients."""

    def __init__(self, layer: nn.Linear, mean: Tensor) -> None:
        self._mean, self._bias = mean, _centred_bias(layer, mean)
        self._ahead, self._back = _product(layer.weight.data), _product(layer.weight.data.T)

    def forward(self, rows: Tensor) -> Tensor:
        """The layer's outputs."""
        outputs, scales = self._ahead(rows - self._mean)
        return torch.addcmul(self._bias, outputs, scales, out=outputs)

    def backward(self, gradients: Tensor) -> Tensor:
        """The gradients of its inputs."""
        found, scales = self._back(gradients)
        return found.mul_(scales)
