"""The rows of an Excel workbook's sheets."""

import datetime
import re
import shutil
import sqlite3
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from tds.core.errors import InputError, notice
from tds.core.limits import MAX_WORKBOOK_BYTES

from .archives import check_archive
from .documents.raised import DOWN, UP, settled
from .files import InputPath, open_bytes, source_name

_STRICT = re.compile(rb"purl\.oclc\.org/ooxml/(\w+)/")
_UNSAVED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
Rows = Iterator[tuple[int, list[Any]]]


def _as_shown(text: Text) -> str:
    """Without what is struck out, and with its powers."""
    pieces = [text.plain or ""]
    for run in (each for each in text.formatted if not (each.rPr and each.rPr.strike)):
        is_raised = run.rPr and run.rPr.vertAlign == "superscript"
        pieces.append(f"{UP}{run.t or ''}{DOWN}" if is_raised else run.t or "")
    return settled("".join(pieces)) if text.formatted else pieces[0]


class _Strings:
    """A workbook keeps all its text in one table, which this holds on disk."""

    def __init__(self, reader: ExcelReader) -> None:
        self.store = sqlite3.connect("", check_same_thread=False)
        self.store.execute("create table strings (text)")
        if (part := reader.package.find(SHARED_STRINGS)) is not None:
            with reader.archive.open(part.PartName[1:]) as file:
                self.store.executemany("insert into strings values (?)", self._read(file))

    def _read(self, file: Any) -> Iterator[tuple[str]]:
        root = next(events := iterparse(file, ("start", "end")))[1]
        for event, node in events:
            if event == "end" and node.tag == f"{{{SHEET_MAIN_NS}}}si":
                yield (_as_shown(Text.from_tree(node)),)
                root.clear()

    def __getitem__(self, place: int) -> object:
        query = "select text from strings where rowid = ?"
        return self.store.execute(query, [place + 1]).fetchone()[0]


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        self.shared_strings = _Strings(self)


def _value(cell: Any) -> object:
    """As JSON data, and as the sheet shows an id with zeros before it."""
    value = cell.value
    if isinstance(value, str):
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else value


def _damaged(error: Exception, path: InputPath) -> InputError:
    cause = f"it is damaged, or is no xlsx file ({str(error)[:200]})"
    return error if isinstance(error, InputError) else InputError(cause, source_name(path))


def _rows(sheet: Any, path: InputPath) -> Rows:
    sheet.reset_dimensions()  # Some programs write wrong ones.
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            row = [*map(_value, cells)]
            if any(str(value).strip() for value in row):
                yield number, row
    except Exception as error:
        raise _damaged(error, path) from None


def _prepared(file: Any, source: str, stack: ExitStack) -> Any:
    """A Strict workbook gets the usual names, which are all that openpyxl knows. Nor does it tell
    a formula that was never worked out from an empty cell."""
    with zipfile.ZipFile(file) as archive:
        for name in (each for each in archive.namelist() if "/worksheets/sheet" in each):
            blocks = iter(partial(stack.enter_context(archive.open(name)).read, 10**6), b"")
            if cell := next(filter(None, (_UNSAVED.search(b) for b in blocks if b"<f" in b)), None):
                advice = "open the file in a spreadsheet and save it"
                notice(
                    f"{source}: formulas have no saved value, as in {cell[1].decode()}; {advice}"
                )
        if b"purl.oclc.org" not in archive.read("_rels/.rels"):
            return file
        with zipfile.ZipFile(usual := stack.enter_context(tempfile.TemporaryFile()), "w") as out:
            for name in archive.namelist():
                with archive.open(name) as part, out.open(name, "w", force_zip64=True) as copy:
                    copy.write(
                        _STRICT.sub(rb"schemas.openxmlformats.org/\1/2006/", part.read(10**5))
                    )
                    shutil.copyfileobj(part, copy)
    return usual


def read_sheets(path: InputPath, stack: ExitStack) -> dict[str, Rows]:
    """Each visible sheet's rows that are not empty, with their numbers, by its name."""
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with open_bytes(path) as given:
        shutil.copyfileobj(given, file)
    try:
        file.seek(0)
        check_archive(file, MAX_WORKBOOK_BYTES, source_name(path))
        file = _prepared(file, source_name(path), stack)
        with warnings.catch_warnings(action="ignore"):
            (reader := _Reader(file, read_only=True, data_only=True, keep_links=False)).read()
    except Exception as error:  # The archive, its XML and each part's reader have their own kinds.
        raise _damaged(error, path) from None
    stack.enter_context(closing(reader.shared_strings.store))
    visible = (sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: _rows(sheet, path) for sheet in visible}
