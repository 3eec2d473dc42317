"""Matches or propositions as one self-contained page."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import IO, Any

import orjson

from tds.core.errors import TdsError
from tds.core.printing import printable
from tds.formats.tables import shown

from .extraction import DEEP, NAMES, SURFACE, for_reading
from .kinds import Extract, Search
from .rows import HOLDING, Row, holding

MOST_ROWS = 200_000
FOR_A_PAGE = ("outline", "named_in")
"""What a row has only if a page was asked for."""
_MATCHES = ("left", "text", "right", "lemma")
_TESTED = (
    *"subject relation object agent lemma patient recipient attribution".split(),
    *("negated", "tense", "voice", "construction", HOLDING, *NAMES),
)
"""A filter may test these, though a cell may not have them as the row does."""
_KNOWN = {*Search.columns, *Extract.columns, *FOR_A_PAGE}


def _data(value: object) -> bytes:
    """No text can end the element that holds it."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


def _cell(value: object) -> object:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number else printable(shown(value))


def _marked(row: Row) -> list[Any]:
    """The stretches of the document that it is about. The head word is in the first."""
    if "offsets" not in row:
        return [[row["start"], row["end"]]]
    parts = ("relation", "subject", "object", "agent", "patient", "recipient")
    return [stretch for name in parts for stretch in row["offsets"].get(name, ())]


def write_page(
    rows: Iterable[Row], question: Extract | Search, about: str, file: IO[bytes]
) -> None:
    """Each row is written as it comes: its cells, what else may be tested, its document's fields,
    what to mark, where its names are from, and its sentence's outline unless that is
    the last row's. A run that was not asked for a page has no outlines, and then only the sentence
    is shown."""
    columns: Sequence[str]
    if isinstance(question, Search):
        kind, title, pattern = (
            "matches",
            question.find or "matches",
            question.tree or question.block,
        )
        columns, tested = _MATCHES, ["head"]
    else:
        kind = title = "triples" if question.triples else "propositions"
        pattern, columns, tested = None, SURFACE if question.triples else DEEP, [*_TESTED]
    page, style, script = (
        (files(__package__) / f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    start, end = page.split("$rows")
    texts = {"title": title.replace("-", " "), "about": about, "pattern": pattern or ""}
    given = {name: escape(printable(text)) for name, text in texts.items()}
    file.write(Template(start).substitute(given, style=style, digest=digest, kind=kind).encode())
    file.write(b"[" + _data([[*columns, "confidence"], tested]))
    last = None
    for number, row in enumerate(rows):
        if number == MOST_ROWS:
            raise TdsError(f"a page holds at most {MOST_ROWS:,} rows; write .xlsx or .csv")
        fields = {printable(k): _cell(value) for k, value in row.items() if k not in _KNOWN}
        own = row.get("outline") or {"words": [row["sentence_text"]], "starts": [-1], "blocks": []}
        outline = None if own == last else own | {"words": [*map(printable, own["words"])]}
        seen, last = row if kind == "matches" else for_reading(row, kind == "triples"), own
        cells = [*(_cell(seen[name]) for name in columns), _cell(row["confidence"])]
        values = (holding(row) if name == HOLDING else row.get(name) for name in tested)
        others = [each if isinstance(each, bool) else _cell(each) for each in values]
        sources = [[*map(printable, pair)] for pair in row.get("named_in", ())]
        file.write(b",\n" + _data([cells, others, fields, _marked(row), sources, outline]))
    file.write(b"]" + end.replace("$script", script).encode())
