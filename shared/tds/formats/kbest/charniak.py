"""Charniak's and BLLIP's lists: a header with the count, then a score line and a tree for each."""

import math
import re
from collections.abc import Iterator
from operator import itemgetter

from tds.core.errors import InputError, excerpt, notice
from tds.core.limits import MAX_CANDIDATES
from tds.core.lines import Line

from ..whole_trees import whole_tree
from .builder import ListBuilder
from .lists import NUMBER, KBestList

HEADER = re.compile(r"([0-9]{1,18})(?:[ \t]+([^(|].*))?")
_SCORES = re.compile(rf"({NUMBER})(?:[ \t]+({NUMBER})|((?:,[ \t]*{NUMBER})+))?")


def read_charniak(
    lines: Iterator[Line], source: str, base: float | None = None, keep_order: bool = False
) -> Iterator[KBestList]:
    """Scores are in base 2. Of the two that BLLIP's reranker writes, the parser's is the last,
    and the first tree is then the reranker's choice and not the parser's.

    Berkeley's `-ec_format` has the same layout in natural logs. That is certain if its scores have
    commas between them, and the tree's is then the first.
    """
    factor, told = math.log(base or 2), base is not None
    filled = filter(itemgetter(1), lines)
    for start, header in filled:
        found = HEADER.fullmatch(header)
        if found is None:
            cause = f"expected a list's header (its count and name), found {excerpt(header)}"
            raise InputError(f"{cause}; is the count of the list before too low?", source, start)
        count = int(found[1])
        if count > MAX_CANDIDATES:
            raise InputError(f"the count is past the limit of {MAX_CANDIDATES:,}", source, start)
        builder, is_reranked = ListBuilder(source, start, found[2]), False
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
            is_reranked = bool(scores[2])
            tree = whole_tree(tree, tree_line, filled, source)
            if math.isnan(value := float(scores[2] or scores[1])):
                raise InputError(f"expected a score, found {excerpt(score)}", source, number)
            builder.add(tree, value if scores[3] and base is None else value * factor, tree_line)
            if not (done or told or scores[3]) and tree.startswith("( (") and tree.endswith(") )"):
                told = True
                notice(
                    f"{source}: this looks like Berkeley's -ec_format, whose scores are natural "
                    "logs, but they are read in base 2; say which with --log-base e or 2",
                    "base",
                )
        yield builder.build() if keep_order else builder.build().ranked(not is_reranked)
