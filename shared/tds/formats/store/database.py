"""Opening a store, and telling one from any other file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

import orjson

from tds.core.errors import InputError

from ..compression import zstd
from ..files import StrPath, source_name

VERSION = 1
_OURS = int.from_bytes(b"tds ")
_WAIT = 30.0
"""Seconds, for another program's transaction to end."""


def _check(connection: sqlite3.Connection, path: StrPath, may_create: bool) -> None:
    """A kill may leave a database with nothing in it, and that is anybody's."""
    [(ours, version)] = connection.execute(
        "SELECT * FROM pragma_application_id, pragma_user_version"
    )
    [(tables,)] = connection.execute("SELECT count(*) FROM sqlite_master")
    if may_create and not (ours or version or tables):
        schema = (files(__package__) / "schema.sql").read_text("utf-8")
        marks = f"PRAGMA application_id = {_OURS}; PRAGMA user_version = {VERSION};"
        connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {marks} {schema} COMMIT;")
    elif ours != _OURS:
        raise InputError("this is no store that `tds parse` made", source_name(path))
    elif version > VERSION:
        raise InputError("a later release of tds made this store; upgrade", source_name(path))


@contextmanager
def naming_damage(path: StrPath, doing: str = "read") -> Iterator[None]:
    """Whatever goes wrong in the file is an error that names it."""
    try:
        yield
    except (sqlite3.Error, zstd.ZstdError, orjson.JSONDecodeError) as error:
        raise InputError(f"this store cannot be {doing}: {error}", source_name(path)) from None


@contextmanager
def opened(path: StrPath, to_write: bool = False) -> Iterator[sqlite3.Connection]:
    """A reader sees the store as it was when it began, whatever is written meanwhile."""
    real = Path(path).resolve()
    if not (to_write or real.is_file()):
        raise InputError("there is no such file", source_name(path))
    # SQLite cannot keep its index of the log in a folder that nobody may write to.
    is_fixed = not (to_write or os.access(real.parent, os.W_OK) or os.path.exists(f"{real}-wal"))
    uri = f"{real.as_uri()}?mode={'rwc' if to_write else 'rw'}&immutable={int(is_fixed)}"
    with naming_damage(path, "written" if to_write else "read"):
        how = sqlite3.connect(uri, _WAIT, isolation_level=None, check_same_thread=False, uri=True)
        with closing(how) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            _check(connection, path, to_write)
            connection.executescript(
                "PRAGMA secure_delete = ON" if to_write else "PRAGMA query_only = ON; BEGIN"
            )
            yield connection
