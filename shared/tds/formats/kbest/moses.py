"""Moses-style lists: `sentence ||| score ||| tree`, with sentences numbered from 0."""

import re
from collections.abc import Iterator

from ...trees.errors import InputError, excerpt
from ..files import Line
from ..treebank import whole_tree
from .lists import KBestList, ListBuilder, parse_score

CANDIDATE = re.compile(r"([0-9]{1,18})[ \t]*\|\|\|[ \t]*([^ \t|]*)[ \t]*\|\|\|[ \t]*(?=\()")
MAX_GAP = 10_000


def read_moses(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """A number that is left out is a sentence with no parse. Candidates may be in any order and
    may repeat, but each sentence's must be together."""
    builder: ListBuilder | None = None
    current = -1
    for number, line in lines:
        if not line:
            continue
        found = CANDIDATE.match(line)
        if found is None:
            cause = f"expected 'sentence ||| score ||| tree', found {excerpt(line)}"
            raise InputError(cause, source, number)
        sentence = int(found[1])
        if not current <= sentence <= current + MAX_GAP:
            cause = (
                f"sentence {sentence} is out of place after {current + 1} sentences: numbers must "
                f"count up from 0, with no gap over {MAX_GAP:,} (`sort -s -n` orders such a file)"
            )
            raise InputError(cause, source, number)
        while builder is None or current < sentence:
            if builder is not None:
                yield builder.build()
            current += 1
            builder = ListBuilder(source, number, current)
        tree = whole_tree(line[found.end() :], number, lines, source)
        builder.add(tree, parse_score(found[2], source, number), number)
    if builder is not None:
        yield builder.build()
