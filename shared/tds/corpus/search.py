"""Finding phrases and blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from ..core.errors import InputError
from ..core.printing import printable
from ..formats.tables import shown
from ..trees.block_tree import BlockTree
from ..trees.parse import Parse
from ..trees.structure import Structure
from .block_patterns import BlockPattern
from .outlines import outline
from .questions import Answer, Row, grouping_by, no_such_field
from .row_tests import RowTest, passing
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


COLUMNS = ("start", "end", "text", "head", "lemma", "left", "right", "sentence_text", "confidence")
"""A row's, after its source and its record's fields."""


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


class Search:
    """One pattern, and tests of what it finds, which are checked at once."""

    def __init__(self, tree: str | None, block: str | None, find: str | None, *where: str) -> None:
        if [tree, block, find].count(None) != 2:
            raise InputError("give one pattern: for a tree, for a block, or a ready one to find")
        if find is not None and find not in READY:
            raise InputError(f"the ready patterns are {', '.join(READY)}")
        given = ("block", block or "") if tree is None else ("tree", tree)
        self.language, self.text = READY[find] if find else given
        self._pattern = (TreePattern if self.language == "tree" else BlockPattern)(self.text)
        self._tests, self._needs_penn_tags = list(map(RowTest, where)), find == "passives"

    def kept(self, answers: Iterator[Answer]) -> Iterator[Answer]:
        """What passes the tests."""
        return passing(answers, self._tests, COLUMNS) if self._tests else answers

    def found(self, parse: Parse) -> Iterable[tuple[range, int]]:
        """The words of each match, and its head."""
        is_ud = self._needs_penn_tags and parse.structure.annotation
        if is_ud and not BlockTree(parse.structure).is_english:
            raise InputError(
                "`passives` needs English with Penn's tags, and this UD has none", *parse.place
            )
        if isinstance(self._pattern, BlockPattern):
            return self._pattern.matches(parse)
        spans = list(self._pattern.matches(parse))
        ranks = _ranks(parse.structure) if spans else []
        return [(words, min(words[::-1], key=ranks.__getitem__)) for words in spans]


_search = lru_cache(maxsize=8)(Search)


def matches(parse: Parse, pattern: Sequence[str | None], outlines: bool = False) -> list[Row]:
    """From the left, and the outer before the inner. `pattern` has the first three arguments of a
    `Search`. With `outlines`, rows have their structures."""
    search, location, rows = _search(*pattern), parse.located, []
    text, first = location.text, location.start or 0
    for words, head in sorted(search.found(parse), key=lambda m: (m[0].start, -m[0].stop)):
        start, end = location.bounds(words)
        own = *map(location.text_of, (words, range(head, head + 1))), parse.structure.lemma(head)
        context = text[: start - first].rstrip(), text[end - first :].lstrip(), text
        rows.append(dict(zip(COLUMNS, (start, end, *own, *context, parse.confidence), strict=True)))
    more = {"outline": outline(parse)} if outlines and rows else {}
    return [row | more for row in rows] if more else rows


def concordance_line(row: Row, columns: int, is_bold: bool) -> str:
    """The matches start in one column. The text after them is cut at the edge, and they are not."""
    from rich.cells import cell_len

    left, found, right = (
        printable(shown(text)) for text in (row["left"][-200:], row["text"], row["right"][:400])
    )
    place, room = printable(f"{row['source']}:{row['sentence']}"), columns // 4
    left = left[-room:]
    while cell_len(left) > room:
        left = left[1:]
    line = f"{place.ljust(room)} {' ' * (room - cell_len(left))}{left}  "
    while right and cell_len(line + found + right) + 4 > columns:
        right = right[: -max(1, len(line + found + right) + 4 - columns)]
    found = f"\x1b[1m{found}\x1b[0m" if is_bold else f"[{found}]"
    return f"{line}{found}  {right}".rstrip() + "\n"


def tally(rows: Iterable[Row], name: str) -> list[Row]:
    """How many rows have each value of a field, the commonest first."""
    counts, first, group_of = Counter[object](), Row(), grouping_by(name)
    for row in rows:
        counts[group_of(row)] += 1
        first = first or row
    if list(counts) == [None] and name not in first:
        raise no_such_field(name, first)
    title = f"meta.{name}" if name == "count" else name
    return [{title: value, "count": count} for value, count in counts.most_common()]
