"""The messages of a run: JSON objects with a `version` and a `kind`.

Input and results wait in Redis for long, so they are compressed. The tables between the stages
are compressed from version 2 on, because their bytes decide how many workers one Redis serves.
"""

import math
import zlib
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, Protocol, Self

import orjson
import zstandard

from tds.decoding.choice import Choice
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.pooling import Pool
from tds.formats.treebank import TreeText
from tds.text.passages import Passage
from tds.trees.errors import TdsError

if TYPE_CHECKING:
    from tds.batch.tables import Tables

VERSION = 2
"""The latest. A message has its plan's version, which is the earliest that can carry the plan."""
MAX_MESSAGE_BYTES = 400_000_000
"""Redis takes values of up to 512 MB."""
_DETAILED: dict[str, tuple[type[KBestList], tuple[str, ...]]] = {
    "passages": (Passage, ("text", "start", "bounds")),
    "pools": (Pool, ("sizes",)),
}
_FIRST_FIELDS = ("trees", "candidates", "scale", "counts", "by_sentence", "ranked", "fallbacks")


class MessageError(TdsError):
    """A message that this release cannot read or send."""


class Message(Protocol):
    """What a stage gives to the next."""

    @property
    def candidates(self) -> int:
        """How many candidates it is about."""

    def encode(self, version: int) -> bytes:
        """The message as Redis holds it."""

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """The reverse of `encode`."""


def _dumps(kind: str, version: int, /, **content: Any) -> bytes:
    record = {"version": version, "kind": kind, **content}
    data = orjson.dumps(record)
    if len(data) > MAX_MESSAGE_BYTES:
        raise MessageError(
            f"a message is past the limit of {MAX_MESSAGE_BYTES:,} bytes; lower --batch-size or -k"
        )
    return data


def _loads(kind: str, data: bytes) -> dict[str, Any]:
    packed = data.startswith(zstandard.FRAME_HEADER)
    record: dict[str, Any] = orjson.loads(zstandard.decompress(data) if packed else data)
    if record.get("version") not in range(1, VERSION + 1) or record.get("kind") != kind:
        raise MessageError(
            f"refused a message of version {record.get('version')}: this release reads "
            f"up to version {VERSION}; run the same release on the client and the workers"
        )
    return record


def _spelled(scores: list[float] | None) -> list[float] | list[float | str] | None:
    """JSON has no infinity, and orjson would write null."""
    if scores is None or math.isfinite(sum(scores)):
        return scores
    return [score if score - score == 0 else str(score) for score in scores]


@dataclass(frozen=True)
class Batch:
    """Whole sentences as they were read, with their gold trees if the run has any."""

    lists: list[KBestList]
    gold: list[TreeText] = field(default_factory=list)
    file: str = ""

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return sum(len(kbest.trees) for kbest in self.lists)

    def part(self, start: int, end: int) -> "Batch":
        """Some of the sentences."""
        return Batch(self.lists[start:end], self.gold[start:end], self.file)

    @cached_property
    def _candidates(self) -> bytes:
        return orjson.dumps([(kbest.trees, _spelled(kbest.scores)) for kbest in self.lists])

    @cached_property
    def _details(self) -> dict[str, Any]:
        """The further fields of passages or of pools."""
        for name, (kind, names) in _DETAILED.items():
            if self.lists and isinstance(self.lists[0], kind):
                return {name: [[getattr(each, n) for n in names] for each in self.lists]}
        return {}

    @property
    def digest(self) -> str:
        """A checksum of what the batch says, whichever file it came from. A cryptographic hash
        would add much to the submitter's work, and only accidents have to be caught."""
        gold = orjson.dumps([*(tree.text for tree in self.gold), *self._details.values()])
        return f"{len(self._candidates):x}.{zlib.crc32(gold, zlib.crc32(self._candidates)):x}"

    def encode(self, version: int) -> bytes:
        """The batch as compressed JSON."""
        places = [(kbest.lines, kbest.source, kbest.line, kbest.id) for kbest in self.lists]
        lists, gold = orjson.Fragment(self._candidates), list(map(tuple, self.gold))
        return zstandard.compress(
            _dumps(
                "input",
                version,
                lists=lists,
                places=places,
                gold=gold,
                file=self.file,
                **self._details,
            ),
            1,
        )

    @classmethod
    def decode(cls, data: bytes) -> "Batch":
        """The reverse of `encode`."""
        record = _loads("input", data)
        name = next((name for name in _DETAILED if name in record), "")
        kind, details = (_DETAILED[name][0], record[name]) if name else (KBestList, repeat(()))
        rows = zip(record["lists"], record["places"], details, strict=False)
        lists = [
            kind(trees, scores and list(map(float, scores)), *place, *more)
            for (trees, scores), place, more in rows
        ]
        return cls(lists, [TreeText(*tree) for tree in record["gold"]], record.get("file", ""))


