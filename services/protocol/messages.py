"""The messages of a run: what the stages give, as JSON objects with a `version` and a `kind`.

A message has a key for each field of its dataclass. `_CODECS` has the fields that are not plain
JSON data, or that are stored under another name. A field that a message lacks gets its default.

Input and results wait in Redis for long, so they are compressed. The packed forests between the
stages are compressed from version 2 on, because their bytes decide how many workers one Redis
serves.
"""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

import orjson
import zstandard

from tds.decoding.choice import Choice
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.pooling import PooledList
from tds.formats.kbest.span_lists import AnyList, OwnList, SpanList
from tds.formats.treebank import TreeText
from tds.pipeline.data import Batch, Converted, Parsed, Ranking
from tds.pipeline.ranked import json_number
from tds.text.sentences import RawSentence
from tds.trees.errors import TdsError
from tds.trees.probabilities import Probabilities

VERSION = 2
"""The latest. A message has its plan's version, which is the earliest that can carry the plan."""
MAX_MESSAGE_BYTES = 400_000_000
"""Redis takes values of up to 512 MB."""
Record = dict[str, Any]


class MessageError(TdsError):
    """A message that this release cannot read or send."""


@dataclass(frozen=True)
class Result:
    """An `Outcome` as it is written: a line for each sentence in `trees`, and in `ranked`, `lists`
    and `documents` if the plan keeps those.

    `counts` has a `Counts` row for each system of the plan, and `by_sentence` a row for each
    sentence as well, if the plan asks. `fallbacks` counts sentences that no stage could do, and
    `scale` is the ranking's `spread_counts`.
    """

    trees: list[str]
    candidates: int
    scale: list[int]
    counts: list[list[int]]
    by_sentence: list[list[list[int]]]
    ranked: list[str]
    fallbacks: int = 0
    lists: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    file: str = ""


Message = Batch | Parsed | Converted | Ranking | Result
M = TypeVar("M", bound=Message)
_KINDS: Mapping[type, str] = {
    Batch: "input",
    Parsed: "parsed",
    Converted: "candidates",
    Ranking: "ranking",
    Result: "result",
}
_NESTED = ("trees", "candidates", "scale", "counts", "by_sentence", "ranked", "fallbacks")
"""The fields of a result under the key `result`, where the first release refuses any others."""


class _Codec(NamedTuple):
    key: str
    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


def _numbers(values: list[float]) -> list[float] | list[float | str]:
    return values if math.isfinite(sum(values)) else list(map(json_number, values))


def _written(kbest: AnyList) -> KBestList:
    return kbest.written() if isinstance(kbest, SpanList) else kbest


def _load_forest(record: Record) -> Any:
    from tds.batch.packed_forest import PackedForest

    return PackedForest.from_record(record)


def _dump_scores(scores: Any) -> Record:
    from tds.events.part_scores import scores_to_record

    return scores_to_record(scores)


def _load_scores(record: Record) -> Any:
    from tds.events.part_scores import scores_from_record

    return scores_from_record(record)


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda items: list(map(convert, items))


