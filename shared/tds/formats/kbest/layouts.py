"""Where a list ends in each format, as far as that shows in the first and last byte of each line.

Each function is given the line on which a list begins, and how many lists came before. It gives the
line after that list, and the lists and candidates up to there. None means that the list is not
whole yet, or not laid out as its parser writes it.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from ..treebank import FAILURE_LINES
from . import charniak, moses

Extent = tuple[int, int, int] | None
_SCORE_STARTS = b"-+0123456789.Ii"
_BLOCK = 1 << 17
"""Line ends are looked for in so many bytes at once, which fit in the processor's cache."""
_STANFORD = re.compile(rb"(\( *\n*)?((?:#\n*\( *\n*)*)")
_NO_WORDS = (b"(-DFL-", b"(CODE", b"(METADATA", b"(SU", b"(ID")


class Lines:
    """The whole ones in some data, which `is_all` that its file has left. A blank one begins and
    ends with a line feed."""

    def __init__(self, data: bytearray, is_all: bool) -> None:
        codes, blocks = np.frombuffer(data, np.uint8), range(0, len(data) + 1, _BLOCK)
        ends = np.concatenate([np.flatnonzero(codes[n : n + _BLOCK] == 10) + n for n in blocks])
        self.data, self.is_all, self.starts = data, is_all, np.append(0, ends + 1)
        self._ends = ends - (codes[ends - 1] == 13)
        self.firsts = codes[self.starts[:-1]].tobytes().replace(b"\r", b"\n")
        self.lasts, self.count = codes[self._ends - 1].tobytes(), len(ends)

    def text(self, line: int, most: int = 300) -> str:
        """The start of one."""
        start = self.starts[line]
        return self.data[start : min(self._ends[line], start + most)].decode(errors="replace")

    @cached_property
    def trees(self) -> int:
        """How many at the start are one tree each."""
        codes = np.frombuffer(self.data, np.uint8)
        places = np.flatnonzero(codes | 1 == 41)
        closed = places[(81 - 2 * codes[places].astype(np.int32)).cumsum() == 0][: self.count]
        is_marked = any(mark in self.data for mark in _NO_WORDS)
        same = np.append(closed == self._ends[: len(closed)] - 1, False)
        return 0 if is_marked or b"\n" in self.firsts.rstrip(b"\n") else int(same.argmin())


def _charniak(lines: Lines, line: int, _: int) -> Extent:
    if not (header := charniak.HEADER.fullmatch(lines.text(line))):
        return None
    count, stop = int(header[1]), line + 1 + 2 * int(header[1])
    scores, trees = slice(line + 1, stop, 2), slice(line + 2, stop, 2)
    is_plain = stop <= lines.count and (
        lines.firsts[trees].count(b"(") == lines.lasts[trees].count(b")") == count
        and not lines.firsts[scores].strip(_SCORE_STARTS)
        and not (count and lines.text(line + 2, 3) == "( (")  # Berkeley's, to warn of.
    )
    return (stop, 1, count) if is_plain else None


def _berkeley(lines: Lines, line: int, _: int) -> Extent:
    stop = lines.firsts.find(b"\n", line)
    is_plain = stop > 0 and not lines.firsts[line:stop].translate(None, _SCORE_STARTS + b"(")
    has_words = stop == line + 1 or re.search(r"\([^\s()]+ [^\s()]+\)", lines.text(line))
    is_closed = lines.lasts[line:stop].count(b")") == stop - line
    return (stop + 1, 1, stop - line) if is_plain and has_words and is_closed else None


def _stanford(lines: Lines, line: int, _: int) -> Extent:
    if lines.firsts[line] != ord("(") and lines.text(line).startswith(FAILURE_LINES):
        return (line + 1, 1, 1) if lines.firsts[line + 1 : line + 2] not in (b"#", b"") else None
    found = _STANFORD.match(lines.firsts, line)
    assert found is not None
    header, stop = found.span(2)
    count = found[2].count(b"#")
    if count and f"Parse {count} " not in lines.text(lines.firsts.rfind(b"#", header, stop)):
        second = lines.data.find(b"\n# Parse 1 ", lines.starts[header], lines.starts[stop])
        stop = int(np.searchsorted(lines.starts, second + 1))
    is_whole = stop < lines.count - 1 or lines.is_all
    return (
        (stop, 1, lines.firsts.count(b"#", line, stop) or 1) if is_whole and stop > line else None
    )


def _moses(lines: Lines, line: int, before: int) -> Extent:
    def number(at: int) -> float:
        found = moses.CANDIDATE.match(lines.text(at, 80))
        return int(found[1]) if found else np.inf

    own = number(line)
    stop = bisect_left(range(lines.count), own + 1, line, key=number)
    is_whole = stop < lines.count and lines.firsts[line:stop].isdigit()
    is_next = before <= own <= before + moses.MAX_GAP - 1
    return (stop, int(own) + 1 - before, stop - line) if is_whole and is_next else None


def _json(lines: Lines, line: int, _: int) -> Extent:
    count = lines.data.count(b'"tree"', lines.starts[line], lines.starts[line + 1])
    return (line + 1, 1, count) if lines.firsts[line] == ord("{") else None


def _trees(lines: Lines, line: int, _: int) -> Extent:
    return (line + 1, 1, 1) if line < lines.trees and lines.firsts[line] == ord("(") else None


LAYOUTS: Mapping[str, Callable[[Lines, int, int], Extent]] = {
    "charniak": _charniak,
    "berkeley": _berkeley,
    "stanford": _stanford,
    "moses": _moses,
    "jsonl": _json,
    "trees": _trees,
}
