"""The formats that a parse can be written in."""

from dataclasses import replace

from ..formats.jsonl import to_json
from ..trees.parse import Parse


def write_parse(parse: Parse, number: int, format: str, function_tags: bool = False) -> str:
    """A sentence's text, without the last line end. With `function_tags`, every format has the
    phrase tree, with the function tags that it has. TDS JSON Lines always has both."""
    if parse.tree and not (function_tags or format == "tds"):
        parse = replace(parse, tree=parse.tree.bare())
    if format == "tds":
        return to_json(parse)
    if format != "trees":
        from .to_conllu import to_conllu, to_ud

        return (to_ud if format == "ud" else to_conllu)(parse, number, function_tags)
    return parse.phrase_tree().bracketed()
