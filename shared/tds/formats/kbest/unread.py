"""Cutting a file of Charniak's lists between two lists without reading them, so that whoever feeds
many workers is not the one who reads."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ..compression import DAMAGE, decompressed
from ..files import InputPath, StrPath, is_pipe, source_name
from .charniak import HEADER
from .lists import KBestList
from .reading import read_lists

_SCORE_STARTS = b"-+0123456789.Ii"
_BLOCK = 1 << 17
"""Line ends are looked for in so many bytes at once, which fit in the processor's cache."""


class UnreadLists(NamedTuple):
    """The bytes of so many whole `lists`, from some `line` on, and how they are to be read."""

    source: str
    line: int
    data: bytes
    lists: int
    candidates: int
    log_base: float | None
    keep_order: bool

    def read(self) -> Iterator[KBestList]:
        """As its file's reader would give them."""
        lines = (line.decode(errors="surrogateescape") for line in io.BytesIO(self.data))
        path = InputPath(self.source, lines=enumerate(lines, self.line))
        return read_lists(path, "charniak", self.log_base, self.keep_order)


def _whole_lists(data: bytearray, depth: int | None) -> tuple[int, int, int, int]:
    """How many bytes, lines, lists and candidates there are at the start of some data, as far as
    each list is as Charniak's parser writes it, with a line for each score and for each tree. A
    list with more candidates than are wanted is not worth sending whole."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    blocks = range(0, len(data) + 1, _BLOCK)
    ends = np.concatenate([np.flatnonzero(codes[n : n + _BLOCK] == 10) + n for n in blocks])
    starts = np.append(0, ends + 1)
    firsts, lasts = codes[starts[:-1]].tobytes(), codes[ends - 1].tobytes()
    line = lists = candidates = 0
    while line < len(ends):
        if firsts[line] == 10:
            line += 1
            continue
        if not (
            header := HEADER.fullmatch(data[starts[line] : ends[line]].decode(errors="replace"))
        ):
            break
        count, stop = int(header[1]), line + 1 + 2 * int(header[1])
        scores, trees = slice(line + 1, stop, 2), slice(line + 2, stop, 2)
        is_plain = stop <= len(ends) and count <= (depth or count) and (
            firsts[trees].count(b"(") == lasts[trees].count(b")") == count
            and not firsts[scores].strip(_SCORE_STARTS)
            and not (count and data.startswith(b"( (", starts[line + 2]))  # Berkeley's, to warn of.
        )  # fmt: skip
        if not is_plain:
            break
        line, lists, candidates = stop, lists + 1, candidates + count
    return int(starts[line]), line, lists, candidates


def cut_lists(
    path: StrPath, size: int, depth: int | None, log_base: float | None, keep_order: bool
) -> Iterator[UnreadLists | KBestList]:
    """Stretches of about some `size`. Another format, and the rest of a file from its first
    irregular list on, are read here, which also finds what is wrong with them."""
    source, line, done = source_name(path), 1, 0
    if not (is_pipe(path) or InputPath.of(path).encoding):
        with suppress(*DAMAGE), open(path, "rb") as file, decompressed(file, path) as stream:
            data = bytearray(stream.read(size))
            while (found := _whole_lists(data, depth))[2]:
                end, lines, lists, candidates = found
                with memoryview(data) as view:
                    whole, left = bytes(view[:end]), len(data) - end
                    view[:left] = view[end:]
                    filled = left + stream.readinto(view[left:])
                del data[filled:]
                yield UnreadLists(source, line, whole, lists, candidates, log_base, keep_order)
                line, done = line + lines, done + lists
            if done and not data.strip() and not stream.read(1):
                return
    rest = islice(read_lists(path, None, log_base, keep_order), done, None)
    yield from (kbest.top(depth) for kbest in rest)
