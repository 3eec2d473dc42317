"""Characters that are no part of any word: invisible ones, and the breaks inside a word."""

import re

from tds.syntax.lemmas import is_common

_CONTROLS = r"\x00-\x08\x0e-\x1f\x7f-\x9f"
_COLOUR = r"\x1b\[[0-9;?]{0,40}[A-Za-z]|\x1b\(B"
CONTROL = re.compile(rf"{_COLOUR}|[{_CONTROLS}]")
_DIRECTION_MARKS = r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
INVISIBLE = re.compile(rf"{_COLOUR}|[{_CONTROLS}{_DIRECTION_MARKS}\u200b\ufeff]")
_WIDE_TEXT = re.compile(r"(?:[^\0]\0){3}")
_STRAY = re.compile(r"[\x00-\x06\x0e-\x1a]")
_BREAK = re.compile(r"[-\xad\u2010][ \t]*(?:\r\n?|\n)[ \t]*(?=([^\W\d_]+))")
_ENDING = re.compile(r"[aeiouy]|ment|ness|less|ful|ship|[st]ion|tive|ly")
_CITING = re.compile(r"(?m)^[ \t]*(?:>[ \t]*)+")
_BEFORE_BREAK = re.compile(r"(-?)([^\W\d_]+)\Z")


def blanked(text: str, pattern: re.Pattern[str] = INVISIBLE) -> str:
    r"""Spaces take the place of each match, so that offsets hold.

    >>> blanked("\x1b[1mno\u200bend\x07")
    '    no end '
    """
    return pattern.sub(lambda found: " " * len(found[0]), text)


def without_citing(text: str) -> tuple[str, list[int]]:
    r"""Spaces for the `>` with which mail quotes a line, and the places where such a mark parts
    two paragraphs. A single one before a number is a sign.

    >>> without_citing("He wrote\n> No\n>\n> Go")
    ('He wrote\n  No\n \n  Go', [9, 14, 16])
    """
    marks = _CITING.findall(text) if ">" in text else []
    if not marks or (len(marks) == 1 and re.search(r"(?m)^\s*>\s*[-=$€£.]?\d", text)):
        return text, []
    ends, place, last = [], 0, None
    for line in text.splitlines(True):
        own = (mark := _CITING.match(line)) and (mark[0].count(">"), bool(line.strip("> \t\r\n")))
        ends += [place] if place and own != last else []
        place, last = place + len(line), own
    return blanked(text, _CITING), ends


def is_binary(line: str) -> bool:
    """Whether it has the NULs of UTF-16, or more control characters than could be strays."""
    strays = len(_STRAY.findall(line))
    return strays > 2 and (bool(_WIDE_TEXT.search(line)) or strays > 32 + len(line) // 5)


def _is_compound(left: str, right: str) -> bool:
    if right.istitle():
        return True
    is_word = is_common(right) or (len(left) > 5 and len(right) > 4 and not _ENDING.match(right))
    return not is_common(left + right) and len(left) > 2 and is_common(left) and is_word


def word_breaks(text: str) -> list[tuple[int, int]]:
    """What to leave out so that words which a line's end broke are whole. A compound keeps its
    hyphen."""
    breaks = []
    for found in _BREAK.finditer(text):
        start, right = found.start(), found[1]
        left = _BEFORE_BREAK.search(text, max(0, start - 40), start)
        if left and right not in ("and", "or"):
            is_chain = bool(left[1]) or text.startswith("-", found.end(1))
            is_kept = (is_chain and not is_common(left[2] + right)) or _is_compound(left[2], right)
            breaks.append((start + (is_kept and text[start] != "\xad"), found.end()))
    return breaks


def without(text: str, ranges: list[tuple[int, int]]) -> str:
    """A text less some ranges, which are in order."""
    edges = [0, *(edge for each in ranges for edge in each), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def form(written: str) -> str:
    r"""A token's form, from the text between its offsets.

    >>> form("govern-\nment"), form("well-\r\n  known")
    ('government', 'well-known')
    """
    if "\n" in written or "\r" in written:
        return without(written, word_breaks(blanked(written)))
    return written


def on_one_line(text: str) -> str:
    """With single spaces, and without the marks with which mail quotes its later lines."""
    return " ".join((re.sub(r"\n[ \t>]*>", " ", text) if ">" in text else text).split())
