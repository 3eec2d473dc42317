"""The formats that a parse can be written in."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..core.errors import InputError
from ..formats.jsonl import to_json
from ..trees.parse import Parse
from .to_conllu import to_conllu, to_ud


def _to_brackets(parse: Parse, number: int, with_tree: bool) -> str:
    if parse.tree is None:
        raise InputError("this sentence has a TDS and no phrase tree to write", *parse.place)
    return parse.tree.bracketed()


WRITERS: Mapping[str, Callable[[Parse, int, bool], str]] = {
    "trees": _to_brackets,
    "tds": lambda parse, *_: to_json(parse),
    "conllu": to_conllu,
    "ud": to_ud,
}
"""Each takes a parse, its number from 1, and whether its phrase tree must be written too."""


def write_parse(parse: Parse, number: int, format: str, function_tags: bool = False) -> str:
    """A sentence's text, without the last line end. With `function_tags`, every format has the
    phrase tree, with the function tags that it has. TDS JSON Lines always has both."""
    if parse.tree and not (function_tags or format == "tds"):
        parse = replace(parse, tree=parse.tree.bare())
    return WRITERS[format](parse, number, function_tags)
