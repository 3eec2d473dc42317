"""Where a layout ends a sentence: after a heading or a list's item, and not where a line wraps."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .english import NUMBERED, OPENERS, UNFINISHED, is_abbreviation

WIDE = 120
"""Few texts are wrapped past this many characters."""
_LINE = re.compile(r"[^\r\n]+")
_ITEM = re.compile(r"\s*(?:[-*+–•◦▪●‣·]|#{1,6}|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|\[\d+\])\s+\S")
_MARK = re.compile(r"(?<!\S)(?:[•⁃◦▪●‣] ?)?(\d{1,2}|[a-z])(\.\)|[.)]) +[A-Z]")
_FIELD = re.compile(r"[A-Z][\w-]{0,20}: ")
_RULE = re.compile(r"\s*[-=_*~]{3,}\s*")
_FIRST_WORD = re.compile(r"[\W_]*([^\W_]*)")
_CLOSERS = ")]\"'”’»"


def has_stop(line: str) -> bool:
    """Whether a line ends as a sentence does, in a stop that is no abbreviation's."""
    last = "".join(line[-60:].split()[-1:]).rstrip(_CLOSERS)
    return last.endswith((".", "?", "!")) and not is_abbreviation(last[:-1].lstrip("(["))


def _goes_on(line: str) -> bool:
    last = line.rsplit(maxsplit=1)[-1]
    return (
        last in UNFINISHED
        or last[-1] in ",;-(&"
        or (last[-1] == "." and is_abbreviation(last[:-1]))
    )


def _ends(line: str, following: str, is_full: bool, in_list: bool, is_wrapped: bool) -> bool:
    """A line `is_full` if the next word would not have fitted on it."""
    if _RULE.fullmatch(line) or _RULE.fullmatch(following) or line.startswith(("# ", "## ")):
        return True
    if _ITEM.match(following):
        if in_list or line.endswith(":") or has_stop(line):
            return True
        return not _goes_on(line) and (len(line) < 50 or not is_full)
    if _FIELD.match(line) and _FIELD.match(following):
        return True
    word = _FIRST_WORD.match(following)[1]  # type: ignore[index]
    if _goes_on(line) or word[:1].islower():
        return False
    if word.istitle() and word.lower() in OPENERS and word not in ("I", "A"):
        return line[-1].isalnum() or not is_full
    return not is_full and (not is_wrapped or len(line) < 40)


def line_ends(paragraph: str) -> Iterator[int]:
    r"""The places of the line breaks that end a sentence.

    >>> list(line_ends("To do\n- Call the\n  bank\n- Rest"))
    [5, 23]
    """
    found = [each for each in _LINE.finditer(paragraph) if not each[0].isspace()]
    pairs = list(pairwise(each[0].rstrip() for each in found))
    width = max((len(each[0].rstrip()) for each in found), default=0)
    full = [len(line) + len(after.split(None, 1)[0]) >= 0.8 * width for line, after in pairs]
    is_wrapped, in_list = 2 * sum(full) > len(full), False
    for (line, following), is_full, each in zip(pairs, full, found, strict=False):
        in_list = in_list or bool(_ITEM.match(line))
        if _ends(
            line, following, is_full and (is_wrapped or len(line) <= WIDE), in_list, is_wrapped
        ):
            yield each.end()


def item_starts(paragraph: str) -> Iterator[int]:
    """Where the later items begin, of a list that opens a paragraph and runs on in its line. Their
    marks count up, in one style.

    >>> list(item_starts("1) Boil it 2) Add 5) salt 3) Stir"))
    [11, 26]
    """
    if not (last := _MARK.match(paragraph, len(paragraph) - len(paragraph.lstrip()))):
        return
    for found in _MARK.finditer(paragraph, last.end()):
        following = str(int(last[1]) + 1) if last[1].isdigit() else chr(ord(last[1]) + 1)
        near = paragraph[max(0, found.start() - 40) : found.start()]
        *earlier, before = near.split()[-4:] or ["."]
        is_numbered = before in NUMBERED and not {"the", "The", "a", "A"} & {*earlier}
        is_reference = is_numbered or before.istitle() or before in UNFINISHED
        if found.groups() == (following, last[2]) and not (is_reference and before[-1] != "."):
            yield (last := found).start()
