"""This project's own lists: `{"id": ..., "candidates": [{"tree": ..., "score": ...}]}` a line."""

import json
import math
from collections.abc import Iterator
from typing import Any

import orjson

from tds.core.errors import InputError
from tds.core.lines import Line

from ..treebank import one_line
from .builder import ListBuilder
from .lists import KBestList, parse_score


def read_json_lines(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """The standard parser reads them, since it takes the `-Infinity` that Python writes."""
    for number, line in lines:
        if not line:
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deeply nested")
            raise InputError(f"not a line of JSON: {cause}", source, number) from None
        if not isinstance(record, dict) or not isinstance(record.get("candidates"), list):
            raise InputError("expected an object with a list of 'candidates'", source, number)
        name = record.get("id")
        if name is not None and not (type(name) is int and abs(name) < 1 << 63):
            name = one_line(str(name), source, number)
        builder = ListBuilder(source, number, name)
        candidates = record["candidates"]
        if not all(isinstance(c, dict) and isinstance(c.get("tree"), str) for c in candidates):
            raise InputError("each candidate must be an object with a 'tree'", source, number)
        if all(type(candidate.get("parser_rank")) is int for candidate in candidates):
            # `--ranked` wrote these in its own order. Ties go back into the parser's.
            candidates.sort(key=lambda candidate: candidate["parser_rank"])
        for candidate in candidates:
            tree = one_line(candidate["tree"], source, number)
            builder.add(tree, _score(candidate.get("score"), source, number), number)
        yield builder.build()


def to_json_line(kbest: KBestList) -> str:
    """A list that has scores, without its line end."""
    pairs = zip(kbest.trees, kbest.scores or (), strict=True)
    candidates = [{"tree": tree, "score": score} for tree, score in pairs]
    return orjson.dumps({"id": kbest.id, "candidates": candidates}).decode()


def _score(value: Any, source: str, number: int) -> float | None:
    if value is None or (type(value) is float and not math.isnan(value)):
        return value
    return parse_score(str(value), source, number)
