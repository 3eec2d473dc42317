"""Charniak's and BLLIP's lists: a header with the count, then a score line and a tree for each."""

import math
import re
from collections.abc import Iterator
from operator import itemgetter

from ...trees.errors import InputError, excerpt
from ...trees.limits import MAX_CANDIDATES
from ..files import Line
from ..treebank import whole_tree
from .lists import NUMBER, KBestList, ListBuilder

HEADER = re.compile(r"([0-9]{1,18})(?:[ \t]+([^(|].*))?")
_SCORES = re.compile(rf"({NUMBER})(?:[ \t]+({NUMBER}))?")
_LN2 = math.log(2)


def read_charniak(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """Scores are in base 2. Of the two that BLLIP's reranker writes, the parser's is the last."""
    filled = filter(itemgetter(1), lines)
    for start, header in filled:
        found = HEADER.fullmatch(header)
        if found is None:
            cause = f"expected a list's header (its count and name), found {excerpt(header)}"
            raise InputError(f"{cause}; is the count of the list before too low?", source, start)
        count = int(found[1])
        if count > MAX_CANDIDATES:
            raise InputError(f"the count is past the limit of {MAX_CANDIDATES:,}", source, start)
        builder = ListBuilder(source, start, found[2])
        for done in range(count):
            number, score = next(filled, (0, ""))
            tree_line, tree = next(filled, (0, ""))
            scores = _SCORES.fullmatch(score)
            if scores is None or not tree.startswith("("):
                number, found_text = (tree_line, tree) if scores else (number, score)
                raise InputError(
                    f"the list at line {start} is cut short after {done} of {count} candidates: "
                    f"expected a {'tree' if scores else 'score'}, found "
                    + (excerpt(found_text) if number else "the end of the file"),
                    source,
                    number or start,
                )
            tree = whole_tree(tree, tree_line, filled, source)
            if math.isnan(value := float(scores[2] or scores[1])):
                raise InputError(f"expected a score, found {excerpt(score)}", source, number)
            builder.add(tree, value * _LN2, tree_line)
        yield builder.build()
