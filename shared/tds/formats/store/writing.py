"""Putting documents into a store. Each is there whole or not at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
import orjson
from filelock import FileLock, Timeout

from tds.core.errors import InputError

from ..columns import Columns, Record
from ..files import StrPath, source_name
from .database import opened
from .rows import ID_BITS

_WORDS_A_CHUNK = 5000


class Stored(NamedTuple):
    """All that is kept of a sentence. `values` are those of `_sentences` from its start on."""

    values: list[Any]
    propositions: list[Any]
    mentions: list[Any]
    record: Record


class Known(NamedTuple):
    """A document: the so-manieth of its file, with a `digest` of all that it is made of. One that
    is new has no `id`."""

    id: int | None
    number: int
    digest: bytes
    meta: Any


class Writer:
    """What it is told is kept at each `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run, self._many = connection.execute, connection.executemany
        self._records: list[Record] = []
        self._words = 0
        self._run("BEGIN IMMEDIATE")
        self._next: int = self.fact("next sentence", 1)
        self._document, self._first = 0, self._next

    def fact(self, name: str, usual: Any) -> Any:
        """What the store says of itself. If it says nothing yet, it now says the `usual`."""
        self._run("INSERT OR IGNORE INTO _facts VALUES (?, ?)", (name, usual))
        return self._run("SELECT value FROM _facts WHERE name = ?", [name]).fetchone()[0]

    def files(self, paths: list[str]) -> list[tuple[int, str | None]]:
        """Each one's id and digest. They take this order among the store's files."""
        [(last,)] = self._run("SELECT coalesce(max(position), 0) FROM _files")
        insert = "INSERT OR IGNORE INTO _files (position, path) VALUES (?, ?)"
        self._many(insert, enumerate(paths, last + 1))
        select = "SELECT id, digest, position FROM _files WHERE path = ?"
        rows = [self._run(select, [path]).fetchone() for path in paths]
        pairs = zip(sorted(row[2] for row in rows), rows, strict=True)
        moved = [(position, row[0]) for position, row in pairs if position != row[2]]
        self._many("UPDATE _files SET position = ? WHERE id = ?", moved)
        return [row[:2] for row in rows]

    def documents(self, file: int) -> list[Known]:
        """Those that it has of a file."""
        select = "SELECT id, number, _digest, fields FROM documents WHERE _file = ? ORDER BY number"
        return [
            Known._make([*r[:3], r[3] and orjson.loads(r[3])]) for r in self._run(select, [file])
        ]

    def count(self, file: int | None = None) -> int:
        """The documents of a file, or all."""
        where = "WHERE _file = ?" if file else "WHERE ? IS NULL"
        return int(self._run(f"SELECT count(*) FROM documents {where}", [file]).fetchone()[0])

    def end_file(self, file: int, source: str, digest: str | None, moved: list[Known]) -> None:
        """All its documents are in, and some have new numbers."""
        numbers = [(each.number, each.id) for each in moved]
        self._many("UPDATE documents SET number = ? WHERE id = ?", numbers)
        self._run(
            "UPDATE documents SET source = ?1 WHERE _file = ?2 AND source != ?1", (source, file)
        )
        self._run(
            "UPDATE _files SET digest = ?1 WHERE id = ?2 AND digest IS NOT ?1", (digest, file)
        )

    def begin_document(self, file: int, source: str, known: Known) -> None:
        """It takes the place of any that has its id."""
        self._run("DELETE FROM documents WHERE id = ?", [known.id])
        self._run("UPDATE _files SET digest = NULL WHERE id = ?", [file])
        fields = None if known.meta is None else orjson.dumps(known.meta).decode()
        values = known.id, source, known.number, fields, self._next, file, known.digest
        added = self._run("INSERT INTO documents VALUES (?, ?, ?, ?, 0, ?, ?, ?)", values)
        self._document, self._first = added.lastrowid or 0, self._next

    def add(self, sentence: Stored) -> None:
        """The next of the document in hand."""
        self._insert("_sentences", self._next, [[self._document, *sentence.values]])
        self._insert("_propositions", self._next << ID_BITS, sentence.propositions)
        self._insert("_mentions", self._next << ID_BITS, sentence.mentions)
        self._records.append(sentence.record)
        self._next, self._words = (
            self._next + 1,
            self._words + len(sentence.record["word.form"]) + 1,
        )
        if self._words > 2 * _WORDS_A_CHUNK:
            self._write_chunk()

    def _insert(self, table: str, first: int, rows: list[Any]) -> None:
        if rows:
            numbered = [(number, *row) for number, row in enumerate(rows, first)]
            self._many(f"INSERT INTO {table} VALUES (?{', ?' * len(rows[0])})", numbered)

    def end_document(self) -> bool:
        """Whether enough has come for a `commit`."""
        sizes = self._next - self._first, self._document
        self._run("UPDATE documents SET sentences = ? WHERE id = ?", sizes)
        return self._words > _WORDS_A_CHUNK or self._next - len(self._records) > self._first

    def _write_chunk(self) -> None:
        if size := len(self._records):
            data = Columns.of(self._records).to_bytes()
            self._run("INSERT INTO _chunks VALUES (?, ?, ?)", (self._next - size, size, data))
        self._records, self._words = [], 0

    def commit(self) -> None:
        """Only between documents."""
        self._write_chunk()
        self._run("UPDATE _facts SET value = ? WHERE name = 'next sentence'", [self._next])
        self._run("COMMIT")
        self._run("BEGIN IMMEDIATE")

    def tidy(self) -> None:
        """Leave no trace of what the user has deleted, whose SQLite may only have marked the pages
        as free. A store with no document belongs to no parser."""
        if not self.count():
            self._run("DELETE FROM _facts WHERE name = 'parser'")
        if self._run("SELECT 1 FROM _dropped").fetchone():
            self.erase_dropped()
            self._run("DELETE FROM _files WHERE id NOT IN (SELECT _file FROM documents)")
            for statement in "COMMIT", "VACUUM", "BEGIN IMMEDIATE":
                self._run(statement)

    def erase_dropped(self) -> None:
        """Take the sentences of deleted documents out of the chunks."""
        select = """
            SELECT DISTINCT c.id, c.size FROM _dropped d JOIN _chunks c ON c.id < d.first + d.size
            AND c.id >= (SELECT max(id) FROM _chunks WHERE id <= d.first)
        """
        for first, size in self._run(select).fetchall():
            live = self._run(
                "SELECT id FROM _sentences WHERE id BETWEEN ? AND ?", (first, first + size - 1)
            )
            is_kept = np.isin(np.arange(first, first + size), live.fetchall())
            [(data,)] = self._run("SELECT data FROM _chunks WHERE id = ?", [first])
            self._run("DELETE FROM _chunks WHERE id = ?", [first])
            if is_kept.any():
                kept = Columns.from_bytes(data).only(np.arange(size), is_kept).to_bytes()
                self._run("INSERT INTO _chunks VALUES (?, ?, ?)", (first, size, kept))
        self._run("DELETE FROM _dropped")


def own_files(path: StrPath) -> set[str]:
    """The real paths of a store and of what lies beside it while it is open."""
    return {os.path.realpath(path) + end for end in ("", "-wal", "-shm", "-journal", "-lock")}


@contextmanager
def writing(path: StrPath) -> Iterator[Writer]:
    """As its only writer. What was not committed is dropped at the end."""
    lock = FileLock(f"{os.path.realpath(path)}-lock", timeout=0)
    try:
        if not os.path.isdir(os.path.dirname(lock.lock_file)):
            raise InputError("its folder does not exist", source_name(path))
        lock.acquire()
    except OSError as error:
        cause = "another command is writing it" if isinstance(error, Timeout) else error.strerror
        raise InputError(f"this store cannot be written: {cause}", source_name(path)) from None
    try:
        with opened(path, True) as connection:
            yield Writer(connection)
    finally:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)
