"""A phrase tree as a flat list of labelled spans, which is what a chart gives."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .forest import NO_PARSE, Forest, Node, Phrase, phrases_under

_FUNCTION_TAGS = re.compile(r"(?<=[^ -])-[^ -][^ ]*")


class SpanTree(NamedTuple):
    """Tagged words, and the phrases over them in sorted order. The root is left out. A sentence
    with no parse has no words. Labels have their function tags, if those were read."""

    words: Sequence[str] = ()
    tags: Sequence[str] = ()
    phrases: Sequence[Phrase] = ()

    @classmethod
    def of(cls, forest: Forest, root: Node | None) -> "SpanTree":
        """One of a forest's trees."""
        return cls(forest.words, *phrases_under(root)) if root else cls()

    def add_to(self, forest: Forest) -> Node | None:
        """Put the tree into a forest, and return its root."""
        return forest.add_spans(list(self.words), list(self.tags), list(self.phrases))

    def bare(self) -> "SpanTree":
        """The tree without function tags.

        >>> SpanTree(["Go"], ["VB"], [(0, 1, "S-IMP VP")]).bare().phrases
        [(0, 1, 'S VP')]
        """
        phrases = [(a, b, _FUNCTION_TAGS.sub("", c) if "-" in c else c) for a, b, c in self.phrases]
        return self._replace(phrases=phrases)

    def bracketed(self) -> str:
        """The tree on one line, under `ROOT`.

        >>> phrases = [(0, 1, "NP"), (0, 2, "S"), (1, 2, "S VP")]
        >>> SpanTree(["we", "go"], ["N", "V"], phrases).bracketed()
        '(ROOT (S (NP (N we)) (S (VP (V go)))))'
        """
        opening, closing = [""] * len(self.words), [1] * len(self.words)
        for start, end, chain in self.phrases:
            opening[start] = f"({chain.replace(' ', ' (')} {opening[start]}"
            closing[end - 1] += chain.count(" ") + 1
        # NLTK takes `\)` for an escaped bracket.
        words = [f"{word} " if word.endswith("\\") else word for word in self.words]
        leaves = zip(opening, self.tags, words, closing, strict=True)
        inside = " ".join([f"{opens}({tag} {word}{')' * n}" for opens, tag, word, n in leaves])
        return f"(ROOT {inside})" if inside else NO_PARSE
