"""Finding phrases and blocks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..trees.errors import InputError
from ..trees.parse import Parse
from ..trees.structure import Structure
from .block_patterns import BlockPattern
from .reading import CorpusSentence, Row
from .tree_patterns import TreePattern

_FINITE = "/^(MD|VB[DPZ])$/"
_AUXILIARIES = "be|am|is|are|was|were|been|being|'m|'re|get|gets|got|getting"
READY = {
    "noun-phrases": ("tree", "NP"),
    "clauses": ("tree", f"S|SINV|SQ [< {_FINITE} | < (VP [< {_FINITE} | < (VP < {_FINITE})])]"),
    "relative-clauses": ("block", "role=relative !junction"),
    "passives": ("block", f"tag=VBN functional={_AUXILIARIES}"),
    "questions": ("tree", "SBARQ|SQ !> SBARQ|SQ"),
    "coordinations": ("block", "kind=coordination"),
}  # fmt: skip
"""Each one's language and pattern."""


COLUMNS = ("sentence", "start", "end", "text", "head", "lemma", "sentence_text", "confidence")
"""A row's, after its source and its record's fields."""


class Match(NamedTuple):
    """Some `words` of a sentence, and their `head`."""

    sentence: CorpusSentence
    words: range
    head: int

    def row(self) -> Row:
        """As it is written."""
        sentence, (start, end) = self.sentence, self.sentence.bounds(self.words)
        head = (
            sentence.text(range(self.head, self.head + 1)),
            sentence.parse.structure.lemma(self.head),
        )
        own = sentence.number, start, end, sentence.text(self.words), *head
        values = *own, sentence.location.text, sentence.parse.confidence
        return sentence.row(dict(zip(COLUMNS, values, strict=True)))


def _ranks(structure: Structure) -> list[tuple[int, int, int]]:
    """A phrase's head is its word that ranks first: content before functional words and those
    before the rest, then the highest block, then the first. In a block it is the last word."""
    ranks, depths = [(2, 0, 0)] * len(structure.words), {id(structure.root): 0}
    for block in structure.blocks():
        depth = depths[id(block)]
        depths.update((id(other), depth + 1) for other in block.dependents)
        depths.update((id(other), depth) for other in block.conjuncts)
        for kind, words in enumerate((block.content, block.functional)):
            for word in words:
                ranks[word] = kind, depth, words[0]
    return ranks


class Search:
    """One pattern, which is checked at once."""

    def __init__(self, tree: str | None, block: str | None, find: str | None) -> None:
        if [tree, block, find].count(None) != 2:
            raise InputError("give one pattern: for a tree, for a block, or a ready one to find")
        if find is not None and find not in READY:
            raise InputError(f"the ready patterns are {', '.join(READY)}")
        given = ("block", block or "") if tree is None else ("tree", tree)
        self.language, self.text = READY[find] if find else given
        self._pattern = (TreePattern if self.language == "tree" else BlockPattern)(self.text)
        self._needs_penn_tags = find == "passives"

    def _found(self, parse: Parse) -> Iterable[tuple[range, int]]:
        if self._needs_penn_tags and parse.structure.annotation:
            raise InputError(
                "`passives` needs English with Penn's tags, and this is UD", *parse.place
            )
        if isinstance(self._pattern, BlockPattern):
            return self._pattern.matches(parse)
        spans = list(self._pattern.matches(parse))
        ranks = _ranks(parse.structure) if spans else []
        return [(words, min(words[::-1], key=ranks.__getitem__)) for words in spans]

    def matches(self, sentences: Iterable[CorpusSentence]) -> Iterator[Match]:
        """In each sentence from the left, and the outer before the inner."""
        for sentence in sentences:
            found = sorted(self._found(sentence.parse), key=lambda m: (m[0].start, -m[0].stop))
            yield from (Match(sentence, *each) for each in found)
        if isinstance(self._pattern, TreePattern):
            self._pattern.finish()
