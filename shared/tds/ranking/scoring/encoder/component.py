"""The encoder as a component: a candidate's features are sums over its spans, arcs and tags."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
import orjson

from tds.core.arrays import Array, Floats, Ints, Mask, quantise, symbol
from tds.core.errors import ModelError

from ...events.families import BatchEvents
from ...events.part_scores import FLOOR, PartScores, PrunedScores
from ..archive import Blob, Reader, Record, Writer
from ..component import Component, Contributions
from .output_layers import TREE_LAYERS, OutputLayer
from .pruning import prune
from .runtime import Runtime
from .subwords import SpecialTokens, SubwordTokenizer

FEATURES = {
    "spans": "chain claims",
    "labels": "chain claims",
    "likely brackets": "bracket claims",
    "tags": "tag claims",
    "governors": "governor claims",
    "link kinds": "governor claims",
    "likely governors": "governor claims",
    "junctions": "junction claims",
    "likely junctions": "junction claims",
}
"""Each feature with its family of parts. The `likely` ones add up probabilities, less 0.5 each, and
so count the expected matches; the others add up logarithms."""


def sigmoid(odds: Floats) -> Floats:
    """Log-odds as probabilities."""
    probabilities: Floats = 1 / (1 + np.exp(-odds))
    return probabilities


def chain_probabilities(pruned_scores: PrunedScores) -> Floats:
    """That of each row of `chain`."""
    chains = pruned_scores["chain"]
    odds = pruned_scores["phrase"].find(chains.left, chains.right)
    return quantise(sigmoid(odds) * np.exp(chains.value - odds))


@dataclass(frozen=True, eq=False)
class Encoder(Component):
    """`name` is where it was pretrained, `labels` has each tagger's and labeller's, and `graphs`
    has the network for each kind of device. `architecture` is the transformer's configuration, and
    `productions` counts the treebank's pairs of sisters under each parent. A model may lack both.
    `calibration` has the slope and the shift that make some log-odds true."""

    kind: ClassVar[str] = "encoder"
    against_first_best: ClassVar[bool] = True

    name: str
    tokenizer: str
    special_tokens: SpecialTokens
    window: int
    labels: Mapping[str, list[str]]
    output_layers: Sequence[OutputLayer]
    labeller_weights: Mapping[str, Array]
    graphs: Mapping[str, tuple[Blob, ...]]
    device: str = "cpu"
    architecture: Record = field(default_factory=dict)
    productions: Mapping[str, int] = field(default_factory=dict)
    calibration: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @property
    def features(self) -> Sequence[str]:
        return list(FEATURES)

    @cached_property
    def _running(self) -> tuple[SubwordTokenizer, Runtime]:
        """Started on first use, so after a local pool has forked: CUDA would not survive that."""
        graphs = [blob.data for blob in self.graphs[self.device] if blob.data]
        if not graphs:
            raise ModelError(f"this copy of the model has no weights for the {self.device}")
        subwords = SubwordTokenizer(self.tokenizer, self.special_tokens)
        return subwords, Runtime(graphs, self.device, self.window)

    def predict(
        self, sentences: Iterable[Sequence[str]], every_layer: bool = False, least: float = FLOOR
    ) -> PrunedScores:
        """Run the network over some sentences. The layers that no tree is chosen by, such as that
        of function tags, are left out unless `every_layer` is wanted."""
        subwords, runtime = self._running
        vectors = runtime.vectors([subwords.split(words) for words in sentences if words])
        needed = {layer.name for layer in TREE_LAYERS}
        layers = [each for each in self.output_layers if every_layer or each.name in needed]
        return prune(vectors, layers, self.labeller_weights, least)

    def pruned_scores(self, batch: BatchEvents) -> PrunedScores:
        """A batch's, which are worked out once."""
        if batch.pruned_scores is None:
            words, bounds = batch.packed.words, batch.packed.first_word.tolist()
            batch.pruned_scores = self.predict(words[start:end] for start, end in pairwise(bounds))
        return batch.pruned_scores

    def best_tags(self, pruned_scores: PrunedScores) -> list[str]:
        """Each word's likeliest."""
        rows = pruned_scores["tag"]
        order = np.lexsort((-rows.value, rows.left))
        best = order[np.flatnonzero(np.diff(rows.left, prepend=-1))]
        return [self.labels["tag"][label] for label in rows.label[best].tolist()]

    def reasons(self, batch: BatchEvents, features: Sequence[str]) -> Iterator[Contributions]:
        for feature in features:
            form = f"the encoder on {feature}: ", "claim from.word to.word"
            yield Contributions(
                feature, FEATURES[feature], quantise(self._values(batch, feature)), form
            )

    def _values(self, batch: BatchEvents, feature: str) -> Floats:
        pruned_scores, events = self.pruned_scores(batch), batch[FEATURES[feature]]
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))

        def pair(layer: str) -> Floats:
            return pruned_scores[layer].find(left, right)

        def labelled(rows: PartScores, names: Sequence[str]) -> Floats:
            numbers = {symbol(name): number for number, name in enumerate(names)}
            keys, inverse = np.unique(events.column("claim"), return_inverse=True)
            known: Ints = np.array([numbers.get(k, len(names)) for k in keys.tolist()], np.int64)
            return rows.find(left, right, known[inverse])

        match feature:
            case "spans":
                return pair("phrase")
            case "labels":
                return labelled(pruned_scores["chain"], self.labels["chain"]) - pair("phrase")
            case "likely brackets":
                return np.exp(labelled(self.brackets(pruned_scores), self.bracket_labels)) - 0.5
            case "tags":
                return labelled(pruned_scores["tag"], self.labels["tag"])
            case "governors":
                return pair("governor")
            case "link kinds":
                return labelled(pruned_scores["link"], self.labels["link"]) - pair("governor")
            case "likely governors":
                return np.exp(pair("governor")) - 0.5
            case "junctions":
                return pair("junction")
            case "likely junctions":
                return sigmoid(pair("junction")) - 0.5
        raise KeyError(feature)

    @cached_property
    def bracket_labels(self) -> list[str]:
        """The single labels that its chains are made of."""
        return sorted({name for chain in self.labels["chain"] for name in chain.split(" ")})

    @cached_property
    def _chain_holds(self) -> Mask:
        chains = (chain.split(" ") for chain in self.labels["chain"])
        return np.array([[name in chain for name in self.bracket_labels] for chain in chains])

    def brackets(self, pruned_scores: PrunedScores) -> PartScores:
        """The log-probability that a span has one of the `bracket_labels` anywhere in its chain."""
        chains = pruned_scores["chain"]
        row, label = np.nonzero(self._chain_holds[chains.label])
        spans = (chains.left << 42) + ((chains.right - chains.left) << 21)
        _, first, bracket = np.unique(spans[row] + label, return_index=True, return_inverse=True)
        likelihood = np.bincount(bracket, chain_probabilities(pruned_scores)[row])
        logs = np.log(np.maximum(likelihood, np.exp(FLOOR)))
        rows = row[first]
        return PartScores(chains.left[rows], chains.right[rows], label[first], logs)

    def save(self, folder: Writer) -> Record:
        folder.put_bytes("tokenizer.json", self.tokenizer.encode())
        folder.put_bytes("productions.json", orjson.dumps(self.productions))
        for name, weights in self.labeller_weights.items():
            folder.put_values(name, weights)
        return {
            "name": self.name,
            "markers": list(self.special_tokens),
            "window": self.window,
            "architecture": self.architecture,
            "calibration": self.calibration,
            "labels": self.labels,
            "output_layers": [layer._asdict() for layer in self.output_layers],
            "shapes": {name: weights.shape for name, weights in self.labeller_weights.items()},
            "graphs": {
                name: list(map(folder.put_blob, each)) for name, each in self.graphs.items()
            },
        }

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        return cls(
            record["name"],
            folder.data("tokenizer.json").decode(),
            SpecialTokens(*record["markers"]),
            record["window"],
            record["labels"],
            [OutputLayer(**row) for row in record["output_layers"]],
            {name: folder.values(name, shape) for name, shape in record["shapes"].items()},
            {name: tuple(map(folder.blob, each)) for name, each in record["graphs"].items()},
            folder.device,
            record["architecture"],
            orjson.loads(folder.data("productions.json")) if record["architecture"] else {},
            record["calibration"],
        )
