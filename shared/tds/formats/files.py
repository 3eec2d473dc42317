"""Reading lines from files that may be compressed."""

import io
import lzma
import os
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from ..trees.errors import InputError, notice
from ..trees.limits import MAX_LIST_CHARACTERS
from .compression import decompressed

StrPath = str | os.PathLike[str]
Line = tuple[int, str]
"""A line's number, from 1, and its text without the white space around it."""

SPACE = " \t\n\r\f\v"
"""Only ASCII white space separates: a no-break space is part of its word."""
INDENTATION = SPACE + "\xa0"
"""At the ends of a line, though, editors and web pages put no-break spaces for plain ones."""


class Started:
    """A path for a pipe whose first lines have been looked at. It has all its verbatim `lines`."""

    def __init__(self, name: str, lines: Iterator[Line]) -> None:
        self.name, self.lines = name, lines

    def __fspath__(self) -> str:
        return self.name


def source_name(path: StrPath) -> str:
    """The name that messages use for a path."""
    name = os.fsencode(path).decode(errors="backslashreplace")
    return "<stdin>" if name == "-" else name


def plain_suffix(path: StrPath) -> str:
    """In small letters, and before that of any compression."""
    name = os.fspath(path).lower()
    stem, suffix = os.path.splitext(name)
    return os.path.splitext(stem)[1] if suffix in (".gz", ".bz2", ".xz") else suffix


def undecodable(encoding: str | None, is_raw_text: bool) -> str:
    """What to say of bytes that are no text."""
    how = "name its --encoding, such as cp1252 or utf-16" if is_raw_text else "save it as UTF-8"
    return f"not {encoding or 'UTF-8'} text; {how}, or name it .gz, .bz2 or .xz if it is compressed"


def read_lines(
    path: StrPath, verbatim: bool = False, encoding: str | None = None, errors: str = "strict"
) -> Iterator[Line]:
    """Stream the lines of a file, by default of UTF-8, or of standard input if the path is `-`.
    `verbatim` lines keep every character, so that places in the file can be counted."""
    name, number, stdin = source_name(path), 0, os.fspath(path) == "-"
    if isinstance(path, Started):
        for number, line in path.lines:
            yield number, line if verbatim else line.removeprefix("\ufeff").strip(INDENTATION)
        return
    ends = "" if verbatim else None  # Translated line ends are found much faster.
    try:
        with (
            open(0 if stdin else path, "rb", closefd=not stdin) as stream,
            io.TextIOWrapper(decompressed(stream, path), encoding or "utf-8", errors, ends) as text,
        ):
            for line in iter(partial(text.readline, MAX_LIST_CHARACTERS + 1), ""):
                number += 1
                if len(line) > MAX_LIST_CHARACTERS:
                    cause = f"the line is past the limit of {MAX_LIST_CHARACTERS:,} characters"
                    raise InputError(cause, name, number)
                # Files joined with `cat` have a byte-order mark where each of them began.
                yield number, line if verbatim else line.removeprefix("\ufeff").strip(INDENTATION)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        raise InputError(undecodable(encoding, verbatim), name, number + 1) from None
    except LookupError:
        raise InputError(f"there is no text encoding {encoding!r}", name) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read it: {reason}", name, number or None) from None


def _files_in(folder: Path) -> Iterator[Path]:
    """A link to a folder is not followed, since it may lead in a circle."""
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_in(folder / entry.name)
        elif entry.is_dir():
            name = source_name(folder / entry.name)
            notice(f"{name} is a link to a folder, and is left out; give it as an input", "link")
        else:
            yield folder / entry.name


def expand_folders(paths: Iterable[StrPath]) -> Iterator[StrPath]:
    """The paths, with each folder replaced by its files in name order, hidden ones aside."""
    for path in paths:
        if os.fspath(path) == "-" or not os.path.isdir(path):
            yield path
            continue
        files = list(_files_in(Path(path)))
        if not files:
            raise InputError("the folder has no files", source_name(path))
        yield from files
