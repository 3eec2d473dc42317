"""A smaller copy of a pretrained BERT encoder, for a student to start from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers


def save_narrowed(name: str, layers: int, neurons: int, lines: Sequence[str], folder: Path) -> None:
    """Its first so many `layers`, each with so many of its feed-forward `neurons`: those whose
    output varies most over some `lines` of text."""
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
    encoder: Any = transformers.AutoModel.from_pretrained(name, num_hidden_layers=layers)
    batches = [tokenizer(line, truncation=True, return_tensors="pt") for line in lines]
    with torch.no_grad():
        for layer in encoder.encoder.layer:
            _narrow(layer, neurons, _activations(encoder, layer, batches))
    encoder.config.intermediate_size = neurons
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _activations(encoder: Any, layer: Any, batches: Sequence[Any]) -> torch.Tensor:
    seen: list[torch.Tensor] = []
    with layer.intermediate.register_forward_hook(lambda *call: seen.append(call[-1][0])):
        for batch in batches:
            encoder(**batch)
    return torch.cat(seen)


def _narrow(layer: Any, neurons: int, activations: torch.Tensor) -> None:
    """The weights out of those that stay are fitted to give what all gave."""
    into, out = layer.intermediate.dense, layer.output.dense
    kept = (activations.std(0) * out.weight.norm(dim=0)).topk(neurons).indices.sort().values
    own, wanted = activations[:, kept], out(activations)
    centred = own - own.mean(0)
    squares = centred.T @ centred
    ridge = 1e-3 * squares.diag().mean() * torch.eye(neurons)
    weight = torch.linalg.solve(squares + ridge, centred.T @ wanted).T.contiguous()
    into.weight.data, into.bias.data = into.weight[kept], into.bias[kept]
    out.weight.data, out.bias.data = weight, wanted.mean(0) - weight @ own.mean(0)
