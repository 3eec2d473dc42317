"""The messages of a run, as JSON objects with a `version` and a `kind`, compressed with Zstandard.

A message has a key for each field of its dataclass. `_CODECS` has the fields that are not plain
JSON data. In an input, the bytes of any unread lists follow the object, each in a frame of its own.
"""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

import orjson

from tds.core.errors import TdsError
from tds.formats.compression import zstd
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.pooling import PooledList
from tds.formats.kbest.span_lists import SpanList
from tds.formats.kbest.unread import UnreadLists
from tds.pipeline.batching import InputBatch, Item
from tds.pipeline.data import Converted, Parsed, Ranking
from tds.pipeline.ranked import json_number
from tds.pipeline.writing import Result
from tds.ranking.decoding.choice import Choice
from tds.syntax.probabilities import Probabilities
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText
from tds.text.passages import Passage
from tds.text.sentences import RawSentence

VERSION = 4
MAX_MESSAGE_BYTES = 400_000_000
"""Redis takes values of up to 512 MB."""
Record = dict[str, Any]
_CHECKED: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


class MessageError(TdsError):
    """A message that this release cannot read or send."""


@dataclass(frozen=True)
class Written:
    """From the evaluator: a result for each file of a batch."""

    results: list[Result]

    @property
    def candidates(self) -> int:
        """How many there were in all."""
        return sum(each.candidates for each in self.results)

    @property
    def counts(self) -> list[int]:
        """The sums of the systems' counts, in one row."""
        rows = ([count for row in each.counts for count in row] for each in self.results)
        return list(map(sum, zip(*rows, strict=True)))


Message = InputBatch | Parsed | Converted | Ranking | Written
M = TypeVar("M", bound=Message)
_KINDS: Mapping[type, str] = {
    InputBatch: "input", Parsed: "parsed", Converted: "candidates", Ranking: "ranking",
    Written: "result",
}  # fmt: skip
_ITEMS: Mapping[str, Any] = {
    "list": KBestList, "pool": PooledList, "sentence": RawSentence, "passage": Passage,
    "unread": UnreadLists,
}  # fmt: skip
_ITEM_NAMES = {kind: name for name, kind in _ITEMS.items()}


class _Codec(NamedTuple):
    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda items: list(map(convert, items))


def _values(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda mapping: {key: convert(value) for key, value in mapping.items()}


def _numbers(values: list[float]) -> list[float] | list[float | str]:
    return values if math.isfinite(sum(values)) else list(map(json_number, values))


def _load_tree(row: list[Any]) -> SpanTree:
    return SpanTree(row[0], row[1], list(map(tuple, row[2])))


def _load_list(row: Record) -> SpanList:
    return SpanList(list(map(_load_tree, row["trees"])), row["scores"])


def _load_result(row: Record) -> Result:
    if row.get("answers"):
        row["answers"] = list(map(resolve_name("tds.questions.answers:Answer.of"), row["answers"]))
    return Result(**row)


def _dump_item(item: Item) -> list[Any]:
    """Its kind, and then its fields."""
    name = _ITEM_NAMES.get(type(item), "list")
    if not isinstance(item, KBestList):
        return [name, *(item._replace(data=None) if isinstance(item, UnreadLists) else item)]  # type: ignore[arg-type]
    rest = (getattr(item, each.name) for each in fields(item)[2:])
    return [name, item.trees, item.scores and _numbers(item.scores), *rest]


def _load_item(row: list[Any]) -> Any:
    if row[0] == "list" or row[0] == "pool":
        row[2] = row[2] and list(map(float, row[2]))
    return _ITEMS[row[0]](*row[1:])


def _late(name: str) -> Callable[[Any], Any]:
    """A function whose module, which needs NumPy, is imported when it is called."""
    return lambda value: resolve_name(name)(value)


_FOREST = _Codec(
    lambda p: p.to_record(), _late("tds.forest.packed_forest:PackedForest.from_record")
)
_SCORES = _Codec(
    *(_late(f"tds.ranking.events.part_scores:scores_{way}_record") for way in ("to", "from"))
)
_CODECS: Mapping[str, _Codec] = {
    "items": _Codec(_each(_dump_item), _each(_load_item)),
    "gold": _Codec(list, _each(TreeText._make)),
    "lists": _Codec(list, _each(_load_list)),
    "trees": _Codec(list, _each(_load_tree)),
    "parsed": _Codec(lambda own: _record(own), lambda own: from_record(Parsed, own, b"")),
    "pruned_scores": _SCORES,
    "packed": _FOREST,
    "choices": _Codec(_each(_each(Choice.to_record)), _each(_each(Choice.from_record))),
    "scores": _Codec(_values(_numbers), _values(_each(float))),
    "probabilities": _Codec(list, _each(Probabilities.of)),
    "results": _Codec(list, _each(_load_result)),
}
"""By the name of a field."""


def _record(message: Message) -> Record:
    record: Record = {"version": VERSION, "kind": _KINDS[type(message)]}
    for name, value in vars(message).items():
        record[name] = _CODECS[name].dump(value) if name in _CODECS and value is not None else value
    return record


def _frames(message: Message) -> list[bytes]:
    """orjson does not know named tuples, so they go as plain ones."""
    items = message.items if isinstance(message, InputBatch) else ()
    parts = [
        orjson.dumps(_record(message), tuple),
        *(i.data for i in items if isinstance(i, UnreadLists)),
    ]
    if sum(map(len, parts)) > MAX_MESSAGE_BYTES:
        limit = f"the limit of {MAX_MESSAGE_BYTES:,} bytes"
        raise MessageError(f"a message is past {limit}; lower --batch-size or -k")
    return [zstd.compress(part, options=_CHECKED) for part in parts]


def encode(message: Message) -> bytes:
    """A message as Redis holds it."""
    return b"".join(_frames(message))


def encode_input(batch: InputBatch) -> tuple[bytes, str]:
    """The same, with a checksum of what the batch says, whichever file it came from. Only accidents
    have to be caught, and a frame ends in a checksum that costs nothing more."""
    frames, summed = _frames(batch), zlib.crc32(orjson.dumps([tree.text for tree in batch.gold]))
    for item in batch.items:
        if isinstance(item, Passage | RawSentence):
            summed = zlib.crc32(orjson.dumps([item.text, item.meta]), summed)
        elif not isinstance(item, UnreadLists):
            summed = zlib.crc32(orjson.dumps([item.trees, item.scores]), summed)
    return b"".join(frames), f"{zlib.crc32(b''.join(frame[-4:] for frame in frames[1:]), summed):x}"


def unpacked(data: bytes) -> tuple[Record, bytes]:
    """A message's object, and the frames after it."""
    reader = zstd.ZstdDecompressor()
    return orjson.loads(reader.decompress(data)), reader.unused_data


def from_record(kind: type[M], record: Record, frames: bytes) -> M:
    """The reverse of `encode`, from what `unpacked` gives."""
    if record.get("version") != VERSION or record.get("kind") != _KINDS[kind]:
        raise MessageError(
            f"refused a message of version {record.get('version')} and kind {record.get('kind')}: "
            f"this release reads up to version {VERSION}; run the same release on the client and "
            "the workers"
        )
    values = {each.name: record[each.name] for each in fields(kind) if each.name in record}
    values |= {n: _CODECS[n].load(v) for n, v in values.items() if n in _CODECS and v is not None}
    for place, item in enumerate(values.get("items", ())):
        if isinstance(item, UnreadLists):
            reader = zstd.ZstdDecompressor()
            values["items"][place] = item._replace(data=reader.decompress(frames))
            frames = reader.unused_data
    return kind(**values)
