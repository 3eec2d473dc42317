"""Stanford's lists: the best tree with no score, then `# Parse 1 with score -28.4` and its tree."""

import re
from collections.abc import Iterator

from tds.core.errors import InputError, excerpt
from tds.core.lines import Line
from tds.syntax.forest import NO_PARSE

from ..treebank import FAILURE_LINES
from ..whole_trees import whole_tree
from .builder import ListBuilder
from .lists import KBestList, parse_score

HEADER = re.compile(r"#[ \t]*Parse[ \t]+([0-9]{1,9})[ \t]+with[ \t]+score[ \t]+(.*)")


def read_stanford(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """The unscored tree repeats one of the list, so it counts only where no list follows it."""
    filled = (line for line in lines if line[1])
    builder: ListBuilder | None = None
    best: Line | None = None
    rank = 0
    for number, line in filled:
        header = HEADER.fullmatch(line)
        if header is None or (int(header[1]) == 1 and rank > 0) or builder is None:
            if builder is not None:
                yield _finished(builder, best)
            builder, best, rank = ListBuilder(source, number), None, 0
        if header is None:
            best = number, _tree(line, number, filled, source)
            continue
        rank += 1
        if int(header[1]) != rank:
            raise InputError(f"expected parse {rank}, found parse {header[1]}", source, number)
        tree_line, tree = next(filled, (number, ""))
        best = None
        score = parse_score(header[2], source, number)
        builder.add(_tree(tree, tree_line, filled, source), score, tree_line)
    if builder is not None:
        yield _finished(builder, best)


def _finished(builder: ListBuilder, best: Line | None) -> KBestList:
    if best is not None:
        builder.add(best[1], None, best[0])
    return builder.build()


def _tree(line: str, number: int, lines: Iterator[Line], source: str) -> str:
    if line.startswith(FAILURE_LINES):
        return NO_PARSE
    if not line.startswith("("):
        found = excerpt(line) if line else "the end of the file: the list is cut short"
        raise InputError(f"expected a tree, found {found}", source, number)
    return whole_tree(line, number, lines, source)
