"""A PDF's paragraphs, from its lines."""

import re
from collections import Counter
from itertools import count, groupby, pairwise

from pypdfium2 import PdfiumError

from tds.core.confinement import confined
from tds.core.errors import InputError, notice
from tds.core.limits import MAX_DOCUMENT_BYTES, MAX_PDF_MEMORY
from tds.syntax.lemmas import is_common
from tds.syntax.spelling import as_typed
from tds.text.characters import without, word_breaks

from ..files import InputPath, read_bytes, source_name
from .pdf_lines import Line, read_lines
from .raised import DOWN, UP

_ITEM = re.compile(r"[•◦▪‣∙●○■\ue000-\uf8ff]\s*|(?:\*|[-–](?! \d))(?:\s+|$)")
_COUNTED = re.compile(r"\(?(\d{1,3}|[a-z])[.)](?:\s+|$)")
_END = re.compile(rf"""[.!?:]["'”’)\]]*(?:{UP}.*{DOWN})?$""")
_ASIDE = re.compile(rf"(?:Figure|Fig\.|Table|Chart|Plate) \d[\d.]*(?:[.:]| [-–—A-Z])|{UP}")
"""How a caption or a note begins."""
_BROKEN = re.compile(r"([^\W\d_]+)-\n\f*([^\W\d_]+)")
_PAGE_NUMBER = re.compile(r"(?i)[-–\s]*(?:page )?(?:\d+|[ivx]+)(?: ?(?:of|/) ?\d+)?[-–\s]*")
_SECONDS, _FARTHEST = 600, 60
"""For one file; and how many paragraphs of notes, captions and cells may cut a sentence."""


