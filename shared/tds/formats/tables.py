"""Tables in each format. Users' text stays text in all of them."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

import orjson

from ..core.printing import latex_text, printable

Rows = Sequence[Sequence[object]]
_NUMBER = re.compile(r"[-+]\d*\.?\d+(?:[eE][-+]?\d+)?")
_TEXT_COLUMNS = frozenset(
    "source text head lemma sentence_text left right subject relation object agent patient "
    "recipient attribution".split()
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


def aligned_text(rows: Rows, left: int = 1) -> str:
    """Rows in aligned columns, of which the first `left` are text and the rest numbers."""
    from rich.cells import cell_len

    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    lines = []
    for row in texts:
        pads = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True))
        cells = enumerate(zip(row, pads, strict=True))
        lines.append("  ".join(t + pad if n < left else pad + t for n, (t, pad) in cells).rstrip())
    return "\n".join(lines) + "\n"


def _markdown(rows: Rows, left: int) -> str:
    titles, *body = (
        [re.sub(r"[|\\<*`]", r"\\\g<0>", printable(str(c))) for c in row] for row in rows
    )
    rule = ["---" if place < left else "---:" for place in range(len(titles))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *body))


def _latex(rows: Rows, left: int) -> str:
    titles, *body = (" & ".join(latex_text(str(c)) for c in row) + r" \\" for row in rows)
    opening = rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(rows[0]) - left)}}}"
    return "\n".join([opening, r"\hline", titles, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


STYLES: Mapping[str, Callable[[Rows, int], str]] = {
    "text": aligned_text,
    "markdown": _markdown,
    "latex": _latex,
    "csv": lambda rows, _: "".join(_delimited(rows, ",")),
    "tsv": lambda rows, _: "".join(_delimited(rows, "\t")),
}
"""Each takes a table whose first row has the titles, and how many of its columns are text."""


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
    rows: Iterable[Mapping[str, Any]], format: str, file: IO[bytes], last: Sequence[str] = ()
) -> None:
    """Records differ in their fields, so where a format has columns, the rows wait on disk until
    all are known. The `last` ones are there even with no row."""
    if format in ("jsonl", "json"):
        opening = b"[\n"
        for line in map(orjson.dumps, rows):
            file.write(line + b"\n" if format == "jsonl" else opening + line)
            opening = b",\n"
        file.write(b"" if format == "jsonl" else b"[]\n" if opening == b"[\n" else b"\n]\n")
        return
    names: dict[str, object] = {}
    with tempfile.TemporaryFile() as spool:
        for row in rows:
            names |= row
            spool.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
        columns = [*(name for name in names if name not in last), *last]
        spool.seek(0)
        cells = ([*map(row.get, columns)] for row in map(orjson.loads, spool))
        if format == "xlsx":
            from .workbooks import write_workbook

            write_workbook(columns, cells, file)
        elif format in ("csv", "tsv"):
            delimiter = "," if format == "csv" else "\t"
            file.writelines(map(str.encode, _delimited(chain([columns], cells), delimiter)))
        else:
            body = list(cells)
            texts = (
                n for row in body for n, cell in enumerate(row, 1) if isinstance(cell, str | list)
            )
            table = [columns, *([*map(shown, row)] for row in body)]
            file.write(STYLES[format](table, max(texts, default=1)).encode())