@dataclass(frozen=True)
class Parsed:
    """The parser's message: its lists, and the encoder's beliefs as their record."""

    batch: Batch
    beliefs: dict[str, Any]

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return self.batch.candidates

    def encode(self, version: int) -> bytes:
        """The message as compressed JSON."""
        lists = self.batch.lists
        return zstandard.compress(_dumps("parsed", version, lists=lists, beliefs=self.beliefs), 1)

    @classmethod
    def decode(cls, data: bytes) -> "Parsed":
        """The reverse of `encode`."""
        record = _loads("parsed", data)
        return cls(Batch([KBestList(**each) for each in record["lists"]]), record["beliefs"])


@dataclass(frozen=True)
class Converted:
    """The converter's message: TDS candidates as tables of distinct blocks and phrases, and the
    parser's `beliefs` if there are any."""

    tables: "Tables"
    beliefs: dict[str, Any] | None = None

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return self.tables.candidates

    def encode(self, version: int) -> bytes:
        """The message as JSON."""
        data = _dumps("candidates", version, tables=self.tables.to_record(), beliefs=self.beliefs)
        return zstandard.compress(data, 1) if version > 1 else data

    @classmethod
    def decode(cls, data: bytes) -> "Converted":
        """The reverse of `encode`."""
        from tds.batch.tables import Tables

        record = _loads("candidates", data)
        return cls(Tables.from_record(record["tables"]), record.get("beliefs"))


@dataclass(frozen=True)
class Ranking:
    """The scorer's message.

    `picks` has, for each choice of the plan, what was chosen for each sentence.
    `scale` is `ListFeatures.scale_counts`. `scores` has columns of each candidate's numbers
    if the plan is `ranked`, and `tables` are passed on if there is gold to count against or the
    lists are the parser stage's, which also gives `confidences`. `tags` are for sentences that
    came with placeholders.
    """

    picks: list[list[Choice]]
    scale: list[int]
    scores: dict[str, list[float | str]]
    tables: "Tables | None"
    candidates: int
    confidences: list[float] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    tags: list[tuple[int, list[str]]] = field(default_factory=list)

    def encode(self, version: int) -> bytes:
        """The message as JSON."""
        tables = self.tables and self.tables.to_record()
        picks = [[choice.to_record() for choice in row] for row in self.picks]
        data = _dumps("ranking", version, **vars(self) | {"picks": picks, "tables": tables})
        return zstandard.compress(data, 1) if version > 1 else data

    @classmethod
    def decode(cls, data: bytes) -> "Ranking":
        """The reverse of `encode`."""
        record = _loads("ranking", data)
        picks = [list(map(Choice.from_record, row)) for row in record["picks"]]
        later = {
            name: record[name] for name in ("confidences", "tallies", "tags") if name in record
        }
        scored = record["scale"], record["scores"], None, record.get("candidates", 0)
        ranking = cls(picks, *scored, **later)
        if record["tables"] is None:
            return ranking
        from tds.batch.tables import Tables

        return replace(ranking, tables=Tables.from_record(record["tables"]))


@dataclass(frozen=True)
class Result:
    """The evaluator's message.

    `counts` has a `Counts` row for each system of the plan, and `by_sentence` a row for each
    sentence as well, if the plan asks. `fallbacks` counts sentences that no stage could do.
    `lists` are the parser stage's, and `tallies` count whatever may call for a warning.
    """

    trees: list[str]
    candidates: int
    scale: list[int]
    counts: list[list[int]]
    by_sentence: list[list[list[int]]]
    ranked: list[str]
    fallbacks: int = 0
    lists: list[str] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    file: str = ""

    def encode(self, version: int) -> bytes:
        """The result as compressed JSON."""
        # The first release refuses a field inside `result` that it does not know.
        later = dict(vars(self))
        result = {name: later.pop(name) for name in _FIRST_FIELDS}
        return zstandard.compress(_dumps("result", version, result=result, **later), 1)

    @classmethod
    def decode(cls, data: bytes) -> "Result":
        """The reverse of `encode`."""
        record = _loads("result", data)
        record |= record["result"]
        return cls(**{each.name: record[each.name] for each in fields(cls) if each.name in record})
