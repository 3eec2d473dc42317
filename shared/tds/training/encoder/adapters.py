"""Low-rank adapters (Hu and others, 2021): small trained changes to a frozen encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

RANK, SCALE, RATE = 16, 2.0, 6e-4


class _Adapted(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = nn.Linear(RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)
        self._in_16_bits: Tensor | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        weight, device = self.frozen.weight.data, inputs.device.type
        if torch.is_autocast_enabled(device):  # It would cast a frozen weight again at each step.
            inputs = inputs.to(torch.get_autocast_dtype(device))
            if self._in_16_bits is None:
                self._in_16_bits = weight.to(inputs.dtype)
            weight = self._in_16_bits
        outputs: Tensor = functional.linear(inputs, weight, self.frozen.bias)
        return outputs.add_(self.up(SCALE * self.down(inputs)))


def add_adapters(encoder: nn.Module) -> None:
    """Freeze an encoder, and give each of its linear layers an adapter."""
    encoder.requires_grad_(False)
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, _Adapted(child))


def merge_adapters(encoder: nn.Module) -> None:
    """Add the adapters into the weights, so that they cost nothing to run."""
    for parent in list(encoder.modules()):
        for name, child in parent.named_children():
            if isinstance(child, _Adapted):
                with torch.no_grad():
                    child.frozen.weight += SCALE * child.up.weight @ child.down.weight
                setattr(parent, name, child.frozen)
