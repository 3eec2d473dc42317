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

from ...core.errors import InputError, notice
from ...core.limits import MAX_DOCUMENT_BYTES
from ...formats.files import InputPath, read_bytes, source_name
from ...trees.spelling import as_typed
from ..characters import without, word_breaks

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


def _lines(page: LTPage, number: int) -> Iterator[_Line]:
    for box in (part for part in _parts(page) if isinstance(part, LTTextBox)):
        for place, line in enumerate(each for each in box if isinstance(each, LTTextLine)):
            letters = [
                each for each in line if isinstance(each, LTChar) and each.get_text().strip()
            ]
            if not (text := " ".join(as_typed(line.get_text().replace("\xad\n", "-")).split())):
                continue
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
        return re.sub(r"\d+", "0", line.text)

    seen = Counter(
        text for text, _ in {(key(each), each.page) for each in lines if each.is_marginal}
    )
    repeated = {text for text, count in seen.items() if count >= max(2, pages // 3)}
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
    pieces = (
        [
            "\f" * (lines[0].page - 1),
            _ITEM.sub("", lines[0].text, 1) if _ITEM.match(lines[0].text) else lines[0].text,
        ]
        if lines
        else []
    )
    for before, line in pairwise(lines):
        turns = "\f" * (line.page - before.page)
        if _goes_on(before, line):
            pieces += "\n", turns, line.text
        else:
            item = _ITEM.match(line.text)
            pieces += "\n\n", turns, line.text[item.end() if item else 0 :]
    return "".join(f"{_unwrapped(each)}\n\n" for each in "".join(pieces).split("\n\n"))[:-1]


def _unwrapped(paragraph: str) -> str:
    """A word that a page's end broke goes to the earlier page."""
    text = re.sub(r"-\n(\f+)(\S+) ?", r"-\n\2\n\1", _UNMAPPED.sub("", paragraph))
    text = without(text, word_breaks(text))
    return re.sub(r"(?<=\w[-–—])\n(?!and\b|or\b)|\n(?=\f)", "", text).replace("\n", " ")
