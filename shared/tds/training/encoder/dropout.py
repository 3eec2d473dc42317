"""Dropout that draws a byte for each number. PyTorch's own takes a tenth of a step on a CPU."""

import torch
from torch import Tensor, nn

from .eight_bits import layers_of


class _ByteDropout(nn.Dropout):
    def forward(self, inputs: Tensor) -> Tensor:
        dropped = min(round(self.p * 256), 255)
        if not (self.training and dropped):
            return inputs
        drawn = inputs.new_empty(inputs.numel() // 8 + 1, dtype=torch.int64)
        noise = drawn.random_(-(1 << 63), None).view(torch.uint8)[: inputs.numel()]
        kept = (noise >= dropped).view(inputs.shape).to(inputs.dtype)
        return inputs * kept.mul_(256 / (256 - dropped))


def use_byte_dropout(network: nn.Module) -> None:
    """Replace each of a network's dropout layers."""
    for parent, name, layer in layers_of(network, nn.Dropout):
        setattr(parent, name, _ByteDropout(layer.p))
