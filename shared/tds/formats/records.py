"""Texts that come with other fields: JSON Lines, CSV and TSV."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import orjson

from ..core.errors import InputError, excerpt, notice
from ..core.limits import MAX_LIST_CHARACTERS
from .files import SURROGATE, InputPath, Line, read_lines, source_name, undecodable
from .registry import TextOptions

_LOOKAHEAD = 1000
"""If none of so many first records has the text field, the file is taken to lack it."""

Fields = tuple[int, dict[str, Any] | str]
"""A record's first line, and its fields or else what is wrong with it."""


class Record(NamedTuple):
    """`meta` has all the fields but the text."""

    text: str
    meta: dict[str, Any]
    line: int


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("two fields have the same name")
    return fields


_decode = json.JSONDecoder(object_pairs_hook=_unique, strict=False).decode


def _json_records(lines: Iterable[Line], encoding: str | None) -> Iterator[Fields]:
    """The standard library reads `NaN`, as pandas writes it, and never rounds a long integer."""
    for number, line in lines:
        if not (line := line.removeprefix("\ufeff").strip()):
            continue
        if not line.isascii() and SURROGATE.search(line):
            yield number, undecodable(encoding)
            continue
        try:
            fields = _decode(line)
            orjson.dumps([[[[[[fields]]]]]])  # As deep as a message holds it.
        except (ValueError, TypeError, RecursionError) as error:
            fields = f"not a JSON object on one line that can be kept as it is: {error}"
        else:
            fields = fields if isinstance(fields, dict) else "expected one JSON object a line"
        yield number, fields


def _delimiter(header: str, format: str, wanted: str) -> str:
    """Spreadsheets in much of Europe save CSV with semicolons."""

    def fit(delimiter: str) -> tuple[bool, int]:
        names = next(csv.reader([header], delimiter=delimiter), [])
        return wanted.lower() in (name.strip().lower() for name in names), len(names)

    return "\t" if format == "tsv" else max(",;\t", key=fit)


def _rows(lines: Iterator[Line], format: str, wanted: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not empty, or what is wrong with it."""
    lines = ((number, line.removeprefix("\ufeff")) for number, line in lines)
    number, header = next(((n, line) for n, line in lines if line.strip(" \t\r\n,;")), (0, ""))
    if header.startswith("sep=") and len(header.rstrip("\r\n")) == 5:
        delimiter = header[4]
    else:
        delimiter, lines = _delimiter(header, format, wanted), chain([(number, header)], lines)
    taken: list[Line] = []
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LIST_CHARACTERS))
    remembered = (taken.append(line) or line[1] for line in lines)  # type: ignore[func-returns-value]
    reader = csv.reader(remembered, delimiter=delimiter, strict=True)
    while True:
        taken.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if delimiter != "\t" or len(taken) > 1:
                through = f" by line {taken[-1][0]}" * (len(taken) > 1)
                yield taken[0][0], f"its quotes do not pair up{through} ({error})"
                continue
            row = taken[0][1].rstrip("\r\n").split("\t")  # Programs write TSV with no quoting.
        if any(cell.strip() for cell in row):
            yield taken[0][0], row


def _table_records(
    rows: Iterator[tuple[int, list[str] | str]], source: str, encoding: str | None
) -> Iterator[Fields]:
    number, header = next(rows, (0, list[str]()))
    if isinstance(header, str):
        raise InputError(header, source, number)
    if SURROGATE.search("".join(header)) or "\0" in "".join(header):
        raise InputError(undecodable(encoding), source, number)
    names = list(header)
    while names and not names[-1].strip():
        names.pop()
    if len(set(names)) < len(names):
        raise InputError("two columns have the same name in the header", source, number)
    for number, row in rows:
        if isinstance(row, str):
            yield number, row
        elif SURROGATE.search("".join(row)):
            yield number, undecodable(encoding)
        elif len(row) < len(names) or any(row[len(names) :]):
            yield number, f"it has {len(row)} cell(s), and the header has {len(names)}"
        elif row != header:  # Files that were joined repeat it.
            yield number, dict(zip(names, row, strict=False))


def _text_key(fields: dict[str, Any], wanted: str) -> str | None:
    if wanted in fields:
        return wanted
    return next((key for key in fields if key.strip().lower() == wanted.lower()), None)


def _check_start(start: list[Fields], wanted: str, source: str) -> None:
    whole = [fields for _, fields in start if isinstance(fields, dict)]
    if whole and all(_text_key(fields, wanted) is None for fields in whole):
        names = ", ".join(map(excerpt, islice(dict.fromkeys(chain(*whole)), 30))) or "none"
        cause = f"no field is called {wanted!r}; give --text-field one of its fields: {names}"
        raise InputError(cause, source, 1)


def read_records(path: InputPath, options: TextOptions) -> Iterator[Record]:
    """Stream a file's records. One with no text is given too, and counted in a warning."""
    source, wanted, format = source_name(path), options.text_field or "text", path.format or ""
    lines = read_lines(path, True, "surrogateescape")
    if format == "jsonl":
        records = _json_records(lines, options.encoding)
    else:
        records = _table_records(_rows(lines, format, wanted), source, options.encoding)
    start: list[Fields] = []
    for each in islice(records, _LOOKAHEAD):
        start.append(each)
        if isinstance(each[1], dict) and _text_key(each[1], wanted) is not None:
            break
    _check_start(start, wanted, source)
    empty, first = 0, 0
    for line, fields in chain(start, records):
        if isinstance(fields, dict):
            text = None if (key := _text_key(fields, wanted)) is None else fields.pop(key)
            if isinstance(text := "" if text is None or text != text else text, str):
                if not text.strip():
                    empty, first = empty + 1, first or line
                yield Record(text, fields, line)
                continue
            fields = f"its {key!r} is no string"
        options.refuse(InputError(fields, source, line), "record")
    if empty:
        notice(f"{source}: {empty:,} record(s) have no text, the first at line {first}")
