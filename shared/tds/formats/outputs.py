"""The formats that a parse can be written in. `--to` offers each one that is named here."""

from collections.abc import Callable, Mapping

from ..trees.errors import InputError
from ..trees.parse import Parse
from .conllu import to_conllu
from .jsonl import to_json


def _to_brackets(parse: Parse, number: int) -> str:
    if parse.tree is None:
        raise InputError("this sentence has a TDS and no phrase tree to write", *parse.place)
    return parse.tree.bracketed()


WRITERS: Mapping[str, Callable[[Parse, int], str]] = {
    "trees": _to_brackets,
    "tds": lambda parse, _: to_json(parse),
    "conllu": to_conllu,
}
"""Each takes a parse and its number from 1, and gives its text without the last line end."""
SYNONYMS = {"jsonl": "tds"}
