"""Reading lines from files that may be compressed, and writing files whole or not at all."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..trees.errors import InputError, TdsError
from ..trees.limits import MAX_LIST_CHARACTERS

StrPath = str | os.PathLike[str]
Line = tuple[int, str]
"""A line's number, from 1, and its text without the white space around it."""

SPACE = " \t\n\r\f\v"
"""Only ASCII white space separates: a no-break space is part of its word."""

_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1")
_CODECS: dict[str, Callable[..., Any]] = {
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}


def source_name(path: StrPath) -> str:
    """The name that messages use for a path."""
    name = os.fsencode(path).decode(errors="replace")
    return "<stdin>" if name == "-" else name


def _coded(stream: IO[bytes], path: StrPath, mode: str) -> IO[bytes]:
    codec = _CODECS.get(Path(path).suffix.lower())
    return codec(stream, mode) if codec else stream


def read_lines(path: StrPath, verbatim: bool = False) -> Iterator[Line]:
    """Stream the lines of a UTF-8 file, or of standard input if the path is `-`. `verbatim` lines
    keep every character, so that places in the file can be counted."""
    name, number, stdin = source_name(path), 0, os.fspath(path) == "-"
    try:
        with (
            open(0 if stdin else path, "rb", closefd=not stdin) as stream,
            io.TextIOWrapper(_coded(stream, path, "rb"), encoding="utf-8", newline="") as text,
        ):
            for line in iter(partial(text.readline, MAX_LIST_CHARACTERS + 1), ""):
                number += 1
                if len(line) > MAX_LIST_CHARACTERS:
                    cause = f"the line is past the limit of {MAX_LIST_CHARACTERS:,} characters"
                    raise InputError(cause, name, number)
                # Files joined with `cat` have a byte-order mark where each of them began.
                yield number, line if verbatim else line.removeprefix("\ufeff").strip(SPACE)
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start) + 1
        cause = "not UTF-8 text; save it as UTF-8, or name it .gz, .bz2 or .xz if it is compressed"
        raise InputError(cause, name, number) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read it: {reason}", name, number or None) from None


def expand_folders(paths: Iterable[StrPath]) -> Iterator[StrPath]:
    """The paths, with each folder replaced by its files in name order, hidden ones aside."""
    for path in paths:
        if os.fspath(path) == "-" or not os.path.isdir(path):
            yield path
            continue
        files = sorted(
            file
            for file in Path(path).rglob("*")
            if not file.is_dir()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
        if not files:
            raise InputError("the folder has no files", source_name(path))
        yield from files


def is_stream(path: StrPath) -> bool:
    """Whether an output is a pipe, a device or an open descriptor, which cannot be replaced."""
    name = os.fspath(path)
    if name in _STANDARD_OUTPUT or name.startswith(("/dev/stderr", "/dev/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def write_whole(path: StrPath, *, compress: bool = True) -> Iterator[IO[bytes]]:
    """Open an output that appears only if the block ends well. `-` is standard output.

    With `compress`, a name that ends in `.gz`, `.bz2` or `.xz` gets that compression.
    """
    if is_stream(path):
        with _spooled(path) as spool:
            yield spool
        return
    target = Path(path).resolve()
    draft = target.with_name(f".tds-{uuid.uuid4().hex}.part")
    try:
        stream = draft.open("xb")
    except OSError as error:
        raise TdsError(f"{source_name(path)}: cannot write it: {error.strerror}") from None
    try:
        with stream, _coded(stream, path, "wb") if compress else stream as coded:
            yield coded
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _spooled(path: StrPath) -> Iterator[IO[bytes]]:
    """A pipe or device cannot be renamed into place, so its bytes wait in a temporary file."""
    if os.path.isdir(path):
        raise TdsError(f"{source_name(path)}: cannot write it: it is a folder")
    with tempfile.TemporaryFile() as spool:
        yield spool
        spool.seek(0)
        if os.fspath(path) in _STANDARD_OUTPUT:
            shutil.copyfileobj(spool, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            with open(path, "ab") as device:
                shutil.copyfileobj(spool, device)
