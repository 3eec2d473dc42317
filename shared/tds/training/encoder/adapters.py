"""Low-rank adapters (Hu and others, 2021): small trained changes to a frozen encoder."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .eight_bits import FrozenProduct, Usual, layers_of

RANK, SCALE, RATE = 16, 2.0, 6e-4


class _InEightBits(torch.autograd.Function):
    """A frozen product and its adapter as one step, which saves passes over their large outputs."""

    @staticmethod
    def forward(saved: Any, rows: Tensor, down: Tensor, up: Tensor, frozen: Any) -> Tensor:
        narrow = SCALE * (rows @ down.T)
        saved.frozen = frozen
        saved.save_for_backward(rows, narrow, down, up)
        outputs: Tensor = frozen.forward(rows)
        return outputs.addmm_(narrow, up.T)

    @staticmethod
    def backward(saved: Any, gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, narrow, down, up = saved.saved_tensors
        of_narrow = SCALE * (gradients @ up)
        of_rows = saved.frozen.backward(gradients).addmm_(of_narrow, down)
        return of_rows, of_narrow.T @ rows, (narrow.T @ gradients).T, None


class _Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear, mean: Tensor | None) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        self._in_8_bits = None if mean is None else FrozenProduct(frozen, mean)
        self._in_16_bits: Tensor | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        weight, device = self.frozen.weight.data, inputs.device.type
        outputs: Tensor
        if self._in_8_bits:
            with torch.autocast(device, enabled=False):
                outputs = _InEightBits.apply(  # type: ignore[no-untyped-call]
                    inputs.flatten(0, -2).float(), self.down.weight, self.up.weight, self._in_8_bits
                )
            return outputs.view(*inputs.shape[:-1], -1)
        if torch.is_autocast_enabled(device):  # It would cast a frozen weight again at each step.
            inputs = inputs.to(torch.get_autocast_dtype(device))
            if self._in_16_bits is None:
                self._in_16_bits = weight.to(inputs.dtype)
            weight = self._in_16_bits
        outputs = functional.linear(inputs, weight, self.frozen.bias)
        return outputs.add_(self.up(SCALE * self.down(inputs)))


def add_adapters(encoder: nn.Module, usual: Usual) -> None:
    """Freeze an encoder, and give each of its linear layers an adapter. The frozen layers whose
    `usual` input is known run in 8 bits."""
    encoder.requires_grad_(False)
    for parent, name, layer in layers_of(encoder, nn.Linear):
        setattr(parent, name, _Adapted(layer, usual[layer].mean if layer in usual else None))


def merge_adapters(encoder: nn.Module) -> None:
    """Add the adapters into the weights, so that they cost nothing to run."""
    for parent, name, layer in layers_of(encoder, _Adapted):
        layer.frozen.weight.data += SCALE * layer.up.weight.data @ layer.down.weight.data
        setattr(parent, name, layer.frozen)
