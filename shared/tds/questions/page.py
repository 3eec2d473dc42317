"""Matches or propositions as one self-contained page."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import IO, Any

import orjson

from tds.core.errors import TdsError
from tds.core.printing import printable
from tds.formats.tables import shown

from .extraction import with_more
from .kinds import Extract, Search
from .rows import Row

MOST_ROWS = 200_000
_STANCE = ["status", "negated", "modal", "attribution"]
_COLUMNS = {
    "matches": ["left", "text", "right", "lemma"],
    "propositions": [*_STANCE[:2], "agent", "lemma", "patient", "recipient", "more", *_STANCE[2:]],
    "triples": [*_STANCE[:2], "subject", "relation", "object", *_STANCE[2:]],
}
_KNOWN = {*Search.columns, *Extract.columns, "more", "outline"}


def _data(value: object) -> bytes:
    """No text can end the element that holds it."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


def _cell(value: object) -> object:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number else printable(shown(value))


def _marked(row: Row) -> list[Any]:
    """The stretches of the document that it is about."""
    if "offsets" not in row:
        return [[row["start"], row["end"]]]
    parts = ("subject", "relation", "object", "agent", "patient", "recipient")
    return [stretch for name in parts for stretch in row["offsets"].get(name, ())]


def write_page(
    rows: Iterable[Row], question: Extract | Search, about: str, file: IO[bytes]
) -> None:
    """Each row is written as it comes: its cells, its other fields, what to mark, and its
    sentence's outline unless that is the last row's. A run that was not asked for a page has no
    outlines, and then only the sentence is shown."""
    if isinstance(question, Search):
        kind, about = "matches", f"{question.matcher.text} in {about}"
    else:
        kind = "triples" if question.triples else "propositions"
    page, style, script = (
        (files(__package__) / f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    start, end = page.split("$rows")
    start = start.replace("$style", style).replace("$digest", digest).replace("$kind", kind)
    file.write(start.replace("$about", escape(printable(about))).encode())
    columns, last = [*_COLUMNS[kind], "confidence"], None
    file.write(b"[" + _data(columns))
    for number, row in enumerate(with_more(rows) if kind == "propositions" else rows):
        if number == MOST_ROWS:
            raise TdsError(f"a page holds at most {MOST_ROWS:,} rows; write .xlsx or .csv")
        fields = {
            printable(name): _cell(value) for name, value in row.items() if name not in _KNOWN
        }
        own = row.get("outline") or {"words": [row["sentence_text"]], "starts": [-1], "blocks": []}
        outline = None if own == last else own | {"words": [*map(printable, own["words"])]}
        cells, last = [_cell(row[name]) for name in columns], own
        file.write(b",\n" + _data([cells, fields, _marked(row), outline]))
    file.write(b"]" + end.replace("$script", script).encode())
