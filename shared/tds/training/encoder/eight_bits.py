"""A wide encoder's products in 8 bits, for training beside adapters and for a CPU's graph.

A few of such an encoder's numbers are dozens of times larger than the rest, and would take up all
of the 256 steps. Most of them are the same for every word. So a layer's usual input is subtracted
first, and each word piece gets a scale of its own. For `roberta-large` that leaves two fifths of
the error that plain rounding makes.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDE = 768
_LEAST_SCALE = 1e-20

Layer = TypeVar("Layer", bound=nn.Module)
Means = Mapping[nn.Module, Tensor]
"""The mean input of some linear layers."""


def layers_of(network: nn.Module, kind: type[Layer]) -> list[tuple[nn.Module, str, Layer]]:
    """Each of a kind with its parent, and its name there."""
    every = ((parent, *child) for parent in network.modules() for child in parent.named_children())
    return [(parent, name, child) for parent, name, child in every if isinstance(child, kind)]


def mean_inputs(encoder: Any, sentences: list[Tensor]) -> Means:
    """Over the pieces of some sentences. A narrow encoder needs none, and gets none."""
    if encoder.config.hidden_size < _WIDE:
        return {}
    seen: dict[nn.Module, list[Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        seen.setdefault(layer, []).append(inputs[0].flatten(0, -2))

    hooks = [layer.register_forward_pre_hook(note) for *_, layer in layers_of(encoder, nn.Linear)]
    with torch.no_grad():
        for pieces in sentences:
            encoder.eval()(input_ids=pieces[None].to(encoder.device))
    for hook in hooks:
        hook.remove()
    return {layer: torch.cat(rows).mean(0) for layer, rows in seen.items()}


def _centred_bias(layer: nn.Linear, mean: Tensor) -> Tensor:
    return functional.linear(mean, layer.weight, layer.bias).detach()


class _RowScaled(nn.Module):
    """The same function as its layer's, with inputs that ONNX Runtime rounds well."""

    def __init__(self, layer: nn.Linear, mean: Tensor) -> None:
        super().__init__()
        self.weight = layer.weight
        self.mean, self.bias = nn.Buffer(mean), nn.Buffer(_centred_bias(layer, mean))

    def forward(self, inputs: Tensor) -> Tensor:
        centred = inputs - self.mean
        scales = centred.abs().amax(-1, keepdim=True) + _LEAST_SCALE
        return functional.linear(centred / scales, self.weight) * scales + self.bias


@contextmanager
def row_scaled(encoder: nn.Module, means: Means) -> Iterator[None]:
    """While an encoder is traced for a CPU."""
    layers = [each for each in layers_of(encoder, nn.Linear) if each[2] in means]
    for parent, name, layer in layers:
        setattr(parent, name, _RowScaled(layer, means[layer]))
    try:
        yield
    finally:
        for parent, name, layer in layers:
            setattr(parent, name, layer)


def is_fast() -> bool:
    """Whether this processor multiplies bytes in one instruction, at four times its float speed."""
    ask = getattr(torch.cpu, "get_capabilities", None)  # It is new in PyTorch 2.11.
    features = ask() if ask else {}
    return bool(features.get("avx512_vnni") or features.get("avx_vnni"))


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
