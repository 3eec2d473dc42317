"""Reading back the CoNLL-U that we write, by the blocks in its MISC column."""

from dataclasses import replace
from typing import Any

import orjson

from tds.core.errors import InputError
from tds.syntax.dependencies import ConlluSentence, Row, annotation_of
from tds.syntax.sentence import Sentence

from .jsonl import from_json

_LABELS = {"original": "Original", "derived": "Derived", "role": "Relation", "kind": "Type"}
_LISTS = {"conjunction": "conjunctions"}


def _root(rows: list[Row]) -> dict[str, Any]:
    """Blocks are numbered from the root down, conjuncts before dependents. So a dependent belongs
    to the innermost block over its head word that is still open."""
    blocks: dict[int, dict[str, Any]] = {}
    junctions: dict[int, int] = {}
    for word, fields in enumerate(row.misc for row in rows):
        number = int(fields["Block"])
        for whose, key in ("", "Block"), ("Junction", "Junction"):
            if key in fields:
                labels = {k: fields[whose + n] for k, n in _LABELS.items() if whose + n in fields}
                blocks.setdefault(int(fields[key]), {}).update(labels)
        junctions |= {number: int(fields["Junction"])} if "Junction" in fields else {}
        blocks[number].setdefault(_LISTS.get(fields["Role"], fields["Role"]), []).append(word)
    numbers, heads = sorted(blocks), dict[int, int]()
    for number, following in zip(numbers[::-1], [0, *numbers[::-1]], strict=False):
        heads[number] = (
            blocks[number]["content"][-1] if "content" in blocks[number] else heads[following]
        )
    still_open = numbers[:1]
    for number in numbers[1:]:
        row, is_first = rows[heads[number]], heads[number] == heads[still_open[-1]]
        while not is_first and (
            still_open[-1] != junctions[number]
            if number in junctions
            else heads[still_open[-1]] != row.head
            or (row.relation == "conj" and "content" in blocks[still_open[-1]])
        ):
            still_open.pop()
        part = "conjuncts" if is_first or row.relation == "conj" else "dependents"
        blocks[still_open[-1]].setdefault(part, []).append(blocks[number])
        still_open.append(number)
    return blocks[numbers[0]]


def from_blocks(sentence: ConlluSentence) -> Sentence:
    """One that `has_blocks`."""
    comments, place = sentence.comments, sentence[2:]
    rows = [] if "no_parse" in comments else sentence.rows
    is_universal = "tags" in comments
    record: dict[str, Any] = {
        "words": [row.form for row in rows],
        "tags": [row.upos if is_universal else row.xpos for row in rows],
        "tree": comments.get("tree"),
    }
    try:
        if "root" in comments:
            line = f'{orjson.dumps(record)[:-1].decode()},"root":{comments["root"]}}}'
            parse = from_json(line, *place)
        else:
            parse = from_json(record | {"root": _root(rows) if rows else None}, *place)
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(f"the blocks in its MISC column do not fit: {error}", *place) from None
    if is_universal:
        return replace(
            parse, structure=replace(parse.structure, annotation=annotation_of(sentence))
        )
    return parse
