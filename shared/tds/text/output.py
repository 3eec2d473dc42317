"""A parsed sentence as TDS JSON or CoNLL-U, with its place in the text."""

from dataclasses import replace

import orjson

from ..formats.conllu import to_conllu
from ..formats.jsonl import to_json
from ..trees.structure import Structure
from .passages import Passage


def _plain(structure: Structure, passage: Passage) -> tuple[Structure, list[tuple[int, int]]]:
    if structure.root is None:
        return structure, []
    places = [(passage.start + start, passage.start + end) for start, end in passage.spans]
    return replace(structure, words=tuple(passage.tokens)), places


def passage_json(structure: Structure, passage: Passage, tree: str, confidence: float) -> str:
    """One line. `offsets` count characters from the start of the file."""
    structure, places = _plain(structure, passage)
    more = {"text": passage.text, "source": passage.source, "offsets": places, "tree": tree}
    return (
        f"{to_json(structure)[:-1]},{orjson.dumps(more | {'confidence': confidence})[1:].decode()}"
    )


def passage_conllu(structure: Structure, passage: Passage, confidence: float) -> str:
    """One sentence, without the end of the blank line after it."""
    structure, places = _plain(structure, passage)
    comments = {"source": passage.source or "", "confidence": str(confidence)}
    return to_conllu(structure, int(passage.id or 0), places, comments)[:-1]
