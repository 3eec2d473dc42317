"""Tables in each format. Users' text stays text in all of them."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import IO, Any

import orjson

from tds.core.printing import latex_text, printable

Rows = Iterable[Sequence[object]]
_WIDEST = 60
_NUMBER = re.compile(r"[-+]\d*\.?\d+(?:[eE][-+]?\d+)?")
_TEXT_COLUMNS = frozenset(
    "source text head lemma sentence_text left right subject relation object agent patient "
    "recipient attribution time place condition name agent_name patient_name recipient_name "
    "attribution_name".split()
)
"""What stands in one of these is never a number, whatever it looks like."""


def json_text(record: object) -> bytes:
    """Indented JSON with a line end."""
    return orjson.dumps(record, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def percent(value: float | None) -> str:
    """A metric to two decimals, or a dash where there was nothing to count."""
    return "-" if value is None else f"{value:.2f}"


def _cell(value: object, is_text: bool) -> object:
    """Text gets an apostrophe before it if a spreadsheet would take it for a formula."""
    if isinstance(value, str):
        is_formula = value.lstrip("\t\r\n ").startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula and (is_text or not _NUMBER.fullmatch(value)) else value
    return orjson.dumps(value).decode() if isinstance(value, list | dict | bool) else value


def _delimited(rows: Iterable[Sequence[object]], delimiter: str) -> Iterator[str]:
    """A cell with a line end of any kind is quoted."""
    writer, texts = csv.writer(out := io.StringIO(), delimiter=delimiter), list[bool]()
    for row in rows:
        texts = texts or [title in _TEXT_COLUMNS for title in row]
        writer.writerow(map(_cell, row, texts))
        yield out.getvalue()[:-2] + "\n"
        out.truncate(out.seek(0))


def _aligned(rows: Callable[[], Rows], left: int) -> Iterator[str]:
    """A very long cell does not widen its column."""
    from rich.cells import cell_len

    widths: list[int] = []
    for row in rows():
        own = (min(cell_len(printable(str(cell))), _WIDEST) for cell in row)
        widths = [max(pair) for pair in zip_longest(widths, own, fillvalue=0)]
    for row in rows():
        texts = [printable(str(cell)) for cell in row]
        pads = (" " * (width - cell_len(text)) for text, width in zip(texts, widths, strict=True))
        cells = enumerate(zip(texts, pads, strict=True))
        yield "  ".join(t + pad if n < left else pad + t for n, (t, pad) in cells).rstrip() + "\n"


def _markdown(rows: Rows, left: int) -> Iterator[str]:
    for number, row in enumerate(rows):
        cells = [re.sub(r"[|\\<*`]", r"\\\g<0>", printable(str(cell))) for cell in row]
        rule = ["---" if place < left else "---:" for place in range(len(row))]
        yield from (f"| {' | '.join(each)} |\n" for each in (cells, rule)[: 1 + (not number)])


def _latex(rows: Rows, left: int) -> Iterator[str]:
    for number, row in enumerate(rows):
        opening = f"\\begin{{tabular}}{{{'l' * left}{'r' * (len(row) - left)}}}\n\\hline\n"
        line = " & ".join(latex_text(str(cell)) for cell in row) + " \\\\\n"
        yield line if number else f"{opening}{line}\\hline\n"
    yield "\\hline\n\\end{tabular}\n"


def _lines(rows: Callable[[], Rows], left: int, style: str) -> Iterator[str]:
    """`rows` gives them anew each time."""
    if style in ("csv", "tsv"):
        return _delimited(rows(), "," if style == "csv" else "\t")
    if style == "text":
        return _aligned(rows, left)
    return (_markdown if style == "markdown" else _latex)(rows(), left)


def table_text(rows: Rows, left: int = 1, style: str = "text") -> str:
    """A table whose first row has the titles. Its first `left` columns are text, and the rest are
    numbers."""
    return "".join(_lines(lambda: rows, left, style))


def shown(value: object) -> str:
    """A value on one line, for a reader."""
    if isinstance(value, list):
        return "; ".join(map(shown, value))
    if isinstance(value, bool):
        return "yes" * value
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"
    return "" if value is None else " ".join(str(value).split())


def write_rows(
    rows: Iterable[Mapping[str, Any]],
    format: str,
    file: IO[bytes],
    last: Sequence[str] = (),
    optional: Collection[str] = (),
) -> None:
    """Records differ in their fields, so where a format has columns, the rows wait on disk until
    all are known. The `last` ones are there even with no row, and an `optional` one only if some
    row has a value in it."""
    if format in ("jsonl", "json"):
        opening = b"[\n"
        for line in map(orjson.dumps, rows):
            file.write(line + b"\n" if format == "jsonl" else opening + line)
            opening = b",\n"
        file.write(b"" if format == "jsonl" else b"[]\n" if opening == b"[\n" else b"\n]\n")
        return
    names: dict[str, object] = {}
    empty = set(optional)
    with tempfile.TemporaryFile() as spool:
        for row in rows:
            names |= row
            empty -= {name for name in empty if row.get(name) not in (None, "", [])}
            spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        columns = [n for n in (*(n for n in names if n not in last), *last) if n not in empty]

        def cells() -> Iterator[list[Any]]:
            spool.seek(0)
            return ([*map(row.get, columns)] for row in map(orjson.loads, spool))

        if format == "xlsx":
            from .workbooks import write_workbook

            write_workbook(columns, cells(), file, _TEXT_COLUMNS)
            return
        is_shown = format not in ("csv", "tsv")

        def table() -> Rows:
            return chain([columns], ([*map(shown, row)] if is_shown else row for row in cells()))

        places = (each for row in (cells() if is_shown else ()) for each in enumerate(row, 1))
        left = max((n for n, cell in places if isinstance(cell, str | list)), default=1)
        file.writelines(map(str.encode, _lines(table, left, format)))
