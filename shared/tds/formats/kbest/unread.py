"""Cutting a file between two lists without reading them, so that whoever feeds many workers is not
the one who reads."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tds.core.errors import InputError, collecting_notices

from ..compression import DAMAGE, decompressed
from ..files import InputPath, StrPath, is_pipe, source_name
from .lists import KBestList
from .reading import format_of, read_lists


class UnreadLists(NamedTuple):
    """The bytes of so many whole `lists`, from some `line` on, and how they are to be read. So many
    came `before` them in their file. With gold, the first is the sentence with that `number`."""

    source: str
    line: int
    data: bytes
    lists: int
    candidates: int
    log_base: float | None
    keep_order: bool
    format: str = "charniak"
    is_recognised: bool = False
    before: int = 0
    number: int = 0

    def read(self) -> list[KBestList]:
        """As its file's reader would give them."""
        lines = (line.decode(errors="surrogateescape") for line in io.BytesIO(self.data))
        path = InputPath(self.source, lines=enumerate(lines, self.line))
        how = self.format, self.log_base, self.keep_order
        found = list(read_lists(path, *how, is_recognised=self.is_recognised, before=self.before))
        if len(found) != self.lists:
            cause = "the lists from here on are not parted as the earlier ones are"
            raise InputError(cause, self.source, self.line)
        return found


def _stretches(
    path: StrPath, size: int, depth: int | None, like: UnreadLists
) -> Iterator[UnreadLists | None]:
    """Up to the first irregular list, or else to the end, which a None marks. A list with more
    candidates than are wanted is not worth sending whole."""
    from .layouts import LAYOUTS, Lines

    with open(path, "rb") as file, decompressed(file, path) as stream:
        data, filled = bytearray(size), 0
        while True:
            with memoryview(data) as view:
                filled += stream.readinto(view[filled:])
            if is_all := filled < size:
                data[filled:] = b"\n\n"
            lines, line, lists, candidates = Lines(data, is_all), 0, 0, 0
            while line < lines.count:
                if lines.firsts[line] == 10:
                    line += 1
                    continue
                found = LAYOUTS[like.format](lines, line, like.before + lists)
                if not found or found[2] > (depth or found[2]):
                    break
                line, lists, candidates = found[0], lists + found[1], candidates + found[2]
                if not (like.before or lists > found[1]):  # The first shows that it is that format.
                    with collecting_notices():
                        like._replace(data=bytes(data[: lines.starts[line]]), lists=lists).read()
            if not lists:
                yield from [None] if like.before and is_all and not data.strip() else ()
                return
            end = int(lines.starts[line])
            with memoryview(data) as view:
                yield like._replace(
                    data=bytes(view[: min(end, filled)]), lists=lists, candidates=candidates
                )
                view[: len(data) - end], filled = view[end:], len(data) - end
            if is_all:
                yield from [None] if line == lines.count else ()
                return
            like = like._replace(line=like.line + line, before=like.before + lists)


def cut_lists(
    path: StrPath,
    size: int,
    depth: int | None,
    format: str | None,
    log_base: float | None,
    keep_order: bool,
    blanks: bool,
) -> Iterator[UnreadLists | KBestList]:
    """Stretches of about some `size`. The rest of a file from its first irregular list on is read
    here, which also finds what is wrong with it."""
    done = 0
    if not (is_pipe(path) or InputPath.of(path).encoding):
        how = log_base, keep_order, format_of(path, format), format is None
        like = UnreadLists(source_name(path), 1, b"", 0, 0, *how)
        with suppress(*DAMAGE, InputError):
            for each in _stretches(path, size, depth, like):
                if each is None:
                    return
                yield each
                done += each.lists
    rest = islice(read_lists(path, format, log_base, keep_order, blanks), done, None)
    yield from (kbest.top(depth) for kbest in rest)
