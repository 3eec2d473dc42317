"""The packed forest: a batch of candidates as flat tables, in which each distinct phrase and
block is one row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from tds.conversion.single import CATEGORIES
from tds.core.arrays import (
    Floats,
    Ints,
    Uses,
    decode_column,
    encode_column,
    ints,
    offsets,
    owners,
    reachable,
)
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.span_lists import AnyList, SpanList, forest_of
from tds.syntax.span_tree import SpanTree
from tds.syntax.structure import Block, Structure
from tds.syntax.tree_text import TreeText

from .packing import Packer
from .pairs import derived_category, original_category


@dataclass(frozen=True, eq=False)
class PackedForest:
    """Sentences, their candidates in rank order, and the nodes and blocks that they share.

    Rows and word positions count through the whole batch. A *node* is a phrase, or a tagged word
    (a leaf, of arity 0). A *core* is the words that a block owns, each with its role. Children
    come before parents, and are listed end to end as the distance back from their parent's row;
    a block's conjuncts come before its dependents. A node's or block's head is a leaf, and
    `block_categories` is a `category_pair`.
    """

    labels: list[str]
    words: list[str]
    parser_scores: Floats
    sentence_words: Ints
    sentence_candidates: Ints
    candidate_node: Ints
    candidate_block: Ints
    node_label: Ints
    node_head: Ints
    node_start: Ints
    node_length: Ints
    node_arity: Ints
    node_children: Ints
    core_size: Ints
    core_leaves: Ints
    core_roles: Ints
    block_core: Ints
    block_head: Ints
    block_start: Ints
    block_length: Ints
    block_categories: Ints
    block_conjuncts: Ints
    block_arity: Ints
    block_children: Ints

    @classmethod
    def from_lists(cls, lists: Iterable[AnyList]) -> "PackedForest":
        """Read and convert every candidate, as if it had no function tags."""
        packer = Packer()
        scores: list[float] = []
        for kbest in lists:
            forest, roots = forest_of(kbest)
            packer.add(forest, roots)
            scores += kbest.scores or [np.nan] * len(roots)
        columns = {name: ints(getattr(packer, name)) for name in _COLUMNS}
        return cls(list(packer.labels), packer.words, np.array(scores, np.float64), **columns)

    @classmethod
    def from_trees(cls, trees: Iterable[TreeText | SpanTree]) -> "PackedForest":
        """Each tree as the only candidate of its sentence."""
        return cls.from_lists(
            SpanList([tree], None)
            if isinstance(tree, SpanTree)
            else KBestList([tree.text], None, [tree.line or 0], tree.source)
            for tree in trees
        )

    def to_record(self) -> dict[str, Any]:
        """The tables as JSON data, with each numeric column packed."""
        columns = {
            name: encode_column(getattr(self, name)) for name in ("parser_scores", *_COLUMNS)
        }
        return {"labels": self.labels, "words": self.words, **columns}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "PackedForest":
        """The reverse of `to_record`."""
        scores = decode_column(record["parser_scores"]).astype(np.float64)
        columns = {name: decode_column(record[name]).astype(np.int64) for name in _COLUMNS}
        return cls(record["labels"], record["words"], scores, **columns)

    def lists_only(self) -> "PackedForest":
        """The sentences and candidates without nodes and blocks, which take nearly all the
        memory."""
        parts = {name: _NO_ROWS for name in _COLUMNS if name.startswith(("node", "core", "block"))}
        return replace(self, words=[], **parts)

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return len(self.candidate_node)

    @cached_property
    def first_word(self) -> Ints:
        """Each sentence's first word, then the number of words."""
        return offsets(self.sentence_words)

    @cached_property
    def first_candidate(self) -> Ints:
        """Each sentence's first candidate, then the number of candidates."""
        return offsets(self.sentence_candidates)

    @cached_property
    def word_sentence(self) -> Ints:
        """The sentence of each word."""
        return owners(self.sentence_words)

    @cached_property
    def candidate_sentence(self) -> Ints:
        """The sentence of each candidate."""
        return owners(self.sentence_candidates)

    @cached_property
    def candidate_rank(self) -> Ints:
        """Each candidate's place in its list, from 0."""
        return np.arange(self.candidates) - self.first_candidate[self.candidate_sentence]

    @cached_property
    def node_links(self) -> "Links":
        """Each phrase with each of its children."""
        return Links.of(self.node_arity, self.node_children)

    @cached_property
    def block_links(self) -> "Links":
        """Each block with each of its conjuncts and dependents."""
        return Links.of(self.block_arity, self.block_children)

    @cached_property
    def core_first(self) -> Ints:
        """Where each core's words start in `core_leaves`."""
        return offsets(self.core_size)

    @cached_property
    def phrase_uses(self) -> Uses:
        """The phrases of each candidate, without its leaves."""
        links = self.node_links
        inner = self.node_arity[links.child] > 0
        arity = np.bincount(links.parent[inner], minlength=len(self.node_arity))
        return reachable(self.candidate_node, arity, links.child[inner])

    @cached_property
    def block_uses(self) -> Uses:
        """The blocks of each candidate."""
        return reachable(self.candidate_block, self.block_arity, self.block_links.child)

    @cached_property
    def _block_rows(self) -> list[list[int]]:
        columns = (
            self.block_core, self.block_categories, self.block_conjuncts, self.block_links.first,
            self.block_links.child, self.core_first, self.core_roles,
            self.node_start[self.core_leaves], self.node_label[self.core_leaves],
        )  # fmt: skip
        return [column.tolist() for column in columns]

    def structure(self, candidate: int) -> Structure:
        """One candidate's TDS as scorers see it: with no roles, and categories by label."""
        cores, categories, conjuncts, first, child, core_first, roles, starts, tags = (
            self._block_rows
        )
        sentence = int(self.candidate_sentence[candidate])
        begin, end = self.first_word[sentence : sentence + 2].tolist()
        order = [int(self.candidate_block[candidate])]
        for row in order:
            order += child[first[row] : first[row + 1]]
        blocks: dict[int, Block] = {}
        word_tags = [""] * (end - begin)
        for row in reversed(order):
            own: tuple[list[int], ...] = ([], [], [], [])
            for member in range(core_first[cores[row]], core_first[cores[row] + 1]):
                own[roles[member]].append(starts[member] - begin)
                word_tags[starts[member] - begin] = self.labels[tags[member]]
            content, functional, punctuation, conjunctions = (tuple(sorted(w)) for w in own)
            below = tuple([blocks[other] for other in child[first[row] : first[row + 1]]])
            blocks[row] = Block(
                CATEGORIES[original_category(categories[row])],
                CATEGORIES[derived_category(categories[row])],
                content, functional, punctuation,
                below[conjuncts[row] :], below[: conjuncts[row]], conjunctions,
            )  # fmt: skip
        return Structure(tuple(self.words[begin:end]), tuple(word_tags), blocks[order[0]])

    @cached_property
    def _node_rows(self) -> list[list[int]]:
        columns = self.node_label, self.node_start, self.node_length
        return [c.tolist() for c in (*columns, self.node_links.first, self.node_links.child)]

    def tree(self, candidate: int) -> SpanTree:
        """One candidate's phrase tree."""
        labels, starts, lengths, first, child = self._node_rows
        root = int(self.candidate_node[candidate])
        begin, tags = starts[root], [""] * lengths[root]
        chains: dict[tuple[int, int], list[str]] = {}
        nodes = child[first[root] : first[root + 1]]
        for node in nodes:
            label, start = self.labels[labels[node]], starts[node] - begin
            if children := child[first[node] : first[node + 1]]:
                chains.setdefault((start, start + lengths[node]), []).append(label)
                nodes += children
            else:
                tags[start] = label
        phrases = sorted([(*span, " ".join(chain)) for span, chain in chains.items()])
        return SpanTree(self.words[begin : begin + len(tags)], tags, phrases)

    def best(self, values: Floats, k: int | None = None) -> Ints:
        """The rank of each sentence's highest value among its first `k`, the earliest on a tie;
        -1 for a sentence with no candidates."""
        ranks = np.full(len(self.sentence_words), -1)
        parsed = np.flatnonzero(self.sentence_candidates)
        if k is not None:
            values = np.where(self.candidate_rank < k, values, -np.inf)
        if len(parsed):
            winners = np.flatnonzero(values == self.list_maximum(values))
            firsts = winners[np.searchsorted(winners, self.first_candidate[parsed])]
            ranks[parsed] = self.candidate_rank[firsts]
        return ranks

    def of_first_best(self, values: Floats) -> Floats:
        """For each candidate, the value of the first in its list."""
        return values.take(self.first_candidate.take(self.candidate_sentence))

    def list_maximum(self, values: Floats) -> Floats:
        """For each candidate, the highest value in its list."""
        parsed = np.flatnonzero(self.sentence_candidates)
        highest = np.maximum.reduceat(values, self.first_candidate[parsed])
        return np.repeat(highest, self.sentence_candidates[parsed])


@dataclass(frozen=True)
class Links:
    """Parent and child rows in pairs, and where each parent's pairs start."""

    parent: Ints
    child: Ints
    first: Ints

    @classmethod
    def of(cls, arity: Ints, distances: Ints) -> "Links":
        """Decode a table's children."""
        parent = owners(arity)
        return cls(parent, parent - distances, offsets(arity))


_NO_ROWS: Any = np.zeros(0, np.int64)
_COLUMNS: Sequence[str] = [field.name for field in fields(PackedForest)][3:]
