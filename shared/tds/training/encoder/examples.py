"""Trees as the encoder's training examples: each sentence's pieces and its gold parts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from tds.core.arrays import Floats, Ints
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.families import EMPTY_VOCABULARY, BatchEvents
from tds.ranking.scoring.encoder.output_layers import (
    ENTITY_LAYERS,
    FUNCTION_LAYER,
    OUTPUT_LAYERS,
    TREE_LAYERS,
)
from tds.ranking.scoring.encoder.subwords import Subwords, SubwordTokenizer
from tds.syntax.probabilities import NO_NAME, Part, Probabilities
from tds.syntax.span_tree import SpanTree

UNKNOWN = -1
"""The number of a label that the network lacks. It adds nothing to the loss."""
_NO_PARTS = np.zeros((0, 3), np.int64)


@dataclass(frozen=True)
class EncoderExample:
    """For each output layer, a row for each gold part: its two words and its label's number. A
    teacher's parts have `weights`, which are their probabilities; a tree's all weigh 1."""

    pieces: Subwords
    parts: dict[str, Ints]
    weights: dict[str, Floats] = field(default_factory=dict)

    def weights_of(self, layer: str) -> Floats:
        """One for each of a layer's parts."""
        return self.weights.get(layer, np.ones(len(self.parts[layer])))

    @property
    def words(self) -> int:
        """The sentence's length."""
        return len(self.pieces.shapes) - 2


class ExampleMaker:
    """Numbers each output layer's labels as it meets them, after the `known` ones."""

    def __init__(self, subwords: SubwordTokenizer, known: Mapping[str, Sequence[str]]) -> None:
        self._subwords, self.adds_labels = subwords, True
        self._numbers = {
            layer.name: {label: n for n, label in enumerate(known.get(layer.name, ()))}
            for layer in OUTPUT_LAYERS
        }

    @property
    def labels(self) -> dict[str, list[str]]:
        """Each layer's, in the order of their numbers."""
        return {name: list(numbers) for name, numbers in self._numbers.items()}

    def _numbered(self, layer: str, labels: Sequence[str]) -> Ints:
        numbers = self._numbers[layer]
        if self.adds_labels:
            return np.array([numbers.setdefault(each, len(numbers)) for each in labels], np.int64)
        return np.array([numbers.get(each, UNKNOWN) for each in labels], np.int64)

    def examples(
        self, packed: PackedForest, annotated: Sequence[SpanTree | None]
    ) -> Iterator[EncoderExample]:
        """One for each tree. `annotated` has the trees with their function tags, and None for one
        whose treebank has none."""
        batch, by_sentence = BatchEvents(replace(packed), EMPTY_VOCABULARY), {}
        by_sentence[FUNCTION_LAYER.name] = list(map(self._function_parts, annotated))
        by_sentence |= {layer.name: [_NO_PARTS] * len(annotated) for layer in ENTITY_LAYERS}
        for layer in TREE_LAYERS:
            events, names = batch[layer.family], batch.view.texts
            left, right = (events.column(end).view(np.int64) for end in ("left", "right"))
            order = np.lexsort((right, left))
            texts = [names[key] for key in events.column("claim")[order].tolist()]
            start = packed.first_word[packed.word_sentence[left[order]]]
            label = self._numbered(layer.name, texts)
            rows = np.column_stack([left[order] - start, right[order] - start, label])
            cuts = np.searchsorted(left[order], packed.first_word[1:-1])
            by_sentence[layer.name] = np.split(rows, cuts)
        for sentence, (start, end) in enumerate(pairwise(packed.first_word.tolist())):
            parts = {name: rows[sentence] for name, rows in by_sentence.items()}
            yield EncoderExample(self._subwords.split(packed.words[start:end]), parts)

    def taught(self, words: Sequence[str], teacher: Probabilities) -> EncoderExample:
        """From another parser's probabilities. A pair's layer and its labeller share their rows."""
        phrases = defaultdict[tuple[int, int], float](float)
        for first, last, _, probability in teacher.phrases:
            phrases[first, last] += probability
        functions = [
            (a, b, label, phrases[a, b] * share) for a, b, label, share in teacher.functions
        ]
        for first, last, _, weight in functions:
            phrases[first, last] -= weight
        functions += [(*span, "", rest) for span, rest in phrases.items() if functions and rest > 0]
        plain = {} if teacher.names is None else dict.fromkeys(range(len(words)), 1.0)
        for word, _, _, probability in teacher.names or ():
            plain[word] -= probability
        others = [(word, word, NO_NAME, rest) for word, rest in plain.items() if rest > 0]
        by_layer: dict[str, Sequence[Part]] = {
            "name": [*(teacher.names or ()), *others], "gender": teacher.genders or (),
            "tag": teacher.tags, "chain": teacher.phrases, "link": teacher.links,
            "junction": teacher.junctions, FUNCTION_LAYER.name: functions,
        }  # fmt: skip
        parts, weights = {}, {}
        for layer, rows in by_layer.items():
            numbers = self._numbers[layer]
            numbered = [
                (left, right, numbers.get(label, UNKNOWN)) for left, right, label, _ in rows
            ]
            parts[layer] = np.array(numbered, np.int64).reshape(-1, 3)
            weights[layer] = np.array([row[3] for row in rows], float)
        for pairs, labeller in ("phrase", "chain"), ("governor", "link"):
            parts[pairs], weights[pairs] = parts[labeller], weights[labeller]
        return EncoderExample(self._subwords.split(words), parts, weights)

    def _function_parts(self, tree: SpanTree | None) -> Ints:
        phrases = tree.phrases if tree else ()
        labels = [" ".join(n for n in chain.split(" ") if "-" in n[1:]) for *_, chain in phrases]
        spans = np.array([(start, end - 1) for start, end, _ in phrases], np.int64).reshape(-1, 2)
        return np.column_stack([spans, self._numbered(FUNCTION_LAYER.name, labels)])


def in_steps(
    examples: Sequence[EncoderExample], pieces: int, random: np.random.Generator
) -> Iterator[list[EncoderExample]]:
    """One pass, in steps of so many `pieces`. A step's sentences are of like length, so that there
    is little padding."""
    sizes = np.array([len(example.pieces.ids) for example in examples])
    order = np.argsort(sizes + random.uniform(0, 2, len(sizes)))
    step = np.cumsum(sizes[order]) // pieces
    groups = np.split(order, np.flatnonzero(np.diff(step)) + 1) if len(order) else []
    return ([examples[n] for n in groups[group]] for group in random.permutation(len(groups)))
