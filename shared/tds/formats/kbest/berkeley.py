"""Berkeley's lists: score columns and a tree on each line, and a blank line after each list."""

import re
from collections.abc import Iterator
from itertools import chain

from tds.core.errors import InputError, excerpt
from tds.core.limits import MAX_CANDIDATES
from tds.core.lines import Line
from tds.syntax.forest import is_failure

from ..whole_trees import whole_tree
from .builder import ListBuilder
from .lists import NUMBER, KBestList, parse_score, spotted_words

CANDIDATE = re.compile(rf"((?:{NUMBER}[ \t]+){{0,3}})(?=\()")
_MIXED = "this is a second parse of a sentence, but no blank line parted the sentences before it"

Candidate = tuple[str, float | None, int]
_Row = tuple[str, list[float], int]


def read_berkeley(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """Scores are natural logs, in up to three columns.

    At k=1 the parser writes no blank lines, which shows when the first two trees differ in words.
    """
    builder: ListBuilder | None = None
    first = last = ""
    single: bool | None = None
    for candidate in _scored(_candidates(lines, source)):
        if candidate is None:
            if builder is not None:
                yield _checked(builder.build(), first, last)
                single = bool(single)
            builder = None
            continue
        tree, score, number = candidate
        failed = is_failure(tree)
        if builder is not None:
            if single is None and not (failed and score is not None):
                single = spotted_words(tree) != spotted_words(first)
            if single:
                if tree != first and spotted_words(tree) == spotted_words(first):
                    raise InputError(_MIXED, source, number)
                yield builder.build()
                builder = None
            elif failed and score is None:
                raise InputError("a blank line must come before a failed sentence", source, number)
        if builder is None:
            builder, first = ListBuilder(source, number), tree
        builder.add(*candidate)
        last = last if failed else tree
        if is_failure(first):
            yield builder.build()
            builder = None
    if builder is not None:
        yield _checked(builder.build(), first, last)


def _scored(rows: Iterator[_Row | None]) -> Iterator[Candidate | None]:
    """The tree's own score is the first column that varies in its list: the sentence's likelihood
    does not. Rows wait here until that shows."""
    held: list[_Row] = []
    column: int | None = None
    for row in chain(rows, [None]):
        if row and column is None and len(row[1]) > 1:
            held.append(row)
            pairs = enumerate(zip(held[0][1], row[1], strict=False))
            column = next((n for n, (first, own) in pairs if first != own), None)
            if column is None and len(held) <= MAX_CANDIDATES:
                continue
        elif row:
            held.append(row)
        for tree, scores, number in held:
            yield tree, scores[min(column or 0, len(scores) - 1)] if scores else None, number
        held = []
        if row is None:
            column = None
            yield None


def _candidates(lines: Iterator[Line], source: str) -> Iterator[_Row | None]:
    """Each line's tree, scores and number, or None if it is blank."""
    for number, line in lines:
        found = CANDIDATE.match(line)
        if found is not None:
            score = [parse_score(text, source, number) for text in found[1].split()]
            yield whole_tree(line[found.end() :], number, lines, source), score, number
        elif line:
            cause = f"expected up to three scores and a tree, found {excerpt(line)}"
            raise InputError(cause, source, number)
        else:
            yield None


def _checked(kbest: KBestList, first: str, last: str) -> KBestList:
    """Two lists that ran together are found here, since `-k` may cut the second off unread."""
    if spotted_words(first) != spotted_words(last):
        raise InputError(
            "the list that starts here ends with other words than it begins with; is a blank "
            "line missing in it, or a tree damaged?",
            kbest.source,
            kbest.line,
        )
    return kbest
