"""Rows as CSV or JSON Lines."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import orjson

_NUMBER = re.compile(r"[-+]\d*\.?\d+(?:[eE][-+]?\d+)?")
_ALWAYS_TEXT = ("source", "text", "head", "lemma", "sentence_text")


def as_text(text: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.lstrip("\t\r\n ").startswith(("=", "+", "-", "@")) else text


def _cell(value: object) -> object:
    """A number that a table or a record holds as a string stays a number."""
    if isinstance(value, str):
        return value if _NUMBER.fullmatch(value) else as_text(value)
    return orjson.dumps(value).decode() if isinstance(value, list | dict | bool) else value


def csv_line(cells: Iterable[object], delimiter: str = ",") -> str:
    """One row. A cell with a line end of any kind is quoted."""
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerow(map(_cell, cells))
    return out.getvalue()[:-2] + "\n"


def write_json_lines(rows: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    """Exactly."""
    for row in rows:
        file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


def write_csv(rows: Iterable[Mapping[str, Any]], last: Sequence[str], file: IO[bytes]) -> None:
    """Records differ in their fields, so the rows wait on disk until all the columns are known. The
    `last` ones are there even with no row."""
    names: dict[str, object] = {}
    with tempfile.TemporaryFile() as spool:
        for row in rows:
            names |= row
            spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        columns = [*(name for name in names or ["source"] if name not in last), *last]
        file.write(csv_line(columns).encode())
        spool.seek(0)
        for row in map(orjson.loads, spool):
            texts = {n: as_text(row[n]) for n in _ALWAYS_TEXT if isinstance(row.get(n), str)}
            file.write(csv_line(map((row | texts).get, columns)).encode())
