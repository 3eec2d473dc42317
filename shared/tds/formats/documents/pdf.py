"""A PDF's paragraphs, from the boxes of lines that pdfminer finds."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTFigure, LTImage, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError

from tds.core.errors import InputError, notice
from tds.core.limits import MAX_DOCUMENT_BYTES
from tds.syntax.spelling import as_typed
from tds.text.characters import without, word_breaks

from ..files import InputPath, read_bytes, source_name

_MARGIN = 0.1
"""The share of a page's height, at its top and at its foot, in which running heads stand."""
_ITEM = re.compile(r"(?:[•◦▪‣∙●○■\ue000-\uf8ff]\s*|(?:[-–*]|\d{1,3}[.)])(?:\s+|$))")
_END = re.compile(r"""[.!?:]["'”’)\]]*\d{0,3}$""")
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_FIXED_WIDTH = re.compile("mono|courier|consol|cmtt", re.IGNORECASE)
logging.getLogger("pdfminer").setLevel(logging.ERROR)


class _Line(NamedTuple):
    """`room` is the space left between it and its box's right edge, in characters."""

    text: str
    page: int
    style: tuple[int, bool]
    room: float
    is_first: bool
    is_marginal: bool
    is_code: bool


def _parts(page: LTPage) -> Iterator[object]:
    waiting = list(page)[::-1]
    while waiting:
        yield (part := waiting.pop())
        waiting += list(part)[::-1] if isinstance(part, LTFigure) else ()


def _text(line: LTTextLine) -> str:
    return " ".join(as_typed(line.get_text().replace("\xad\n", "-")).split())


def _is_beside(mark: LTTextLine, line: LTTextLine) -> bool:
    """A list's bullet or number is often a box of its own, just left of its item."""
    return abs(mark.y0 - line.y0) < line.height / 2 and 0 <= line.x0 - mark.x1 < 4 * line.height


def _lines(page: LTPage, number: int) -> Iterator[_Line]:
    boxes = {
        part: [each for each in part if isinstance(each, LTTextLine)]
        for part in _parts(page)
        if isinstance(part, LTTextBox)
    }
    marks = [line for own in boxes.values() for line in own if _ITEM.fullmatch(_text(line))]
    for box, own in boxes.items():
        for place, line in enumerate(own):
            letters = [
                each for each in line if isinstance(each, LTChar) and each.get_text().strip()
            ]
            if not (text := _text(line)) or all(_ITEM.fullmatch(_text(each)) for each in own):
                continue
            text = "• " * any(_is_beside(mark, line) for mark in marks) + text
            size = Counter(round(each.size) for each in letters).most_common(1)[0][0]
            style = size, all("bold" in each.fontname.lower() for each in letters)
            room = (box.x1 - line.x1) * len(text) / max(line.width, 1)
            is_marginal = not _MARGIN < (line.y0 + line.y1) / 2 / page.height < 1 - _MARGIN
            is_code = all(_FIXED_WIDTH.search(each.fontname) for each in letters)
            yield _Line(text, number, style, room, not place, is_marginal, is_code)


def _prose(lines: list[_Line], pages: int) -> list[_Line]:
    """Without page numbers, running heads, and code, which is what has a fixed width if most of
    the text has not."""

    def key(line: _Line) -> str:
        """A running head may have the page's number, but a sentence must recur as it is."""
        return line.text if line.text[-1] in ".!?" else re.sub(r"\d+", "0", line.text)

    margins = {(key(each), each.page) for each in lines if each.is_marginal}
    seen = Counter(text for text, _ in margins)
    in_body = Counter(key(each) for each in lines if not each.is_marginal)
    repeated = {text for text, n in seen.items() if n >= max(2, pages // 3, in_body[text])}
    is_typed = 2 * sum(each.is_code for each in lines) > len(lines)
    return [
        each
        for each in lines
        if (is_typed or not each.is_code)
        and not (each.is_marginal and (key(each) in repeated or key(each).strip("- ") == "0"))
    ]


def _goes_on(before: _Line, line: _Line) -> bool:
    """Within a box, a line is wrapped if the next word would not have fitted on it. A sentence may
    also run on into the next column or page."""
    is_open = not _END.search(before.text)
    if before.style[0] != line.style[0] or (
        _ITEM.match(line.text)
        and not (is_open and line.text[0].isdigit() and before.room < 5 and line.text[1:2] != ".")
    ):
        return False
    if line.is_first:
        is_full = before.room < 15 and len(before.text) > 35 and before.style == line.style
        return is_open and (is_full or (line.text[0].islower() and len(before.text) > 20))
    is_wrapped = before.room < len(line.text.split()[0]) + 4 and before.style == line.style
    return is_wrapped or (is_open and line.text[0].islower())


def pdf_text(path: InputPath) -> str:
    """Wrapped lines and broken words are joined again."""
    source, lines, scanned, pages = source_name(path), list[_Line](), list[int](), 0
    file = io.BytesIO(read_bytes(path, 10 * MAX_DOCUMENT_BYTES))
    try:
        for pages, page in enumerate(extract_pages(file, laparams=LAParams(all_texts=True)), 1):
            lines += (own := list(_lines(page, pages)))
            scanned += [pages] * (not own and any(isinstance(p, LTImage) for p in _parts(page)))
    except PDFEncryptionError:
        raise InputError("it is locked with a password; save a copy with none", source) from None
    if not pages:
        raise ValueError("it has no page")
    if not lines or 4 * sum(bool(_UNMAPPED.search(each.text)) for each in lines) > 3 * len(lines):
        raise InputError("it has no text that can be read; if it is scanned, run OCR first", source)
    if scanned:
        notice(
            f"{source}: {len(scanned):,} page(s) are pictures with no text, from page {scanned[0]}"
        )
    lines = _prose(lines, pages)
    pieces: list[str] = []
    for before, line in pairwise([_Line("", 1, (0, False), 0, True, False, False), *lines]):
        turns = "\f" * (line.page - before.page)
        if _goes_on(before, line):
            pieces += "\n", turns, line.text
        else:
            item = _ITEM.match(line.text)
            pieces += "\n\n" * bool(pieces), turns, line.text[item.end() if item else 0 :]
    return "".join(f"{_unwrapped(each)}\n\n" for each in "".join(pieces).split("\n\n"))[:-1]


def _unwrapped(paragraph: str) -> str:
    """A word that a page's end broke goes to the earlier page."""
    text = re.sub(r"-\n(\f+)(\S+) ?", r"-\n\2\n\1", _UNMAPPED.sub("", paragraph))
    text = without(text, word_breaks(text))
    return re.sub(r"(?<=\w[-–—])\n(?!and\b|or\b)|\n(?=\f)", "", text).replace("\n", " ")
