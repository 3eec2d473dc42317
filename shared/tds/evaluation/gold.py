"""Comparing a batch of candidates with its gold trees, all brackets at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tds.conversion.single import structure_of
from tds.core.arrays import Floats, Ints, distinct, hash_columns, sums
from tds.forest.packed_forest import PackedForest
from tds.syntax.forest import ROOT, Forest
from tds.syntax.labels import tally_tree
from tds.syntax.span_tree import SpanTree
from tds.syntax.structure import Structure
from tds.syntax.tree_text import TreeText

from .metrics import SAME_LABEL, Counts, GoldStandard, Match, brackets, match, span_offsets


@dataclass(frozen=True)
class Brackets:
    """The distinct brackets of a batch, and how many times each candidate has each."""

    candidate: Ints
    bracket: Ints
    repeats: Ints
    node: Ints
    """A phrase that has each bracket."""

    @classmethod
    def of(cls, packed: PackedForest, start: Ints, end: Ints) -> "Brackets":
        """`start` and `end` are each node's span, once punctuation is left out."""
        names = [SAME_LABEL.get(label, label) for label in packed.labels]
        numbers = {name: number for number, name in enumerate(names)}
        label = np.array([numbers[name] for name in names], np.int64).take(packed.node_label)
        counted = (packed.node_arity > 0) & (start < end) & (label != numbers.get(ROOT, -1))
        nodes = np.flatnonzero(counted)
        kept, inverse = distinct(hash_columns(label[nodes], start[nodes], end[nodes]))
        of_node = np.full(len(label), -1)
        of_node[nodes] = inverse
        uses = packed.phrase_uses
        bracket = of_node.take(uses.row)
        candidate, bracket = uses.candidate[bracket >= 0], bracket[bracket >= 0]
        pairs, pair_of = distinct(hash_columns(candidate, bracket))
        return cls(candidate[pairs], bracket[pairs], np.bincount(pair_of), nodes[kept])


class BatchGold:
    """A batch's gold trees, read without function tags as the candidates are."""

    def __init__(self, packed: PackedForest, trees: Sequence[TreeText | SpanTree]) -> None:
        self._packed = packed
        self._forests = [Forest() for _ in trees]
        self._roots = [tree.add_to(f) for tree, f in zip(trees, self._forests, strict=True)]
        self._standards: dict[int, GoldStandard] = {}
        self._counts: dict[tuple[int, int], Counts] = {}
        self._places: list[list[int]] = []
        wanted: list[Counter[tuple[str, int, int]]] = []
        places = [0]
        for forest, root, size in zip(
            self._forests, self._roots, packed.sentence_words, strict=True
        ):
            spans = span_offsets([node.label.name for node in forest.nodes if not node.children])
            spans = [places[-1] + offset for offset in spans]
            self._places.append(spans)
            wanted.append(Counter(brackets(root, spans)))
            places += spans[1 : size + 1]
        self.gold_size = np.array([counter.total() for counter in wanted], np.int64)
        self.test_size, self.matched = self._match(np.array(places), wanted)

    def _match(
        self, places: Ints, wanted: list[Counter[tuple[str, int, int]]]
    ) -> tuple[Ints, Ints]:
        packed = self._packed
        start, end = places[packed.node_start], places[packed.node_start + packed.node_length]
        found = Brackets.of(packed, start, end)
        names = [SAME_LABEL.get(label, label) for label in packed.labels]
        sentences = packed.word_sentence[packed.node_start]
        rows = (
            column[found.node].tolist() for column in (sentences, packed.node_label, start, end)
        )
        in_gold = np.array(
            [wanted[s].get((names[label], a, b), 0) for s, label, a, b in zip(*rows, strict=True)]
        )
        matched = np.minimum(found.repeats, in_gold[found.bracket])
        test, both = (sums(found.candidate, n, packed.candidates) for n in (found.repeats, matched))
        return test.astype(np.int64), both.astype(np.int64)

    def f_scores(self) -> Floats:
        """Each candidate's bracket F1, from 0 to 1."""
        size = self.gold_size[self._packed.candidate_sentence] + self.test_size
        return np.where(size > 0, 2 * self.matched / np.maximum(size, 1), 1.0)

    def label_tallies(self) -> Counter[str]:
        """What is amiss with the gold's labels, if anything."""
        return sum(map(tally_tree, map(SpanTree.of, self._forests, self._roots)), Counter[str]())

    def structure(self, sentence: int) -> Structure:
        """A sentence's gold TDS."""
        return structure_of(self._forests[sentence], self._roots[sentence])

    def counts(self, sentence: int, choice: int | SpanTree) -> Counts:
        """The counts for the candidate of some rank, for no parse (-1), or for any tree."""
        if sentence not in self._standards:
            self._standards[sentence] = GoldStandard(self.structure(sentence))
        standard = self._standards[sentence]
        if isinstance(choice, SpanTree):
            found = structure_of(forest := Forest(), choice.add_to(forest))
            return standard.counts(found, self.brackets(sentence, choice))
        if (sentence, choice) not in self._counts:
            self._counts[sentence, choice] = standard.counts(*self._candidate(sentence, choice))
        return self._counts[sentence, choice]

    def brackets(self, sentence: int, tree: SpanTree | TreeText) -> Match:
        """How any tree's brackets match."""
        places, root = self._places[sentence], tree.add_to(Forest())
        return match(brackets(self._roots[sentence], places), brackets(root, places))

    def _candidate(self, sentence: int, choice: int) -> tuple[Structure, Match]:
        wanted = int(self.gold_size[sentence])
        if choice < 0:
            return Structure((), (), None), Match(wanted)
        row = int(self._packed.first_candidate[sentence]) + choice
        found = Match(wanted, int(self.test_size[row]), int(self.matched[row]))
        return self._packed.structure(row), found