def _values(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda mapping: {key: convert(value) for key, value in mapping.items()}


_FOREST = _Codec("tables", lambda packed: packed.to_record(), _load_forest)
_SCORES = _Codec("beliefs", _dump_scores, _load_scores)
_CODECS: Mapping[tuple[type, str], _Codec] = {
    (Batch, "gold"): _Codec("gold", _each(tuple), _each(TreeText._make)),
    (Parsed, "lists"): _Codec("lists", _each(_written), _each(lambda row: OwnList(**row))),
    (Parsed, "pruned_scores"): _SCORES,
    (Converted, "pruned_scores"): _SCORES,
    (Converted, "packed"): _FOREST,
    (Ranking, "packed"): _FOREST,
    (Ranking, "choices"): _Codec(
        "picks", _each(_each(Choice.to_record)), _each(_each(Choice.from_record))
    ),
    (Ranking, "probabilities"): _Codec("probabilities", _each(tuple), _each(Probabilities._make)),
    (Ranking, "spread_counts"): _Codec("scale", list, list),
    (Ranking, "scores"): _Codec("scores", _values(_numbers), _values(_each(float))),
}


def _codec(kind: type, name: str) -> _Codec:
    return _CODECS.get((kind, name)) or _Codec(name, lambda value: value, lambda value: value)


_FURTHER_FIELDS: Mapping[str, tuple[type[KBestList], tuple[str, ...]]] = {
    "passages": (RawSentence, ("text", "start", "bounds")),
    "surroundings": (RawSentence, ("before", "after", "meta")),
    "pools": (PooledList, ("sizes",)),
}
"""The input's lists are stored in columns. These have the fields that some kinds of list add."""


def _candidates(batch: Batch) -> list[Any]:
    return [(each.trees, each.scores and _numbers(each.scores)) for each in batch.lists]


def _further_columns(batch: Batch) -> Record:
    columns = {
        key: [[getattr(each, name) for name in names] for each in batch.lists]
        for key, (kind, names) in _FURTHER_FIELDS.items()
        if batch.lists and isinstance(batch.lists[0], kind)
    }
    return {key: rows for key, rows in columns.items() if any(row[0] is not None for row in rows)}


def _load_lists(record: Record) -> list[KBestList]:
    keys = [key for key in _FURTHER_FIELDS if key in record]
    kind = _FURTHER_FIELDS[keys[0]][0] if keys else KBestList
    rows = zip(*(record[key] for key in ("lists", "places", *keys)), strict=True)
    return [
        kind(trees, scores and list(map(float, scores)), *(value for row in rest for value in row))
        for (trees, scores), *rest in rows
    ]


def digest(batch: Batch) -> str:
    """A checksum of what a batch says, whichever file it came from. A cryptographic hash would add
    much to the submitter's work, and only accidents have to be caught."""
    candidates = orjson.dumps(_candidates(batch))
    rest = orjson.dumps([*(tree.text for tree in batch.gold), *_further_columns(batch).values()])
    return f"{len(candidates):x}.{zlib.crc32(rest, zlib.crc32(candidates)):x}"


def encode(message: Message, version: int) -> bytes:
    """A message as Redis holds it."""
    kind = type(message)
    record: Record = {"version": version, "kind": _KINDS[kind]}
    for each in fields(message):
        codec, value = _codec(kind, each.name), getattr(message, each.name)
        record[codec.key] = None if value is None else codec.dump(value)
    if isinstance(message, Batch):
        places = [(each.lines, each.source, each.line, each.id) for each in message.lists]
        record |= {"lists": _candidates(message), "places": places, **_further_columns(message)}
    elif isinstance(message, Result):
        record["result"] = {name: record.pop(name) for name in _NESTED}
    if len(data := orjson.dumps(record)) > MAX_MESSAGE_BYTES:
        raise MessageError(
            f"a message is past the limit of {MAX_MESSAGE_BYTES:,} bytes; lower --batch-size or -k"
        )
    is_plain = version == 1 and kind in (Converted, Ranking)
    return data if is_plain else zstandard.compress(data, 1)


def decode(kind: type[M], data: bytes) -> M:
    """The reverse of `encode`."""
    compressed = data.startswith(zstandard.FRAME_HEADER)
    record: Record = orjson.loads(zstandard.decompress(data) if compressed else data)
    if record.get("version") not in range(1, VERSION + 1):
        raise MessageError(
            f"refused a message of version {record.get('version')}: this release reads "
            f"up to version {VERSION}; run the same release on the client and the workers"
        )
    if record.get("kind") != _KINDS[kind]:
        raise MessageError(f"refused a message: it is {record.get('kind')}, and not {_KINDS[kind]}")
    record |= {"lists": _load_lists(record)} if kind is Batch else record.get("result", {})
    values: Record = {}
    for each in fields(kind):
        if (codec := _codec(kind, each.name)).key in record:
            values[each.name] = None if (v := record[codec.key]) is None else codec.load(v)
    return kind(**values)
