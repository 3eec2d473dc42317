"""A PDF's lines, in the order in which PDFium reads them, with where each stands."""

import math
import re
from collections.abc import Iterator
from ctypes import c_double
from statistics import mode
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from .raised import DOWN, UP

_LINE = re.compile(r"[^\s\x02\ufffe][^\r\n\x02\ufffe]*[\x02\ufffe]?")
_MAY_BE_RAISED = re.compile(r"\[\d[\d, –-]*\]|[\d*†‡][\d,–-]*|(?<=\d)(?:[-−–]\d+|[a-z]\b)")
_CODE = re.compile(r"[={}]|\w\((?!e?s\))|\w\(\w*\);")


class Line(NamedTuple):
    """`left`, `right` and the baseline `y` are measured along and across its own direction."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    is_code: bool
    is_unreadable: bool


class _Page:
    def __init__(self, page: Any) -> None:
        self._kept = text = page.get_textpage()
        self.own, self.text = text.raw, text.get_text_range()
        if len(self.text) != text.count_chars():
            codes = (raw.FPDFText_GetUnicode(self.own, n) for n in range(text.count_chars()))
            self.text = "".join(
                chr(c) if c < 0xD800 or 0xDFFF < c < 0x110000 else "\ufffd" for c in codes
            )
        self._matrix, self._box, self._x, self._y = (
            raw.FS_MATRIX(),
            raw.FS_RECTF(),
            c_double(),
            c_double(),
        )

    def glyph(self, place: int) -> tuple[float, float, float, float]:
        """Its x, y, size and angle."""
        raw.FPDFText_GetMatrix(self.own, place, matrix := self._matrix)
        raw.FPDFText_GetCharOrigin(self.own, place, self._x, self._y)
        angle, x, y = math.atan2(matrix.b, matrix.a), self._x.value, self._y.value
        size = abs(raw.FPDFText_GetFontSize(self.own, place)) * math.hypot(matrix.c, matrix.d)
        cos, sin = math.cos(angle), math.sin(angle)
        return x * cos + y * sin, y * cos - x * sin, size, angle

    def has_one_width(self, places: range) -> bool:
        """Digits have one in every font, so the signs count too."""
        widths = set()
        for place in (each for each in places[:30] if not self.text[each].isspace()):
            raw.FPDFText_GetLooseCharBox(self.own, place, self._box)
            widths.add(round(5 * (self._box.right - self._box.left)))
        return len(widths) == 1

    def with_raised(self, start: int, end: int, y: float, size: float) -> str:
        if not _MAY_BE_RAISED.search(self.text, start, end):
            return str(self.text[start:end])
        pieces = list(self.text[start:end])
        for found in _MAY_BE_RAISED.finditer(self.text, start, end):
            for place in range(*found.span()):
                _, own_y, own_size, _ = self.glyph(place)
                if own_size < 0.9 * size and 0.15 < (own_y - y) / size < 0.8:
                    pieces[place - start] = UP + pieces[place - start] + DOWN
        return "".join(pieces).replace(f" {UP}", UP)

    def spans(self) -> Iterator[tuple[int, int]]:
        """Those of its lines. PDFium may run text of two directions together."""
        for found in _LINE.finditer(self.text):
            start, end = found.start(), found.start() + len(found[0].rstrip())
            if abs((angle := self.glyph(end - 1)[3]) - self.glyph(start)[3]) > 0.2:
                places = (n for n in range(start, end) if not self.text[n].isspace())
                turn = next(n for n in places if abs(self.glyph(n)[3] - angle) <= 0.2)
                yield start, start + len(self.text[start:turn].rstrip())
                start = turn
            yield start, end


def lines_of(page: Any, number: int) -> Iterator[Line]:
    """Text that runs aslant is a watermark, unless the page is only a little skewed."""
    own = _Page(page)
    angles = [round(own.glyph(n * len(own.text) // 9)[3] * 2 / math.pi) % 4 for n in range(9)]
    if own.text and (upright := 90 * mode(angles)) != page.get_rotation():
        page.set_rotation(upright)  # PDFium orders the lines as it would show them.
        own = _Page(page)
    for start, end in own.spans():
        middle = next((n for n in range((start + end) // 2, end) if own.text[n].isalpha()), start)
        first, (_, y, size, angle), last = map(own.glyph, (start, middle, end - 1))
        if abs(math.sin(2 * angle)) > 0.3 or not size:
            continue
        text = own.with_raised(start, end, y, size)
        if first[2] > 1.8 * size and text[1:2] == " ":
            text = f"{text[0]}\n{text[2:]}"  # A large initial.
        is_code = bool(_CODE.search(text)) and own.has_one_width(range(start, end))
        is_unreadable = raw.FPDFText_HasUnicodeMapError(own.own, middle) == 1
        text = re.sub("[\x02\ufffe\xad]$", "-", text.rstrip())
        yield Line(
            text, number, first[0], last[0] + size / 2, y, round(size, 1), is_code, is_unreadable
        )


def _rejoined(lines: Iterator[Line]) -> list[Line]:
    """PDFium may end a line before a raised mark, and after it."""
    found: list[Line] = []
    for line in lines:
        last = found[-1] if found else line._replace(y=math.inf)
        small, large = sorted((last, line), key=lambda each: each.size)
        if (
            (len(last.text) == 1 and last.size > 1.8 * line.size)
            or abs(line.y - last.y) > 0.7 * large.size
            or not -1 < (line.left - last.right) / large.size < 2
        ):
            found.append(line)
            continue
        is_raised = small.size < 0.9 * large.size and small.y > large.y and len(small.text) < 12
        one, other = (
            UP + e.text + DOWN if is_raised and e is small else e.text for e in (last, line)
        )
        gap = " " * (other[0] != UP and line.left - last.right > 0.1 * large.size)
        found[-1] = large._replace(text=one + gap + other, left=last.left, right=line.right)
    return found


def read_lines(data: bytes) -> tuple[list[Line], int, list[int]]:
    """All of a file's, the number of its pages, and those of them that are only pictures."""
    document, lines, scanned = pypdfium2.PdfDocument(data), list[Line](), list[int]()
    document.init_forms()
    for number in range(1, len(document) + 1):
        if document.formenv:  # What was typed into a form becomes part of its page.
            (page := document[number - 1]).flatten()
            page.close()
        lines += (own := _rejoined(lines_of(page := document[number - 1], number)))
        scanned += [number] * (not own and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])))
        page.close()
    return lines, len(document), scanned
