"""Finding phrases and blocks."""

from collections.abc import Iterable
from functools import lru_cache

from tds.core.errors import InputError
from tds.meaning.document import Context
from tds.meaning.sentence import Meaning
from tds.syntax.structure import Structure

from .block_patterns import BlockPattern
from .kinds import Search
from .outlines import outline
from .rows import Row
from .tree_patterns import TreePattern

_FINITE = "/^(MD|VB[DPZ])$/"
_AUXILIARIES = "be|am|is|are|was|were|been|being|'m|'re|m|re|get|gets|got|gotten|getting"
READY = {
    "noun-phrases": ("tree", "NP"),
    "clauses": ("tree", f"S|SINV|SQ [< {_FINITE} | < (VP [< {_FINITE} | < (VP < {_FINITE})])]"),
    "relative-clauses": ("block", "role=relative !junction"),
    "passives": ("block", f"tag=VBN functional={_AUXILIARIES}"),
    "questions": ("tree", "SBARQ|SQ !> SBARQ|SQ"),
    "coordinations": ("block", "kind=coordination"),
}  # fmt: skip
"""Each one's language and pattern."""


def _ranks(structure: Structure) -> list[tuple[int, int, int]]:
    """A phrase's head is its word that ranks first: content before functional words and those
    before the rest, then the highest block, then the first. In a block it is the last word."""
    ranks = [(2, 0, 0)] * len(structure.words)
    blocks = [(structure.root, 0)] if structure.root else []
    for block, depth in blocks:
        for other in block.dependents:
            blocks.append((other, depth + 1))
        for other in block.conjuncts:
            blocks.append((other, depth))
        for word in block.content:
            ranks[word] = 0, depth, block.content[0]
        for word in block.functional:
            ranks[word] = 1, depth, block.functional[0]
    return ranks


class Matcher:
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
        self.asks_status = self.language == "block" and "status" in self.text

    def _found(self, meaning: Meaning, context: Context | None) -> Iterable[tuple[range, int]]:
        """The words of each match, and its head."""
        parse = meaning.sentence
        is_ud = self._needs_penn_tags and parse.structure.annotation
        if is_ud and not parse.block_tree.is_english:
            raise InputError(
                "`passives` needs English with Penn's tags, and this UD has none", *parse.place
            )
        if isinstance(self._pattern, BlockPattern):
            return self._pattern.matches(meaning, context)
        spans = list(self._pattern.matches(parse))
        ranks = _ranks(parse.structure) if spans else []
        return [(words, min(words[::-1], key=ranks.__getitem__)) for words in spans]

    def rows(self, meaning: Meaning, context: Context | None, outlines: bool) -> list[Row]:
        """From the left, and the outer before the inner. With `outlines` they have structures."""
        parse, location, rows = meaning.sentence, meaning.sentence.located, []
        text, first = location.text, location.start or 0
        found = sorted(self._found(meaning, context), key=lambda m: (m[0].start, -m[0].stop))
        for words, head in found:
            start, end = location.bounds(words)
            own = (
                *map(location.text_of, (words, range(head, head + 1))),
                parse.structure.lemma(head),
            )
            around = text[: start - first].rstrip(), text[end - first :].lstrip(), text
            values = start, end, *own, *around, parse.confidence
            rows.append(dict(zip(Search.columns, values, strict=True)))
        more = {"outline": outline(parse)} if outlines and rows else {}
        return [row | more for row in rows] if more else rows


matcher_of = lru_cache(maxsize=8)(Matcher)
