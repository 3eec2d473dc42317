"""Reading lines from files that may be compressed."""

import hashlib
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from tds.core.errors import InputError, notice
from tds.core.limits import MAX_LIST_CHARACTERS
from tds.core.lines import INDENTATION, Line, has_surrogate

from .compression import COMPRESSIONS, DAMAGE, decompressed

StrPath = str | os.PathLike[str]

_PIECE = 1 << 20


@dataclass(frozen=True)
class InputPath:
    """A path with what is known of its file. For a pipe whose first lines have been looked at, it
    has all the verbatim `lines`."""

    name: str
    encoding: str | None = None
    format: str | None = None
    lines: Iterator[Line] | None = None

    def __fspath__(self) -> str:
        return self.name

    @staticmethod
    def of(path: StrPath, encoding: str | None = None) -> "InputPath":
        """One that has an encoding keeps it."""
        found = path if isinstance(path, InputPath) else InputPath(os.fspath(path))
        return InputPath(found.name, found.encoding or encoding, found.format, found.lines)


def encoded(paths: Iterable[StrPath], encoding: str | None) -> list[StrPath]:
    """Files and folders that are to be read in some encoding, by default UTF-8."""
    return [InputPath.of(path, encoding) if encoding else path for path in paths]


def is_pipe(path: StrPath) -> bool:
    """Whether an input can be read only once."""
    is_stored = os.path.isfile(path) or os.path.isdir(path) or not os.path.exists(path)
    return os.fspath(path) == "-" or not is_stored


def file_hash(path: StrPath) -> str:
    """Empty for a file that cannot be read."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def source_name(path: StrPath) -> str:
    """The name that messages use for a path."""
    name = os.fsencode(path).decode(errors="backslashreplace")
    return "<stdin>" if name == "-" else name


def plain_suffix(path: StrPath) -> str:
    """In small letters, and before that of any compression."""
    name = os.fspath(path).lower()
    stem, suffix = os.path.splitext(name)
    return os.path.splitext(stem)[1] if suffix in COMPRESSIONS else suffix


def undecodable(encoding: str | None) -> str:
    """What to say of bytes that are no text."""
    how = "name its --encoding, such as cp1252 or utf-16, or name it .gz, .bz2, .xz or .zst"
    return f"not {encoding or 'UTF-8'} text; {how} if it is compressed"


@contextmanager
def open_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """A file, or standard input if the path is `-`, with any compression undone."""
    stdin = os.fspath(path) == "-"
    try:
        with open(0 if stdin else path, "rb", closefd=not stdin) as stream:
            yield decompressed(stream, path)
    except DAMAGE as error:
        raise _unreadable(error, path) from None


def _unreadable(error: Exception, path: StrPath, line: int | None = None) -> InputError:
    reason = getattr(error, "strerror", None) or error
    return InputError(f"cannot read it: {reason}", source_name(path), line)


def read_bytes(path: StrPath, limit: int) -> bytes:
    """All of a file, which may have so many."""
    with open_bytes(path) as file:
        data = b"".join(islice(iter(partial(file.read, 10**6), b""), limit // 10**6 + 1))
    if len(data) > limit:
        raise InputError(f"it is past the limit of {limit // 10**6:,} MB", source_name(path))
    return data


def decoded(data: bytes, encoding: str | None, source: str) -> str:
    """By default from UTF-8."""
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(undecodable(encoding), source, line) from None
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}", source) from None


def read_lines(
    path: StrPath, verbatim: bool = False, errors: str = "strict", in_pieces: bool = False
) -> Iterator[Line]:
    """Stream a file's lines. `verbatim` ones keep every character, so that places in the file can
    be counted. With `in_pieces` a long one comes in several, which have its number."""
    name, number, is_cut = source_name(path), 0, False
    known = InputPath.of(path)
    encoding = known.encoding
    if known.lines is not None:
        for number, line in known.lines:
            if errors == "strict" and has_surrogate(line):
                raise InputError(undecodable(encoding), name, number)
            yield number, line if verbatim else line.removeprefix("\ufeff").strip(INDENTATION)
        return
    ends = "" if verbatim else None  # Translated line ends are found much faster.
    most = _PIECE if in_pieces else MAX_LIST_CHARACTERS + 1
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding or "utf-8", errors, ends)
            for line in iter(partial(text.readline, most), ""):
                number += not is_cut
                is_cut = len(line) == most and line[-1] != "\n"
                if len(line) > MAX_LIST_CHARACTERS:
                    cause = f"the line is past the limit of {MAX_LIST_CHARACTERS:,} characters"
                    raise InputError(cause, name, number)
                # Files joined with `cat` have a byte-order mark where each of them began.
                yield number, line if verbatim else line.removeprefix("\ufeff").strip(INDENTATION)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            raise InputError(undecodable(encoding), name, number + 1) from None
        except LookupError:
            raise InputError(f"there is no text encoding {encoding!r}", name) from None
        except DAMAGE as error:
            raise _unreadable(error, path, number or None) from None


_OF_A_STORE = re.compile(r"(?i)\.(?:db|sqlite3?)(-wal|-shm|-journal|-lock)?$")
_OF_WINDOWS = ("desktop.ini", "thumbs.db")


def _files_in(folder: Path, above: list[str]) -> Iterator[Path]:
    """Links are followed. `above` has the real folders on the way here."""
    real = os.path.realpath(folder)
    if any(os.path.commonpath([real, each]) == real for each in above):
        raise InputError("this link leads back to a folder that holds it", source_name(folder))
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _OF_WINDOWS:
            continue
        page = folder / entry.name.removesuffix("_files")
        if entry.name != page.name and any(os.path.exists(f"{page}.{s}") for s in ("html", "htm")):
            continue  # The scripts and pictures that a browser saves beside a page.
        if entry.is_dir():
            yield from _files_in(folder / entry.name, [*above, real])
        else:
            yield folder / entry.name


def _without_stores(files: list[Path]) -> list[Path]:
    """A store among other files is mostly made of them, and would count them twice."""
    found = [(each, _OF_A_STORE.search(each.name)) for each in files]
    stores = [each for each, own in found if own and not own[1]]
    others = [each for each, own in found if not own]
    for each in stores if others else ():
        notice(f"{source_name(each)}: a store among other files is left out; name it to read it")
    return others or stores


def expand_folders(paths: Iterable[StrPath]) -> Iterator[StrPath]:
    """The paths, with each folder replaced by its files in name order, hidden ones aside."""
    for path in paths:
        if os.fspath(path) == "-" or not os.path.isdir(path):
            yield path
            continue
        files = _without_stores(list(_files_in(Path(path), [])))
        if not files:
            raise InputError("the folder has no files", source_name(path))
        yield from encoded(files, InputPath.of(path).encoding)
