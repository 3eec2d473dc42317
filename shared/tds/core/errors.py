"""The errors that the library raises. Each message is fit to show to a user as it is."""

import os
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class TdsError(Exception):
    """The base of every error that tds raises on purpose."""


class InputError(TdsError):
    """Input that cannot be used, with its file and line where they are known."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.source, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class ModelError(TdsError):
    """A model file that cannot be read, or a model that lacks what was asked of it."""


class ScorerError(TdsError):
    """A scorer that is not installed, or that broke its contract."""


def describe_error(error: BaseException) -> str:
    """Another's error on one line: its kind, its message, where it was raised, and its cause."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        f for f in frames if "site-packages" not in f.filename and "/lib/python" not in f.filename
    ]
    places = dict.fromkeys(f"{f.filename}:{f.lineno}" for f in (*frames[-1:], *own[-1:]))
    text = f"{type(error).__name__}: {error} (raised at {', under '.join(places)})"
    return text + (f"; caused by {describe_error(error.__cause__)}" if error.__cause__ else "")


def excerpt(text: str, width: int = 60) -> str:
    """Quote the start of a user's text for a message, with control characters escaped."""
    text = text.strip(" \t\n")
    return repr(text if len(text) <= width else text[:width] + "…")


class Notice(UserWarning):
    """Something about the input that the user should know, though the work goes on. Notices of
    one `kind` differ only in their place."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind or message


_collected: ContextVar[list[tuple[str, str]] | None] = ContextVar("notices", default=None)


def notice(message: str, kind: str = "") -> None:
    """Warn. The command line shows it as one line."""
    if (held := _collected.get()) is None:
        warnings.warn(Notice(message, kind), stacklevel=2)
    elif (message, kind) not in held:
        held.append((message, kind))


@contextmanager
def collecting_notices() -> Iterator[list[tuple[str, str]]]:
    """Keep them as data, for a process that is far from the user."""
    held: list[tuple[str, str]] = []
    token = _collected.set(held)
    try:
        yield held
    finally:
        _collected.reset(token)


def require_at_least(least: int, **numbers: int | None) -> None:
    """Those that are None were not given."""
    for name, number in numbers.items():
        if number is not None and number < least:
            raise InputError(f"{name} must be at least {least}")


def require_many(items: object, name: str) -> None:
    """A path, a string and a tree can all be iterated, and would be misread piece by piece."""
    if hasattr(items, "columns"):
        raise InputError(f"{name} cannot be a table; give one column, as in frame['text']")
    if isinstance(items, str | bytes | os.PathLike) or callable(getattr(items, "label", None)):
        raise InputError(
            f"{name} must be a list or other iterable, not one {type(items).__name__}; "
            "read_treebank and read_kbest read files"
        )
