"""The network in PyTorch: the encoder, an LSTM over its words, and the output layers.

The encoder's `pruning` does in NumPy what `pair_scores` and `logits` do here.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tds.core.arrays import Array, Ints
from tds.ranking.events.view import SIGNED_BUCKETS, signed_bucket
from tds.ranking.scoring.encoder.output_layers import (
    FUNCTION_LAYER,
    OUTPUT_LAYERS,
    TREE_LAYERS,
    OutputLayer,
)
from tds.ranking.scoring.encoder.subwords import SHAPES, Subwords, padded_batch

from .dropout import use_byte_dropout
from .eight_bits import cpu_has
from .examples import UNKNOWN, EncoderExample

_DROPOUT = 0.15
_WIDEST = 384
_LSTM = 128
"""The size of the LSTM's input, and of its state in each direction. It runs in 32 bits, so it would
cost more than the transformer if it were as wide."""
_WEIGHTS = {FUNCTION_LAYER.name: 2.0, "name": 3.0, "gender": 1.5}
"""Most phrases have no function tag and most words are no names, so those losses count more."""


class _Biaffine(nn.Module):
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


def pair_scores(left: Tensor, right: Tensor, apart: Tensor) -> Tensor:
    """A biaffine layer's matrix for each sentence. `apart` has each pair's distance bucket."""
    size, apart = left.shape[-1] - SIGNED_BUCKETS, apart.expand(left.shape[0], -1, -1)
    biases = left[..., size:].gather(2, apart) + right[..., size:].transpose(1, 2).gather(1, apart)
    return left[..., :size] @ right[..., :size].transpose(1, 2) + biases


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


def _module(layer: OutputLayer, size: int, encoder_size: int, labels: int) -> nn.Module:
    """A span is read at the fences on its two sides, and a fence is two words' vectors."""
    inputs = 2 * size if layer.over == "spans" else size
    if layer.kind == "tagger" and layer.size:
        hidden = nn.Linear(size + encoder_size, layer.size)
        return nn.Sequential(hidden, nn.ReLU(), nn.Linear(layer.size, labels))
    if layer.kind == "tagger":
        return nn.Linear(inputs, labels)
    if layer.kind == "biaffine":
        return _Biaffine(inputs, layer.size)
    return _Labeller(inputs, layer.size, labels)


def _mirrored(rows: Tensor, mirror: Tensor) -> Tensor:
    """Whole rows are moved, which ONNX Runtime does much faster than single numbers."""
    starts = torch.arange(rows.shape[0], device=rows.device)[:, None] * rows.shape[1]
    return functional.embedding(starts + mirror, rows.flatten(0, 1))


