"""The encoder as a component: a candidate's parts are sums over the claims that it makes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from ...batch.arrays import Floats, Ints, on_grid, symbol
from ...events.families import BatchEvents
from ...trees.errors import ModelError
from ...trees.extras import require_extra
from ..archive import Blob, Reader, Record, Writer
from ..component import Component, Evidence
from .beliefs import FLOOR, Beliefs, Claims, gather_beliefs
from .pieces import Markers, Splitter
from .reading import Array, Reading
from .runtime import Runtime

PHRASE_PARTS = {
    "spans": "chain claims",
    "labels": "chain claims",
    "likely brackets": "bracket claims",
    "tags": "tag claims",
}
TDS_PARTS = {
    "governors": "governor claims",
    "link kinds": "governor claims",
    "likely governors": "governor claims",
    "junctions": "junction claims",
    "likely junctions": "junction claims",
}
PARTS = PHRASE_PARTS | TDS_PARTS
"""Each part with its family of claims. The `likely` ones add up probabilities, less a half each,
and so count the expected matches; the others add up logarithms."""


def sigmoid(odds: Floats) -> Floats:
    """Log-odds as probabilities."""
    probabilities: Floats = 1 / (1 + np.exp(-odds))
    return probabilities


def chain_probabilities(beliefs: Beliefs) -> Floats:
    """That of each row of `chain`."""
    chains = beliefs["chain"]
    odds = beliefs["phrase"].find(chains.left, chains.right)
    return on_grid(sigmoid(odds) * np.exp(chains.value - odds))


@dataclass(frozen=True, eq=False)
class Encoder(Component):
    """`name` is where it was pretrained, and `graphs` has the network for each kind of device."""

    kind: ClassVar[str] = "encoder"
    against_first_best: ClassVar[bool] = True

    name: str
    tokenizer: str
    markers: Markers
    window: int
    labels: Mapping[str, list[str]]
    layers: Mapping[str, Array]
    graphs: Mapping[str, tuple[Blob, ...]]
    device: str = "cpu"

    @property
    def parts(self) -> Sequence[str]:
        return list(PARTS)

    @cached_property
    def _running(self) -> tuple[Splitter, Runtime]:
        """Started on first use, which is after any fork: threads and CUDA survive none."""
        require_extra("neural", "a model with an encoder")
        graphs = [blob.data for blob in self.graphs[self.device] if blob.data]
        if not graphs:
            raise ModelError(f"this copy of the model has no weights for the {self.device}")
        return Splitter(self.tokenizer, self.markers), Runtime(graphs, self.device, self.window)

    def read(self, sentences: Iterable[Sequence[str]]) -> Beliefs:
        """Run the network over some sentences."""
        splitter, runtime = self._running
        vectors = (runtime.vectors(splitter.split(words)) for words in sentences if words)
        return gather_beliefs(Reading(each, self.layers) for each in vectors)

    def beliefs(self, batch: BatchEvents) -> Beliefs:
        """A batch's, which are worked out once."""
        if self.kind not in batch.notes:
            words, bounds = batch.tables.words, batch.tables.first_word.tolist()
            batch.notes[self.kind] = self.read(words[start:end] for start, end in pairwise(bounds))
        beliefs: Beliefs = batch.notes[self.kind]
        return beliefs

    def best_tags(self, beliefs: Beliefs) -> list[str]:
        """Each word's likeliest."""
        rows = beliefs["tag"]
        order = np.lexsort((-rows.value, rows.left))
        best = order[np.flatnonzero(np.diff(rows.left, prepend=-1))]
        return [self.labels["tag"][label] for label in rows.label[best].tolist()]

    def score(self, batch: BatchEvents, parts: Sequence[str], k: int | None) -> dict[str, Floats]:
        return {e.part: batch[e.family].totals(e.values) for e in self.reasons(batch, parts)}

    def reasons(self, batch: BatchEvents, parts: Sequence[str]) -> Iterator[Evidence]:
        for part in parts:
            form = f"the encoder on {part}: ", "claim from.word to.word"
            yield Evidence(part, PARTS[part], on_grid(self._values(batch, part)), form)

    def _values(self, batch: BatchEvents, part: str) -> Floats:
        beliefs, events = self.beliefs(batch), batch[PARTS[part]]
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))

        def pair(head: str) -> Floats:
            return beliefs[head].find(left, right)

        def labelled(rows: Claims, names: Sequence[str]) -> Floats:
            numbers = {symbol(name): number for number, name in enumerate(names)}
            keys, inverse = np.unique(events.column("claim"), return_inverse=True)
            known: Ints = np.array([numbers.get(k, len(names)) for k in keys.tolist()], np.int64)
            return rows.find(left, right, known[inverse])

        match part:
            case "spans":
                return pair("phrase")
            case "labels":
                return labelled(beliefs["chain"], self.labels["chain"]) - pair("phrase")
            case "likely brackets":
                return np.exp(labelled(*self._brackets(beliefs))) - 0.5
            case "tags":
                return labelled(beliefs["tag"], self.labels["tag"])
            case "governors":
                return pair("governor")
            case "link kinds":
                return labelled(beliefs["link"], self.labels["link"]) - pair("governor")
            case "likely governors":
                return np.exp(pair("governor")) - 0.5
            case "junctions":
                return pair("junction")
            case _:
                return sigmoid(pair("junction")) - 0.5

    def _brackets(self, beliefs: Beliefs) -> tuple[Claims, list[str]]:
        """The log-probability that a span has a label anywhere in its chain, and the labels."""
        chains, split = beliefs["chain"], [chain.split(" ") for chain in self.labels["chain"]]
        names = sorted({name for chain in split for name in chain})
        holds = np.array([[name in chain for name in names] for chain in split])
        row, label = np.nonzero(holds[chains.label])
        spans = (chains.left << 42) + ((chains.right - chains.left) << 21)
        _, first, bracket = np.unique(spans[row] + label, return_index=True, return_inverse=True)
        likelihood = np.bincount(bracket, chain_probabilities(beliefs)[row])
        logs = np.log(np.maximum(likelihood, np.exp(FLOOR)))
        return Claims(chains.left[row[first]], chains.right[row[first]], label[first], logs), names

    def save(self, folder: Writer) -> Record:
        folder.put_bytes("tokenizer.json", self.tokenizer.encode())
        for name, weights in self.layers.items():
            folder.put_values(name, weights)
        return {
            "name": self.name,
            "markers": list(self.markers),
            "window": self.window,
            "labels": self.labels,
            "shapes": {name: weights.shape for name, weights in self.layers.items()},
            "graphs": {
                name: list(map(folder.put_blob, each)) for name, each in self.graphs.items()
            },
        }

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        return cls(
            record["name"],
            folder.data("tokenizer.json").decode(),
            Markers(*record["markers"]),
            record["window"],
            record["labels"],
            {name: folder.values(name, shape) for name, shape in record["shapes"].items()},
            {name: tuple(map(folder.blob, each)) for name, each in record["graphs"].items()},
            folder.device,
        )
