"""Berkeley's lists: score columns and a tree on each line, and a blank line after each list."""

import re
from collections.abc import Iterator

from ..errors import InputError, excerpt
from ..files import Line
from ..treebank import whole_tree
from .lists import NUMBER, KBestList, ListBuilder, parse_score

CANDIDATE = re.compile(rf"(?:{NUMBER}[ \t]+){{0,2}}?(?:({NUMBER})[ \t]+)?(?=\()")


def read_berkeley(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """Scores are natural logs, and the tree's own is the last of up to three columns."""
    builder: ListBuilder | None = None
    for number, line in lines:
        if not line:
            if builder is not None:
                yield builder.build()
            builder = None
            continue
        found = CANDIDATE.match(line)
        if found is None:
            cause = f"expected up to three scores and a tree, found {excerpt(line)}"
            raise InputError(cause, source, number)
        score = parse_score(found[1], source, number) if found[1] else None
        builder = builder or ListBuilder(source, number)
        builder.add(whole_tree(line[found.end() :], number, lines, source), score, number)
    if builder is not None:
        yield builder.build()
