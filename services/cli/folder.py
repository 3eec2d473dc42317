"""An output folder with a file for each input file, which an interrupted run can go on with.

While a local run is unfinished, a journal in the folder holds the results of the finished files,
since the report needs them all. It starts with a digest of everything that the results depend on.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import IO

from tds.formats.writing import write_whole
from tds.trees.errors import TdsError

from ..protocol.messages import VERSION, Result, decode, encode

JOURNAL = ".tds-unfinished"


def is_folder(path: str | None) -> bool:
    """Whether an output names a folder."""
    return path is not None and (path.endswith(("/", os.sep)) or os.path.isdir(path))


class Folder(ExitStack):
    """`names` are the input files in order, where they are known. With no `identity`, no journal
    is kept."""

    def __init__(self, path: str, names: Sequence[str], identity: str | None) -> None:
        super().__init__()
        self._path, self._names, self._identity = Path(path), names, identity
        self._written: set[str] = set()
        self._current = self.enter_context(ExitStack())
        self._open: tuple[str, IO[bytes]] | None = None
        self._journal: IO[bytes] | None = None
        self.skipped = 0, 0
        """How many files are finished already, with how many sentences."""

    def finished(self) -> Iterator[Result]:
        """The results of the files that an interrupted run finished. Call this first."""
        self._path.mkdir(parents=True, exist_ok=True)
        if self._identity is None:
            return
        path, header = self._path / JOURNAL, f"{self._identity}\n".encode()
        path.touch()
        journal = self._journal = self.enter_context(path.open("r+b"))
        end = self._whole_files(journal) if journal.readline() == header else 0
        journal.truncate(end)
        journal.seek(0)
        journal.write(header)
        journal.flush()
        while journal.tell() < end:
            if data := journal.read(int(journal.readline())):
                result = decode(Result, data)
                self._written.add(result.file)
                self.skipped = (
                    self._names.index(result.file) + 1,
                    self.skipped[1] + len(result.trees),
                )
                yield result

    def _whole_files(self, journal: IO[bytes]) -> int:
        """Where the last finished file ends, of those that are still there. A record is its size
        and then its bytes, and an empty one says that a file is finished."""
        end, name = 0, ""
        with suppress(ValueError):
            while len(data := journal.read(size := int(journal.readline()))) == size:
                if data:
                    name = decode(Result, data).file
                elif (self._path / name).exists():
                    end = journal.tell()
                else:
                    break
        return end

    def write(self, result: Result, data: bytes) -> None:
        """Add a batch's output to its file, which appears when the next one starts."""
        if self._open is None or self._open[0] != result.file:
            self._finish_file()
            self._open = (
                result.file,
                self._current.enter_context(write_whole(self._place(result.file))),
            )
        self._open[1].write(data)
        self._note(encode(result, VERSION) if self._journal else b"")

    def _place(self, name: str) -> Path:
        if not name:
            raise TdsError("this run was given one file, so give -o a file and no folder")
        if name in self._written:
            raise TdsError(f"two input files are named {name}, so they cannot share one folder")
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise TdsError(f"the name {name} would lead out of the folder")
        self._written.add(name)
        (self._path / name).parent.mkdir(parents=True, exist_ok=True)
        return self._path / name

    def _note(self, data: bytes) -> None:
        if self._journal:
            self._journal.write(b"%d\n%b" % (len(data), data))
            self._journal.flush()

    def _finish_file(self) -> None:
        if self._open:
            self._current.close()
            self._note(b"")

    def finish(self) -> None:
        """Close the last file. An input with no sentence gets an empty output."""
        self._finish_file()
        for name in [name for name in self._names if name not in self._written]:
            with write_whole(self._place(name)):
                pass

    def tidy(self) -> None:
        """Remove the journal, and the drafts that a killed run left."""
        if self._identity is not None:
            for path in self._path / JOURNAL, *self._path.rglob(".tds-*.part"):
                path.unlink(missing_ok=True)
