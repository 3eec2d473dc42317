"""Many phrase trees as one table of nodes."""

from functools import cached_property

import numpy as np

from tds.core.arrays import Ints, Mask, offsets
from tds.formats.columns import Columns

from .heads import basic_label, head_place


class Nodes:
    """Roots, phrases, tags and words, each before all that is below it, which reaches up to its
    `stop`. A node's words go from its `start` up to its `end`, and count through all the sentences.
    A root's `parent` is -1. `masks` keeps what a pattern has worked out."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.masks = columns, dict[int, Mask]()
        starts = columns["phrase.start"] + columns.firsts("word")[:-1].repeat(columns["phrase"])
        words, phrases = np.arange(len(columns["word.up"])), np.arange(len(starts))
        begun = offsets(np.bincount(starts, minlength=len(words)))[1:]
        self._phrases, self._tags = phrases + 2 * starts, begun + 2 * words
        self._starts, self._words, self.size = starts, words, len(starts) + 2 * len(words)
        ups = columns["phrase.up"]
        above = np.where(ups > 0, self._phrases[phrases - ups], -1)
        self.parent = self._joined(above, self._phrases[begun - 1 - columns["word.up"]], self._tags)
        self.label = self._joined(
            columns["phrase.label"], columns["word.tag"], columns["word.leaf"]
        )
        self.is_word = np.zeros(self.size, bool)
        self.is_word[self._tags + 1] = True

    def _joined(self, phrases: Ints, tags: Ints, words: Ints) -> Ints:
        found = np.empty(self.size, np.int64)
        found[self._phrases], found[self._tags], found[self._tags + 1] = phrases, tags, words
        return found

    @cached_property
    def own(self) -> Ints:
        """Each node's own number."""
        return np.arange(self.size)

    @cached_property
    def start(self) -> Ints:
        """Its first word."""
        return self._joined(self._starts, self._words, self._words)

    @cached_property
    def end(self) -> Ints:
        """The word after its last."""
        after = self._words + 1
        return self._joined(self._starts + self.columns["phrase.size"], after, after)

    @cached_property
    def stop(self) -> Ints:
        """The node after the last one below it."""
        return self._tags[self.end - 1] + 2

    @cached_property
    def root(self) -> Ints:
        """That of its tree."""
        return np.maximum.accumulate(np.where(self.parent < 0, self.own, 0))

    @cached_property
    def by_parent(self) -> Ints:
        """The nodes in an order that has sisters side by side."""
        return np.argsort(self.parent, kind="stable")

    @cached_property
    def place(self) -> Ints:
        """Each one's in that order."""
        found = np.empty(self.size, np.int64)
        found[self.by_parent] = self.own
        return found

    @cached_property
    def children(self) -> tuple[Ints, Ints]:
        """Where each one's begin in that order, and where they end."""
        bounds = offsets(np.bincount(self.parent + 1, minlength=self.size + 1))
        return bounds[1:-1], bounds[2:]

    @cached_property
    def heads(self) -> Ints:
        """The place of each one's head among its children."""
        (first, last), found = self.children, np.zeros(self.size, np.int64)
        basic = [text and basic_label(text) for text in self.columns.strings]
        labels = list(map(basic.__getitem__, self.label[self.by_parent].tolist()))
        nodes = np.flatnonzero(last - first > 1)
        rows = zip(*(each[nodes].tolist() for each in (self.label, first, last)), strict=True)
        found[nodes] = [head_place(basic[label], tuple(labels[a:b])) for label, a, b in rows]
        return found
