"""A phrase tree as columns, which patterns search."""

from typing import Final

from .forest import ROOT
from .span_tree import SpanTree


class NodeTable:
    """The root, the phrases, the tags and the words, each before all that is below it. A node's
    words reach from its start up to its end, and what is below it has the rows up to its stop."""

    def __init__(self, tree: SpanTree) -> None:
        self.labels: Final[list[str]] = []
        self.parents: Final[list[int]] = []
        self.children: Final[list[list[int]]] = []
        self.starts: Final[list[int]] = []
        self.ends: Final[list[int]] = []
        self.stops: Final[list[int]] = []
        words, tags, phrases = list(tree.words), list(tree.tags), list(tree.phrases)
        above, last = self._add(ROOT, -1, 0, len(words)), 0
        for word in range(len(words)):
            first = last
            while last < len(phrases) and phrases[last][0] == word:
                last += 1
            for place in range(last - 1, first - 1, -1):
                for label in phrases[place][2].split(" "):
                    above = self._add(label, above, word, phrases[place][1])
            above = self._add(
                words[word], self._add(tags[word], above, word, word + 1), word, word + 1
            )
            while above >= 0 and self.ends[above] == word + 1:
                self.stops[above] = len(self.labels)
                above = self.parents[above]

    def _add(self, label: str, parent: int, start: int, end: int) -> int:
        row = len(self.labels)
        if parent >= 0:
            self.children[parent].append(row)
        self.labels.append(label)
        self.parents.append(parent)
        self.children.append([])
        self.starts.append(start)
        self.ends.append(end)
        self.stops.append(row + 1)
        return row
