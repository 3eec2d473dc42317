"""Writing Excel workbooks."""

import re
import tempfile
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import IO

import orjson
import xlsxwriter

from tds.core.errors import TdsError

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
_EXACT = 10**15
"""A spreadsheet rounds a number from this size up, so it is written as text."""


def _date(value: object) -> datetime | None:
    with suppress(ValueError):
        if isinstance(value, str) and re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d( [\d:.]+)?", value):
            return datetime.fromisoformat(value)
    return None


def write_workbook(
    columns: Sequence[str], rows: Iterable[Sequence[object]], file: IO[bytes], texts: Container[str]
) -> None:
    """One sheet, in which each value keeps its type, and a workbook's date is one again. No text
    becomes a formula or a link, and none in the columns of `texts` a date."""
    if len(columns) > _MOST_COLUMNS:
        raise _too_large(f"{_MOST_COLUMNS:,} columns")
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        ) as book,
    ):
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same rows give the same bytes.
        sheet, bold, number = book.add_worksheet(), book.add_format({"bold": True}), 0
        dates = [book.add_format({"num_format": f"yyyy-mm-dd{end}"}) for end in ("", " hh:mm:ss")]
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, max(0, len(columns) - 1), 16)
        for place, title in enumerate(columns):
            sheet.write_string(0, place, title, bold)
        for number, row in enumerate(rows, 1):
            if number == _MOST_ROWS:
                raise _too_large(f"{_MOST_ROWS - 1:,} rows")
            is_of_a_sheet = columns[0] == "source" and str(row[0]).lower().endswith(".xlsx")
            for place, value in enumerate(row):
                if is_of_a_sheet and columns[place] not in texts and (date := _date(value)):
                    sheet.write_datetime(number, place, date, dates[len(str(value)) > 10])
                elif isinstance(value, bool):
                    sheet.write_boolean(number, place, value)
                elif isinstance(value, float) or (isinstance(value, int) and abs(value) < _EXACT):
                    sheet.write_number(number, place, value)
                elif value is not None:
                    text = value if isinstance(value, str) else orjson.dumps(value).decode()
                    if len(text) > _LONGEST_CELL:
                        raise _too_large(f"{_LONGEST_CELL:,} characters in a cell")
                    # XlsxWriter takes a text of this form for markup, unless it comes in pieces.
                    if text.startswith("<r>") and text.endswith("</r>"):
                        sheet.write_rich_string(number, place, "<", "r", text[2:])
                    else:
                        sheet.write_string(number, place, text)
        if columns:
            sheet.autofilter(0, 0, number, len(columns) - 1)


def _too_large(limit: str) -> TdsError:
    return TdsError(f"a workbook holds at most {limit}; write .csv or .jsonl")
