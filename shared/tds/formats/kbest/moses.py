"""Moses-style lists: `sentence ||| score ||| tree`, or as Moses itself writes them,
`sentence ||| tree ||| features ||| score`. Sentences are numbered from 0."""

import re
from collections.abc import Iterator

from tds.core.errors import InputError, excerpt, notice
from tds.core.lines import Line

from ..whole_trees import whole_tree
from .builder import ListBuilder
from .lists import KBestList, parse_score

CANDIDATE = re.compile(r"([0-9]{1,18})[ \t]*\|\|\|[ \t]*(?:([^ \t|(]*)[ \t]*\|\|\|[ \t]*)?(?=\()")
_AFTER_TREE = re.compile(r"(?<=\))[ \t]*\|\|\|")
MAX_GAP = 10_000


def read_moses(lines: Iterator[Line], source: str, before: int = 0) -> Iterator[KBestList]:
    """A number that is left out is a sentence with no parse. Candidates may be in any order and
    may repeat, but each sentence's must be together. So many came `before` these lines."""
    builder: ListBuilder | None = None
    current = before - 1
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
        if builder is None and sentence > 0 and not before:
            notice(
                f"{source}: its first sentence is number {sentence}, so {sentence:,} failed "
                "parse(s) come before it; if the file is numbered from 1, renumber it from 0",
                "numbering",
            )
        while builder is None or current < sentence:
            if builder is not None:
                yield builder.build()
            current += 1
            builder = ListBuilder(source, number, current)
        tree, score = line[found.end() :], found[2]
        if score is None:
            tree, *rest = _AFTER_TREE.split(tree, maxsplit=1)
            score = "".join(rest).split("|||")[:2][-1].strip()
        builder.add(
            whole_tree(tree, number, lines, source), parse_score(score, source, number), number
        )
    if builder is not None:
        yield builder.build()
