"""The rows of CSV and TSV, in the dialects that spreadsheets and programs write."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from tds.core.limits import MAX_LIST_CHARACTERS
from tds.core.lines import Line

MOST_TITLES = 20
"""The header is looked for in so many rows."""

Row = tuple[int, list[Any] | str]
"""A table row's first line, and its cells or else what is wrong with it."""


def is_header(cells: list[Any] | str, wanted: str) -> bool:
    """Whether a row names the text's column."""
    return isinstance(cells, list) and wanted.lower() in (str(c).strip().lower() for c in cells)


def _start(lines: Iterator[Line], wanted: str) -> list[Line]:
    """From the first line that is not empty to the first that may be the header."""
    found: list[Line] = []
    for line in lines:
        if found or line[1].strip(" \t\r\n,;"):
            found.append(line)
        if len(found) > MOST_TITLES or wanted.lower() in re.split(r'[\s",;]', line[1].lower()):
            break
    return found


def _dialect(start: list[str], format: str, wanted: str) -> tuple[str, bool, int]:
    """The separator, whether a space follows it, and the number of columns. Spreadsheets in much of
    Europe save CSV with semicolons."""
    said = re.fullmatch(r"sep=(.)[\r\n]*", start[0])

    def fit(way: tuple[int, str]) -> tuple[bool, int, int]:
        names = next(csv.reader([start[way[0]]], delimiter=way[1], skipinitialspace=True), [])
        return is_header(names, wanted), -way[0], len(names)

    delimiters = said[1] if said else "\t" if format == "tsv" else ",;\t"
    place, delimiter = max(((n, each) for n in range(len(start)) for each in delimiters), key=fit)
    return delimiter, f"{delimiter} " in start[place], fit((place, delimiter))[2]


class _Reader:
    """Reads a row from the lines `ahead` and then the rest. `taken` are the last row's."""

    def __init__(self, ahead: list[Line], rest: Iterator[Line], delimiter: str) -> None:
        self.ahead, self.rest, self.delimiter = deque(ahead), rest, delimiter
        self.taken: list[Line] = []

    def _lines(self) -> Iterator[str]:
        while line := self.ahead.popleft() if self.ahead else next(self.rest, None):
            self.taken.append(line)
            yield line[1]

    def read(self, is_spaced: bool) -> list[str] | str | None:
        self.taken = []
        rows = csv.reader(
            self._lines(), delimiter=self.delimiter, strict=True, skipinitialspace=is_spaced
        )
        try:
            return next(rows, None)
        except csv.Error as error:
            through = f" by line {self.taken[-1][0]}" * (len(self.taken) > 1)
            return f"its quotes do not pair up{through} ({error})"

    def put_back(self, first: int) -> None:
        self.ahead.extendleft(reversed(self.taken[first:]))


def delimited_rows(lines: Iterator[Line], format: str, wanted: str) -> Iterator[Row]:
    """Each row that is not empty. `wanted` is the name of the text's column."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LIST_CHARACTERS))
    lines = ((number, line.removeprefix("\ufeff")) for number, line in lines)
    if not (start := _start(lines, wanted)):
        return
    delimiter, is_spaced, columns = _dialect([text for _, text in start], format, wanted)
    reader = _Reader(start[start[0][1].rstrip("\r\n") == f"sep={delimiter}" :], lines, delimiter)
    while (row := reader.read(is_spaced)) is not None:
        number, first = reader.taken[0]
        if delimiter == "\t":
            # Programs write TSV with no quoting, where a quote mark is only text.
            whole = [text.count("\t") == columns - 1 for _, text in reader.taken[:2]]
            if (isinstance(row, str) and whole[0]) or (columns > 1 and whole == [True, True]):
                reader.put_back(1)
                row = first.rstrip("\r\n").split("\t")
        elif isinstance(row, str):
            reader.put_back(1)  # The records that a stray quote took with it.
        elif not is_spaced and any(c.startswith(' "') and delimiter + c in first for c in row):
            reader.put_back(0)
            row = reader.read(True) or []
        if isinstance(row, str) or any(cell.strip() for cell in row):
            yield number, row