def _without_running_heads(lines: list[Line], pages: int) -> list[Line]:
    """Those are among a page's outermost lines, and recur at one height and not in the body."""

    def keys(line: Line) -> set[tuple[str, int]]:
        """One number of a running head may count the pages, but a sentence must recur as it is."""
        text = line.text
        numbers = () if text[-1] in ".!?" else re.finditer(r"\d{1,6}", text)
        own = (f"{text[: n.start()]}<{int(n[0]) - line.page}>{text[n.end() :]}" for n in numbers)
        return {(each, round(line.y / 3)) for each in (text, *own)}

    outer, outermost = set[Line](), set[Line]()
    for own in (list(each) for _, each in groupby(lines, lambda line: line.page)):
        heights = sorted({round(each.y) for each in own})
        outer.update(each for each in own if round(each.y) in heights[:2] + heights[-2:])
        outermost.update(each for each in own if round(each.y) in (heights[0], heights[-1]))
    seen = Counter(key for key, _ in {(key, each.page) for each in outer for key in keys(each)})
    in_body = Counter(each.text for each in lines if each not in outer)

    def is_head(line: Line) -> bool:
        least = max(2, min(pages // 2, 3), 2 * in_body[line.text])
        is_number = line in outermost and bool(_PAGE_NUMBER.fullmatch(line.text))
        return is_number or any(seen[key] >= least for key in keys(line))

    return [each for each in lines if not (each in outer and is_head(each))]


def _with_bullets(lines: list[Line]) -> list[Line]:
    """In place of a list's numbers or letters. Any other number may just end a sentence, so a mark
    needs the one before it or after it."""

    def number(line: Line) -> int:
        mark = _COUNTED.match(line.text)
        return -9 if not mark else int(mark[1]) if mark[1].isdigit() else 9000 + ord(mark[1])

    numbers = list(map(number, lines))
    first, last = dict(zip(numbers[::-1], count(len(lines) - 1, -1))), dict(zip(numbers, count()))
    return [
        line._replace(text=_COUNTED.sub("• ", line.text, 1))
        if own == 1 or first.get(own - 1, place) < place or last.get(own + 1, place) > place
        else line
        for place, (line, own) in enumerate(zip(lines, numbers, strict=True))
    ]


def _full_lines(lines: list[Line]) -> set[Line]:
    """Those that the next word would not have fitted on. Lines nearby show their column's edge."""
    found = set()
    for place, (line, after) in enumerate(pairwise(lines)):
        near = lines[max(0, place - 5) : place + 6]
        edge = max([e.right for e in near if abs(e.left - line.left) <= 4 * line.size])
        room = (edge - line.right) * len(line.text) / max(line.right - line.left, 1)
        if (
            room < max(len(after.text.split()[0]) + 6, 16 * (after.size != line.size))
            and len(line.text) > 20
        ):
            found.add(line)
    return found


def _goes_on(before: Line, line: Line, is_full: bool, leading: float) -> bool:
    """A sentence may also run on into the next column or page, or round a figure."""
    is_open = not _END.search(before.text)
    is_below = before.page == line.page and -0.5 < (before.y - line.y) / line.size < 1.15 * leading
    if _ASIDE.match(line.text) and not (is_below and is_open and is_full and line.text[0] != UP):
        return False
    if abs(before.size - line.size) > 0.6 or _ITEM.match(line.text):
        return False
    if is_below:
        return is_full or (is_open and line.text[0].islower())
    is_turn = before.page < line.page or before.y < line.y or before.y - line.y > 5 * line.size
    is_long = is_full and len(before.text) > 30
    return is_open and ((is_long and is_turn) or (line.text[0].islower() and len(before.text) > 20))


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    """A sentence that notes or a caption have cut is joined again. Those on its first page go
    before it, so that each paragraph keeps its page."""
    steps = Counter(round((a.y - b.y) / b.size, 1) for a, b in pairwise(lines) if a.size == b.size)
    usual = [
        step
        for step, times in steps.items()
        if 0.9 < step < 2.8 and 5 * times >= max(steps.values())
    ]
    full, leading, found = _full_lines(lines), min(usual, default=1.2) + 0.1, list[list[Line]]()
    for line in lines:
        last = found[-1][-1] if found else line
        if (
            len(last.text.lstrip('“‘"')) == 1
            and last.text.isupper()
            and last.size > 1.8 * line.size
        ):
            found[-1] = [line._replace(text=f"{last.text}\n{line.text}")]
            full |= {found[-1][0]} if line in full else set()
            continue
        for place in range(len(found) - 1, max(-1, len(found) - _FARTHEST), -1):
            own, is_last = found[place], place == len(found) - 1
            is_cut = (
                own[-1] in full and not _END.search(own[-1].text) and own[-1].page + 2 >= line.page
            )
            if (is_last or is_cut) and _goes_on(own[-1], line, own[-1] in full, leading):
                own.append(line)
                found.append(found.pop(place))
                break
            if abs(own[-1].size - line.size) <= 0.6 and not _ASIDE.match(own[0].text):
                found.append([line])
                break
        else:
            found.append([line])
    return sorted(found, key=lambda own: (own[0].page, own[-1].page))


def _is_hyphenated(lines: list[Line]) -> bool:
    """Whether its lines break inside words, and not only after the hyphens of compounds."""
    ends = (f"{a.text[-40:]}\n{b.text}" for a, b in pairwise(lines) if a.text[-1] == "-")
    joined = [is_common(found[1] + found[2]) for found in map(_BROKEN.search, ends) if found]
    return 3 * sum(joined) >= len(joined)


def _joined(lines: list[Line], page: int, is_hyphenated: bool) -> str:
    """It follows some `page`. A word that a page's end broke goes to the earlier page."""
    item, text = _ITEM.match(lines[0].text), ""
    for line in lines:
        own = line.text if text or not item else line.text[item.end() :]
        if "\n" in own:
            initial, rest = own.split("\n", 1)
            is_word = initial[-1] in "AI" and not is_common(initial[-1] + re.split(r"\W", rest)[0])
            own = initial + " " * is_word + rest
        text += "\n" * bool(text) + "\f" * (line.page - page) + " ".join(own.split())
        page = max(page, line.page)
    text = re.sub(r"-\n(\f+)(\S+) ?", r"-\n\2\n\1", text if text.isascii() else as_typed(text))
    text = without(text, word_breaks(text)) if is_hyphenated else text
    return re.sub(r"(?<=\w[-–—])\n(?!and\b|or\b)|\n(?=\f)", "", text).replace("\n", " ")


def pdf_text(path: InputPath) -> tuple[str, int]:
    """Wrapped lines and broken words are joined again."""
    source, data = source_name(path), read_bytes(path, 10 * MAX_DOCUMENT_BYTES)
    try:
        lines, pages, scanned = confined(lambda: read_lines(data), MAX_PDF_MEMORY, _SECONDS)
    except MemoryError:
        limits = f"{MAX_PDF_MEMORY // 10**6:,} MB of memory or {_SECONDS} seconds"
        raise InputError(f"reading it is past the limit of {limits}", source) from None
    except PdfiumError as error:
        if "password" not in str(error):
            raise
        raise InputError("it is locked with a password; save a copy with none", source) from None
    unreadable = [each.page for each in lines if each.is_unreadable or "\ufffd" in each.text]
    if 4 * len(unreadable) >= 3 * len(lines):
        raise InputError("it has no text that can be read; if it is scanned, run OCR first", source)
    if unreadable:
        notice(
            f"{source}: {len(unreadable):,} line(s) have unknown glyphs, from page {unreadable[0]}"
        )
    if scanned:
        notice(
            f"{source}: {len(scanned):,} page(s) are pictures with no text, from page {scanned[0]}"
        )
    prose, pieces, page = [each for each in lines if not each.is_code], [], 1
    is_hyphenated = _is_hyphenated(prose := _with_bullets(_without_running_heads(prose, pages)))
    for own in _paragraphs(prose):
        pieces.append(_joined(own, page, is_hyphenated))
        page = max(page, own[-1].page)
    return "\n\n".join(pieces) + "\n", sum([len(e.text.split()) for e in lines if e.is_code])
