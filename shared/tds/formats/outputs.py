"""The formats that a parse can be written in. `--to` offers each one that is named here."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ..trees.errors import InputError
from ..trees.parse import Parse
from .conllu import to_conllu, to_ud
from .jsonl import to_json


def _to_brackets(parse: Parse, number: int, with_tree: bool) -> str:
    if parse.tree is None:
        raise InputError("this sentence has a TDS and no phrase tree to write", *parse.place)
    return parse.tree.bracketed()


WRITERS: Mapping[str, Callable[[Parse, int, bool], str]] = {
    "trees": _to_brackets,
    "tds": lambda parse, _, with_tree: to_json(parse, with_tree),
    "conllu": to_conllu,
    "ud": to_ud,
}
"""Each takes a parse, its number from 1, and whether its phrase tree must be written too."""
SYNONYMS = {"jsonl": "tds"}


def write_parse(parse: Parse, number: int, format: str, function_tags: bool = False) -> str:
    """A sentence's text, without the last line end. With `function_tags`, every format has the
    phrase tree, with the function tags that it has."""
    if parse.tree and not function_tags:
        parse = replace(parse, tree=parse.tree.bare())
    return WRITERS[SYNONYMS.get(format, format)](parse, number, function_tags)