class OutputHeads(nn.Module):
    """From the encoder's vector for each word, special tokens included, to each of its
    `outputs`. With `wide_lstm`, the LSTM is as wide as the vectors, as in model files before
    version 5."""

    def __init__(self, inputs: int, labels: Mapping[str, Sequence[str]], wide_lstm: bool) -> None:
        super().__init__()
        size = min(inputs, _WIDEST) // 2 * 2
        read, state = (size, size // 2) if wide_lstm or size <= _LSTM else (_LSTM, _LSTM)
        self.into_lstm = nn.Identity() if read == size else nn.Linear(size, read)
        self.from_lstm = nn.Identity() if read == size else nn.Linear(2 * state, size)
        self.narrow = nn.Identity() if size == inputs else nn.Linear(inputs, size)
        self.shapes = nn.Embedding(SHAPES, size, _weight=torch.zeros(SHAPES, size))
        self.ahead, self.back = (nn.LSTM(read, state, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(_DROPOUT)
        self.layers = [each for each in OUTPUT_LAYERS if each in TREE_LAYERS or labels[each.name]]
        self.outputs = [name for layer in self.layers for name in layer.outputs]
        self.output_layers = nn.ModuleDict(
            {each.name: _module(each, size, inputs, len(labels[each.name])) for each in self.layers}
        )

    def states(self, vectors: Tensor, shapes: Tensor, mirror: Tensor) -> Tensor:
        """`mirror` has each sentence's positions in reverse, and then those of its padding."""
        inputs = self.dropout(self.narrow(vectors) + self.shapes(shapes))
        read = self.into_lstm(inputs)
        back = _mirrored(self.back(_mirrored(read, mirror))[0], mirror)
        both = torch.cat([self.ahead(read)[0], back], -1)
        states: Tensor = inputs + self.dropout(self.from_lstm(both))
        return states

    def forward(self, vectors: Tensor, shapes: Tensor, mirror: Tensor) -> tuple[Tensor, ...]:
        """The outputs are for the words alone, without the special tokens."""
        states = self.states(vectors, shapes, mirror)
        words, fences = states[:, 1:-1], torch.cat([states[:, :-1], states[:, 1:]], -1)
        rich = torch.cat([words, vectors[:, 1:-1]], -1)
        ends = {"spans": (fences[:, :-1], fences[:, 1:]), "arcs": (words, words)}
        outputs: list[Tensor] = []
        for layer in self.layers:
            module = self.output_layers[layer.name]
            if layer.over == "words":
                outputs.append(module(rich if layer.size else words))
            else:
                outputs += module(*ends[layer.over])
        return tuple(outputs)

    def favour_phrases(self, bonus: float) -> None:
        """Add to every span's log-odds of being a phrase."""
        with torch.no_grad():
            self.get_parameter("output_layers.phrase.right_bias.bias").add_(bonus)

    def labeller_weights(self) -> dict[str, Array]:
        """The weights that `prune` applies itself."""
        found: dict[str, Array] = {}
        for layer, module in self.output_layers.items():
            if isinstance(module, _Labeller):
                own = {"distance": module.distance, **dict(module.output.named_parameters())}
                found |= {f"{layer}.{name}": w.detach().cpu().numpy() for name, w in own.items()}
        return found


class EncoderBody(nn.Module):
    """A pretrained encoder. It may not see capitals, so each piece's embedding gets one of the
    `cases` added, by the shape of its word."""

    def __init__(self, encoder: Any, cases: nn.Embedding | None = None) -> None:
        super().__init__()
        self.encoder, size = encoder, encoder.get_input_embeddings().embedding_dim
        self.cases = cases or nn.Embedding(SHAPES, size, _weight=torch.zeros(SHAPES, size))

    def piece_states(self, pieces: Tensor, cases: Tensor, mask: Tensor) -> Tensor:
        """The encoder's vector for each piece."""
        embedded = self.encoder.get_input_embeddings()(pieces) + self.cases(cases)
        states: Tensor = self.encoder(inputs_embeds=embedded, attention_mask=mask)[0]
        return states

    forward: Any = piece_states


class EncoderNetwork(EncoderBody):
    """An encoder with heads."""

    def __init__(
        self, encoder: Any, labels: Mapping[str, Sequence[str]], wide_lstm: bool = False
    ) -> None:
        super().__init__(encoder)
        self.heads = OutputHeads(encoder.config.hidden_size, labels, wide_lstm)
        use_byte_dropout(self)

    def _tensor(self, values: Ints | Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(values)).to(self.encoder.device)

    @property
    def training_precision(self) -> torch.dtype | None:
        """The 16-bit type for its products, where that at least halves a step's time."""
        if self.encoder.device.type == "cuda":
            return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
        return torch.bfloat16 if cpu_has("avx512_bf16") else None

    def word_vectors(self, sentences: Sequence[Subwords]) -> tuple[Tensor, Tensor, Tensor]:
        """What the heads read. A word's vector is the mean of its first and last piece's."""
        *pieces, first, last, shapes, mirror = map(self._tensor, padded_batch(sentences))
        states = self.piece_states(*pieces).float()
        sentence = self._tensor(np.arange(len(sentences))[:, None])
        return (states[sentence, first] + states[sentence, last]) / 2, shapes, mirror

    def forward(self, sentences: Sequence[Subwords]) -> dict[str, Tensor]:
        """Each of the heads' outputs, by its name."""
        precision = self.training_precision if self.training else None
        with torch.autocast(self.encoder.device.type, precision, enabled=precision is not None):
            outputs = self.heads(*self.word_vectors(sentences))
        return dict(zip(self.heads.outputs, map(Tensor.float, outputs), strict=True))

    def loss(self, examples: Sequence[EncoderExample]) -> Tensor:
        """Minus the log-probability of the gold trees' parts, and of the spans that they lack."""
        vectors = self([example.pieces for example in examples])
        places = np.arange(vectors["tag"].shape[1])
        apart = self._tensor(signed_bucket(places - places[:, None]))
        present = self._tensor(places) < self._tensor(np.array([[e.words] for e in examples]))
        spans = (present[:, :, None] & present[:, None]).triu()

        loss = torch.zeros((), device=self.encoder.device)
        for layer in self.heads.layers:
            rows = [np.insert(e.parts[layer.name], 0, n, axis=1) for n, e in enumerate(examples)]
            sentence, left, right, label = self._tensor(np.concatenate(rows).T)
            weights = np.concatenate([e.weights_of(layer.name) for e in examples], dtype=np.float32)
            first, second = vectors[layer.outputs[0]], vectors[layer.outputs[-1]]
            module = self.heads.output_layers[layer.name]
            if layer.kind == "tagger":
                own = _cross_entropy(first[sentence, left], label)
            elif isinstance(module, _Labeller):
                ends = first[sentence, left], second[sentence, right]
                own = _cross_entropy(module.logits(*ends, apart[left, right]), label)
            elif layer.over == "arcs":
                arcs = pair_scores(first, second, apart).masked_fill(~present[:, None], -torch.inf)
                own = _cross_entropy(arcs[sentence, left], right)
            else:
                odds = pair_scores(first, second, apart)
                loss = loss + functional.softplus(odds[spans]).sum()
                own = -odds[sentence, left, right]
                weights = _at_most_one(weights, np.concatenate(rows)[:, :3])
            loss = loss + _WEIGHTS.get(layer.name, 1.0) * own @ self._tensor(weights)
        return loss


def _at_most_one(weights: Array, pairs: Ints) -> Array:
    """A span's labels may add up to more, since each is calibrated alone. Its log-odds would then
    grow without end."""
    span = np.unique(pairs @ (1 << 40, 1 << 20, 1), return_inverse=True)[1]
    scaled: Array = weights / np.maximum(np.bincount(span, weights), 1).astype(np.float32)[span]
    return scaled


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, ignore_index=UNKNOWN, reduction="none")
