"""What a run into a folder keeps there until it ends well.

A journal's first line lists the run's outputs, and the run holds a lock on it, so that others can
tell which files are being written. Then come records, each its size and its bytes: the results of a
group of files without their trees, and last a JSON object with the digest of all that made them and
their outputs' hashes. A later run takes over the groups for which both still hold.
"""

import hashlib
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from tds.formats.files import StrPath, source_name
from tds.formats.writing import open_named, try_lock
from tds.trees.errors import TdsError

from ..protocol.messages import VERSION, Result, decode, encode

_NAME = ".tds-unfinished"


def file_hash(path: StrPath) -> str:
    """Empty for a file that cannot be read."""
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


class Finished(NamedTuple):
    """Where a group's results lie in an earlier journal, and its outputs' hashes."""

    journal: Path
    start: int
    end: int
    hashes: list[str]

    def results(self) -> Iterator[Result]:
        """Their trees are empty."""
        with self.journal.open("rb") as file:
            file.seek(self.start)
            while file.tell() < self.end:
                yield decode(Result, file.read(int(file.readline())))


def _groups(path: Path, file: IO[bytes]) -> Iterator[tuple[str, Finished]]:
    """Up to where the journal was cut."""
    start = end = file.tell()
    with suppress(ValueError, KeyError):
        while len(data := file.read(size := int(file.readline()))) == size:
            if data.startswith(b"{"):
                record = orjson.loads(data)
                yield record["key"], Finished(path, start, end, record["hashes"])
                start = file.tell()
            end = file.tell()


def _overlapping(outputs: set[Path], own: Path | None) -> Iterator[tuple[Path, IO[bytes]]]:
    """Stopped runs' journals that have any of some outputs. A live one's is an error. Another run's
    folder may lie inside ours, or around it."""
    parents = {path.parent for path in outputs}
    folders = {above for each in parents for above in (each, *each.parents)}
    for path in sorted({found for each in folders for found in each.glob(f"{_NAME}-*")} - {own}):
        with suppress(OSError, ValueError), path.open("rb") as file:
            shared = outputs & {path.parent / name for name in orjson.loads(file.readline())}
            if shared and not try_lock(file.fileno(), shared=True):
                raise TdsError(f"another run is writing {source_name(min(shared))}")
            if shared:
                yield path, file


def check_not_being_written(outputs: Iterable[str]) -> None:
    """Refuse single files that a live run into a folder has among its outputs."""
    list(_overlapping({Path(os.path.realpath(path)) for path in outputs}, None))


class Journal:
    """This run's, in `folder`. It refuses to start if a live run has any of the same `outputs`."""

    def __init__(self, folder: Path, outputs: Sequence[str]) -> None:
        self._folder = Path(os.path.realpath(folder))
        self._path = self._folder / f"{_NAME}-{uuid.uuid4().hex[:12]}"
        self._file, self._has_groups = open_named(self._path, "xb"), False
        self.finished: dict[str, Finished] = {}
        self._earlier = [self._folder / _NAME]
        try:
            while not try_lock(self._file.fileno()):  # Another run is looking at it.
                time.sleep(0.01)
            self._file.write(orjson.dumps(outputs) + b"\n")
            self._file.flush()
            self._meet_others({self._folder / name for name in outputs})
        except BaseException:
            self.close(False)
            raise

    def _meet_others(self, own: set[Path]) -> None:
        for path, file in _overlapping(own, self._path):
            self._earlier.append(path)
            with suppress(OSError):
                self.finished.update(_groups(path, file))

    def _write(self, data: bytes) -> None:
        self._file.write(b"%d\n%b" % (len(data), data))

    def add(self, result: Result) -> None:
        """One of the current group."""
        self._write(encode(replace(result, trees=[""] * len(result.trees)), VERSION))

    def end_group(self, key: str, outputs: Iterable[Path]) -> None:
        """With an empty `key`, no run will take it over."""
        self._write(orjson.dumps({"key": key, "hashes": list(map(file_hash, outputs))}))
        self._file.flush()
        self._has_groups |= bool(key)

    def close(self, is_done: bool) -> None:
        """A run that is done removes the journals of those that it has replaced."""
        for path in self._earlier * is_done + [self._path] * (is_done or not self._has_groups):
            with suppress(OSError):
                path.unlink()
        with suppress(TdsError):
            self._file.close()
