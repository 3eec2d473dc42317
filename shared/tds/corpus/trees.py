"""Trees as rows, beside their records' fields."""

from ..trees.parse import Parse
from .questions import Row

COLUMNS = ("start", "end", "sentence_text", "tree", "confidence")


def tree_rows(parse: Parse, function_tags: bool) -> list[Row]:
    """A sentence's one."""
    tree, location = parse.tree, parse.located
    place = location.bounds(range(len(parse.structure.words)))
    written = tree and (tree if function_tags else tree.bare()).bracketed()
    return [dict(zip(COLUMNS, (*place, location.text, written, parse.confidence), strict=True))]
