"""The messages of a run: JSON objects with a `version` and a `kind`.

Input and results wait in Redis for long, so they are compressed. The tables between the stages
are read once, at once, so they are not.
"""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self

import orjson
import zstandard

from tds.decoding.choice import Choice
from tds.formats.kbest.lists import KBestList
from tds.formats.treebank import TreeText
from tds.trees.errors import TdsError

if TYPE_CHECKING:
    from tds.batch.tables import Tables

VERSION = 2
"""The latest. A message has its plan's version, which is the earliest that can carry the plan."""
MAX_MESSAGE_BYTES = 400_000_000
"""Redis takes values of up to 512 MB."""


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
    record: dict[str, Any] = orjson.loads(data)
    if record.get("version") not in range(1, VERSION + 1) or record.get("kind") != kind:
        raise MessageError(
            f"refused a message of version {record.get('version')}: this release reads "
            f"up to version {VERSION}; run the same release on the client and the workers"
        )
    return record


def _spelled(scores: list[float] | None) -> list[float] | list[float | str] | None:
    """JSON has no infinity, and orjson would write null."""
    if scores is None or scores[0] - scores[0] == scores[-1] - scores[-1] == 0:
        return scores
    return [score if score - score == 0 else str(score) for score in scores]


@dataclass(frozen=True)
class Batch:
    """Whole sentences as they were read, with their gold trees if the run has any."""

    lists: list[KBestList]
    gold: list[TreeText] = field(default_factory=list)

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return sum(len(kbest.trees) for kbest in self.lists)

    def part(self, start: int, end: int) -> "Batch":
        """Some of the sentences."""
        return Batch(self.lists[start:end], self.gold[start:end])

    @cached_property
    def _candidates(self) -> bytes:
        return orjson.dumps([(kbest.trees, _spelled(kbest.scores)) for kbest in self.lists])

    @property
    def digest(self) -> str:
        """A checksum of what the batch says, whichever file it came from. A cryptographic hash
        would add much to the submitter's work, and only accidents have to be caught."""
        gold = orjson.dumps([tree.text for tree in self.gold])
        return f"{len(self._candidates):x}.{zlib.crc32(gold, zlib.crc32(self._candidates)):x}"

    def encode(self, version: int) -> bytes:
        """The batch as compressed JSON."""
        places = [(kbest.lines, kbest.source, kbest.line, kbest.id) for kbest in self.lists]
        lists, gold = orjson.Fragment(self._candidates), list(map(tuple, self.gold))
        return zstandard.compress(
            _dumps("input", version, lists=lists, places=places, gold=gold), 1
        )

    @classmethod
    def decode(cls, data: bytes) -> "Batch":
        """The reverse of `encode`."""
        record = _loads("input", zstandard.decompress(data))
        lists = [
            KBestList(trees, scores and list(map(float, scores)), *place)
            for (trees, scores), place in zip(record["lists"], record["places"], strict=True)
        ]
        return cls(lists, [TreeText(*tree) for tree in record["gold"]])


@dataclass(frozen=True)
class Converted:
    """The converter's message: TDS candidates as tables of distinct blocks and phrases."""

    tables: "Tables"

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return self.tables.candidates

    def encode(self, version: int) -> bytes:
        """The message as JSON."""
        return _dumps("candidates", version, tables=self.tables.to_record())

    @classmethod
    def decode(cls, data: bytes) -> "Converted":
        """The reverse of `encode`."""
        from tds.batch.tables import Tables

        return cls(Tables.from_record(_loads("candidates", data)["tables"]))


@dataclass(frozen=True)
class Ranking:
    """The scorer's message.

    `picks` has, for each choice of the plan, what was chosen for each sentence.
    `scale` is `ListFeatures.scale_counts`. `scores` has columns of each candidate's numbers
    if the plan is `ranked`, and `tables` are passed on if there is gold to count against.
    """

    picks: list[list[Choice]]
    scale: list[int]
    scores: dict[str, list[float | str]]
    tables: "Tables | None"
    candidates: int

    def encode(self, version: int) -> bytes:
        """The message as JSON."""
        tables = self.tables and self.tables.to_record()
        picks = [[choice.to_record() for choice in row] for row in self.picks]
        return _dumps("ranking", version, **vars(self) | {"picks": picks, "tables": tables})

    @classmethod
    def decode(cls, data: bytes) -> "Ranking":
        """The reverse of `encode`."""
        record = _loads("ranking", data)
        picks = [list(map(Choice.from_record, row)) for row in record["picks"]]
        ranking = cls(picks, record["scale"], record["scores"], None, record.get("candidates", 0))
        if record["tables"] is None:
            return ranking
        from tds.batch.tables import Tables

        return replace(ranking, tables=Tables.from_record(record["tables"]))


@dataclass(frozen=True)
class Result:
    """The evaluator's message.

    `counts` has a `Counts` row for each system of the plan, and `by_sentence` a row for each
    sentence as well, if the plan asks. `fallbacks` counts sentences that no stage could do.
    """

    trees: list[str]
    candidates: int
    scale: list[int]
    counts: list[list[int]]
    by_sentence: list[list[list[int]]]
    ranked: list[str]
    fallbacks: int = 0

    def encode(self, version: int) -> bytes:
        """The result as compressed JSON."""
        return zstandard.compress(_dumps("result", version, result=self), 1)

    @classmethod
    def decode(cls, data: bytes) -> "Result":
        """The reverse of `encode`."""
        return cls(**_loads("result", zstandard.decompress(data))["result"])
