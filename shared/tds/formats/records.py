"""Texts that come with other fields: JSON, CSV, TSV, Excel workbooks and mail."""

import html
import re
from collections.abc import Iterator
from contextlib import ExitStack
from html.entities import html5
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from tds.core.errors import InputError, excerpt, notice
from tds.core.lines import has_surrogate

from .delimited import MOST_TITLES, Row, delimited_rows, is_header
from .documents.raised import DOWN, UP, settled
from .files import InputPath, read_lines, source_name, undecodable
from .json_records import Fields, json_records
from .registry import TextOptions

_SHEET_ERROR = re.compile(r"\A#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)\Z")
_LOOKAHEAD = 1000
"""If none of so many first records has the text field, the file is taken to lack it."""


_HTML = re.compile(
    r"&(?:amp;)?(#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8}\d{0,2});"
    r"|<(del|s|strike|script|style|span(?= [^<>]*line-through))(?: [^<>]*)?>.{0,2000}?</\2>"
    r"|</?(br|hr|p|div|li|[ou]l|h[1-6]|table|tbody|tr|t[dh]|blockquote)(?: [\w-]+=[^<>]*| ?/)?>"
    r"|</?(?:a|b|i|u|em|strong|span|font|img|code|sub|(sup))(?: [\w-]+=[^<>]*)?>",
    re.IGNORECASE | re.DOTALL,
)
"""As scraped text has it. Any other angle bracket or ampersand is text."""


def _shown(markup: re.Match[str]) -> str:
    if markup[1]:
        name = f"{markup[1]};"
        return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, markup[0])
    if markup[4]:
        return DOWN if markup[0][1] == "/" else UP
    return "" if not markup[3] else "\n" if markup[3].lower() == "br" else "\n\n"


class Record(NamedTuple):
    """`meta` has all the fields but the text."""

    text: str
    meta: dict[str, Any]
    line: int


def _below_titles(rows: Iterator[Row], wanted: str, source: str) -> Iterator[Row]:
    """From the header on. A title above it has fewer cells."""
    start: list[Row] = []
    for number, row in islice(rows, MOST_TITLES):
        if is_header(row, wanted):
            filled = [sum(map(bool, cells)) for _, cells in start]
            if max(filled, default=0) >= sum(map(bool, row)):
                cause = "the header seems to be here, under a title; remove the rows above it"
                cause += ", or if the first row is the header, name its column with --text-field"
                raise InputError(cause, source, number)
            return chain([(number, row)], rows)
        start.append((number, row))
    return chain(start, rows)


def _table_records(
    rows: Iterator[Row], source: str, encoding: str | None, is_sheet: bool = False
) -> Iterator[Fields]:
    number, header = next(rows, (0, list[str]()))
    if isinstance(header, str):
        raise InputError(header, source, number)
    names = [str(name).strip() for name in header]
    if has_surrogate("".join(names)) or "\0" in "".join(names):
        raise InputError(undecodable(encoding), source, number)
    while names and not names[-1]:
        names.pop()
    unnamed = {place for place, name in enumerate(names) if not name and is_sheet}
    if len(unnamed) > 1:
        from openpyxl.utils import get_column_letter

        names = [name or f"column {get_column_letter(n)}" for n, name in enumerate(names, 1)]
    if len(set(names)) < len(names):
        raise InputError("two columns have the same name in the header", source, number)
    for number, row in rows:
        if isinstance(row, str):
            yield number, row
        elif not is_sheet and has_surrogate("".join(row)):
            yield number, undecodable(encoding)
        elif (len(row) < len(names) and not is_sheet) or any(c != "" for c in row[len(names) :]):
            yield number, f"it has {len(row)} cell(s), and the header has {len(names)}"
        elif row != header:  # Files that were joined repeat it.
            cells = enumerate(zip(names, chain(row, repeat("")), strict=False))
            yield number, {k: v for place, (k, v) in cells if v != "" or place not in unnamed}


def _sheet_records(path: InputPath, wanted: str) -> Iterator[Fields]:
    """Those of every sheet with the text's column. If there are several, each has its `sheet`."""
    from .sheets import read_sheets

    with ExitStack() as stack:
        source, tables = source_name(path), dict[str, tuple[bool, Iterator[Row]]]()
        for name, rows in read_sheets(path, stack).items():
            if header := next(own := _below_titles(rows, wanted, source), None):
                tables[name] = is_header(header[1], wanted), chain([header], own)
        chosen = [name for name, (has_text, _) in tables.items() if has_text] or [*tables][:1]
        for name in chosen:
            for number, fields in _table_records(tables[name][1], source, None, True):
                if isinstance(fields, dict):
                    key = _text_key(fields, wanted)
                    fields |= {} if key is None else {key: _SHEET_ERROR.sub("", str(fields[key]))}
                    fields = {"sheet": name} | fields if chosen[1:] else fields
                yield number, fields
        for name in tables.keys() - chosen:
            notice(f"{source}: the sheet {name!r} has no column {wanted!r}, and is left out")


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
    lines = read_lines(path, True, "surrogateescape", in_pieces=format == "jsonl")
    if format == "jsonl":
        records = json_records(lines, source, options.encoding)
    elif format in ("eml", "mbox"):
        from .mail import mail_records

        records = mail_records(path)
    elif format == "xlsx":
        records = _sheet_records(path, wanted)
    else:
        rows = _below_titles(delimited_rows(lines, format, wanted), wanted, source)
        records = _table_records(rows, source, options.encoding)
    start: list[Fields] = []
    for each in islice(records, _LOOKAHEAD):
        start.append(each)
        if isinstance(each[1], dict) and _text_key(each[1], wanted) is not None:
            break
    _check_start(start, wanted, source)
    empty, first, marked = 0, 0, 0
    for line, fields in chain(start, records):
        if isinstance(fields, dict):
            text = None if (key := _text_key(fields, wanted)) is None else fields.pop(key)
            if isinstance(text := "" if text is None or text != text else text, str):
                if format not in ("eml", "mbox") and (shown := _HTML.sub(_shown, text)) != text:
                    text, marked = settled(shown), marked + 1
                if not text.strip():
                    empty, first = empty + 1, first or line
                yield Record(text, fields, line)
                continue
            fields = f"its {key!r} is no string"
        options.refuse(InputError(fields, source, line), "record")
    if marked:
        notice(f"{source}: {marked:,} record(s) hold HTML; offsets count in their text without it")
    if empty:
        notice(f"{source}: {empty:,} record(s) have no text, the first at line {first}")
