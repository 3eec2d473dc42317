"""The plans and messages of runs of earlier versions, in today's form. `migration.lua` has the
rest, and no other code knows of them."""

import zlib
from typing import Any

import orjson

from tds.pipeline.batching import InputBatch
from tds.pipeline.ranked import json_number
from tds.text.sentences import RawSentence

from .messages import VERSION, M, Record, from_record, unpacked

_COLUMNS = {"passages": "sentence", "surroundings": "sentence", "pools": "pool"}


def todays_plan(record: Record) -> Record:
    """Before version 4 it was one flat object. In version 4 a question had no format."""
    question = record.get("plan", {}).get("question")
    if question and "format" not in question:
        question |= zip(("tree", "block", "find"), question.pop("pattern", ()), strict=False)
        question["format"] = "html" if question.pop("outlines", False) else "text"
    if "plan" in record:
        return record
    renamed = {"is_text": "parser" in record.get("route", ()), "vote_weight": record.get("say", 0)}
    scorers = [name.removeprefix("plug-in:") for name in record["scorers"]]
    return record | {"plan": record | renamed | {"scorers": scorers}}


def read_message(kind: type[M], data: bytes) -> M:
    """One of any version. Of the earlier ones only inputs and results are ever needed."""
    record, rest = (orjson.loads(data), b"") if data.startswith(b"{") else unpacked(data)
    if record.get("version") in (1, 2) and record.get("kind") == "result":
        record = {"kind": "result", "version": VERSION, "results": [_result(record)]}
    elif record.get("version") in (1, 2) and record.get("kind") == "input":
        keys = [key for key in _COLUMNS if key in record]
        rows = zip(*(record[key] for key in ("lists", "places", *keys)), strict=True)
        items = [
            [_COLUMNS[keys[0]] if keys else "list", *(v for p in row for v in p)] for row in rows
        ]
        names = {place[1]: record["file"] for place in record["places"] if record.get("file")}
        record |= {"version": 3, "items": items, "names": names}
    if record.get("version") == 3 and record.get("kind") in ("input", "result"):
        record |= {"version": VERSION, "items": list(map(_item, record.get("items", ())))}
    return from_record(kind, record, rest)


def _item(row: list[Any]) -> list[Any]:
    """A sentence of text was an empty list with more fields. Neither it nor a passage said whether
    it is its document's first, which it is if only white space stands before it."""
    if row[0] == "sentence":
        _, _, _, _, source, line, _, *own = row
        own += [None] * (7 - len(own))
        return ["sentence", source, line, *own, own[1] == len(own[3] or "")]
    return [*row, row[3] == len(row[5] or "")] if row[0] == "passage" else row


def _result(record: Record) -> Record:
    own = {k: v for k, v in record.items() if k not in ("version", "kind", "result")}
    return {**own, **record["result"]}


def earlier_digest(batch: InputBatch) -> str:
    """What an interrupted submission noted of a batch, which it had read whole."""
    lists: list[Any] = batch.items
    own: Any = (([], None) if isinstance(e, RawSentence) else (e.trees, e.scores) for e in lists)
    scored = [(trees, scores and [*map(json_number, scores)]) for trees, scores in own]
    raw = [each for each in lists if isinstance(each, RawSentence)]
    texts: list[list[tuple[object, ...]]] = [
        [(s.text, s.start, s.bounds) for s in raw],
        [(s.before, s.after, s.meta) for s in raw],
    ]
    candidates = orjson.dumps(scored)
    rest = [*(tree.text for tree in batch.gold), *(c for c in texts if c and c[0][0] is not None)]
    return f"{len(candidates):x}.{zlib.crc32(orjson.dumps(rest), zlib.crc32(candidates)):x}"
