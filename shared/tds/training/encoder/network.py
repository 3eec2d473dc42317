"""The network in PyTorch: the encoder, an LSTM over its words, and a head for each kind of claim.

`tds.scoring.encoder.reading` does in NumPy what `_scores` and `logits` do here.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...batch.arrays import Ints
from ...events.view import SIGNED_BUCKETS, signed_bucket
from ...scoring.encoder.pieces import SHAPES
from ...scoring.encoder.reading import LABELLERS, OUTPUTS, Array
from .examples import Example

_DROPOUT = 0.15
_WIDEST = 384


class _Pairing(nn.Module):
    """A biaffine score for every pair of words, with a bias by distance from each of the two."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.left, self.right = nn.Linear(inputs, size), nn.Linear(inputs, size)
        self.mixing = nn.Linear(size, size + SIGNED_BUCKETS)
        self.right_bias = nn.Linear(size, SIGNED_BUCKETS)
        nn.init.zeros_(self.mixing.weight)
        nn.init.constant_(self.right_bias.bias, -3.0)  # Few spans are phrases.

    def forward(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        left = functional.leaky_relu(self.left(left), 0.1)
        right = functional.leaky_relu(self.right(right), 0.1)
        scaled = right * right.shape[-1] ** -0.25
        return self.mixing(left), torch.cat([scaled, self.right_bias(right)], -1)


def _scores(left: Tensor, right: Tensor, apart: Tensor) -> Tensor:
    size, apart = left.shape[-1] - SIGNED_BUCKETS, apart.expand(len(left), -1, -1)
    biases = left[..., size:].gather(2, apart) + right[..., size:].mT.gather(1, apart)
    return left[..., :size] @ right[..., :size].mT + biases


class _Labeller(nn.Module):
    """One hidden layer over two words and their distance."""

    def __init__(self, inputs: int, size: int, labels: int) -> None:
        super().__init__()
        self.left, self.right = nn.Linear(inputs, size), nn.Linear(inputs, size)
        self.distance = nn.Parameter(torch.zeros(SIGNED_BUCKETS, size))
        self.output = nn.Linear(size, max(labels, 1))

    def forward(self, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
        return self.left(left), self.right(right)

    def logits(self, left: Tensor, right: Tensor, apart: Tensor) -> Tensor:
        """For some pairs' vectors, a score for each label."""
        logits: Tensor = self.output(torch.relu(left + right + self.distance[apart]))
        return logits


class Heads(nn.Module):
    """From the encoder's vector for each word, markers included, to each of `OUTPUTS`."""

    def __init__(self, inputs: int, labels: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        size = min(inputs, _WIDEST) // 2 * 2
        self.narrow = nn.Identity() if size == inputs else nn.Linear(inputs, size)
        self.shapes = nn.Embedding(SHAPES, size, _weight=torch.zeros(SHAPES, size))
        self.ahead, self.back = (nn.LSTM(size, size // 2, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(_DROPOUT)
        self.tag = nn.Linear(size, len(labels["tag"]))
        self.phrase, self.junction = _Pairing(2 * size, 256), _Pairing(2 * size, 48)
        self.chain = _Labeller(2 * size, 128, len(labels["chain"]))
        self.governor, self.link = _Pairing(size, 160), _Labeller(size, 64, len(labels["link"]))

    def forward(self, vectors: Tensor, shapes: Tensor, mirror: Tensor) -> tuple[Tensor, ...]:
        """`mirror` has each sentence's positions in reverse, and then those of its padding."""
        inputs = self.dropout(self.narrow(vectors) + self.shapes(shapes))
        rows = mirror[..., None].expand(-1, -1, inputs.shape[-1])
        back = self.back(inputs.gather(1, rows))[0]
        back = back.gather(1, rows[..., : back.shape[-1]])
        states = inputs + self.dropout(torch.cat([self.ahead(inputs)[0], back], -1))
        words, fences = states[:, 1:-1], torch.cat([states[:, :-1], states[:, 1:]], -1)
        edges = fences[:, :-1], fences[:, 1:]
        return (
            self.tag(words), *self.phrase(*edges), *self.junction(*edges),
            *self.governor(words, words), *self.chain(*edges), *self.link(words, words),
        )  # fmt: skip

    def layers(self) -> dict[str, Array]:
        """The weights that `Reading` applies itself."""
        found: dict[str, Array] = {}
        for head in LABELLERS:
            labeller = getattr(self, head)
            own = {"distance": labeller.distance, **dict(labeller.output.named_parameters())}
            found |= {f"{head}.{name}": w.detach().cpu().numpy() for name, w in own.items()}
        return found


class Network(nn.Module):
    """A pretrained encoder with heads."""

    def __init__(self, encoder: Any, labels: Mapping[str, Sequence[str]]) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, Heads(encoder.config.hidden_size, labels)

    def _tensor(self, values: Ints) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(self.encoder.device)

    def _padded(self, rows: Sequence[Ints], filler: int = 0) -> Tensor:
        table = np.full((len(rows), max(map(len, rows))), filler, np.int64)
        for number, row in enumerate(rows):
            table[number, : len(row)] = row
        return self._tensor(table)

    def forward(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        """A word's vector is the mean of those of its first and last piece."""
        ids, bounds, shapes = zip(*(example.pieces for example in examples), strict=True)
        pieces = self._padded(ids, self.encoder.config.pad_token_id or 0)
        mask = self._padded([np.ones_like(row) for row in ids])
        # Where the CPU multiplies bfloat16 itself, that halves a step's time.
        with torch.autocast("cpu", enabled=self.training and torch.cpu._is_avx512_bf16_supported()):
            states = self.encoder(input_ids=pieces, attention_mask=mask)[0].float()
        sentence = self._tensor(np.arange(len(examples))[:, None])
        first, last = (
            self._padded([b[:-1] for b in bounds]),
            self._padded([b[1:] - 1 for b in bounds]),
        )
        places, sizes = np.arange(first.shape[1]), np.array([[len(row)] for row in shapes])
        mirror = self._tensor(np.where(places < sizes, sizes - 1 - places, places))
        vectors = (states[sentence, first] + states[sentence, last]) / 2
        return dict(zip(OUTPUTS, self.heads(vectors, self._padded(shapes), mirror), strict=True))

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """Minus the log-probability of all that the gold trees claim and deny."""
        vectors = self(examples)
        places = np.arange(vectors["tag"].shape[1])
        apart = self._tensor(signed_bucket(places - places[:, None]))
        present = self._tensor(places) < self._tensor(np.array([[e.words] for e in examples]))
        spans = (present[:, :, None] & present[:, None]).triu()

        def claims(head: str) -> tuple[Tensor, ...]:
            rows = [np.insert(e.claims[head], 0, n, axis=1) for n, e in enumerate(examples)]
            return tuple(self._tensor(np.concatenate(rows).T))

        def scores(head: str) -> Tensor:
            return _scores(vectors[f"{head}.from"], vectors[f"{head}.to"], apart)

        def choosing(logits: Tensor, right: Tensor) -> Tensor:
            return functional.cross_entropy(logits, right, reduction="sum")

        sentence, word, _, tag = claims("tag")
        loss = choosing(vectors["tag"][sentence, word], tag)
        sentence, word, governor, _ = claims("link")
        governors = scores("governor").masked_fill(~present[:, None], -torch.inf)
        loss = loss + choosing(governors[sentence, word], governor)
        for head, family in ("phrase", "chain"), ("junction", "junction"):
            odds = scores(head)
            loss = loss + functional.softplus(odds[spans]).sum() - odds[claims(family)[:3]].sum()
        for head in LABELLERS:
            sentence, left, right, label = claims(head)
            ends = vectors[f"{head}.from"][sentence, left], vectors[f"{head}.to"][sentence, right]
            logits = getattr(self.heads, head).logits(*ends, apart[left, right])
            loss = loss + choosing(logits, label)
        return loss
