"""Giving stored parses their documents, and their places in them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from ..trees.parse import Location, Parse
from ..trees.spelling import canonical


def placed(parses: Iterable[Parse]) -> Iterator[tuple[int, Parse]]:
    """Each parse with a location, after its document's number. A document ends where the source
    changes, or the offsets start again. A sentence that never had a text gets its words, on a line
    of their own."""
    number, end, last = 0, 0, None
    for parse in parses:
        location = parse.location
        source = location.source if location else parse.place[0]
        starts_again = location and location.start is not None and location.start < end
        if last and (source != last.source or starts_again or last.after is not None):
            number, end, last = number + 1, 0, None
        gap = int(last is not None)
        last = location or _made_up(parse, end + gap)
        if last.start is None:
            last = replace(last, start=end + (gap if last.before is None else len(last.before)))
        yield number, parse if last is location else replace(parse, location=last)
        end = (last.start or 0) + len(last.text)


def _made_up(parse: Parse, start: int) -> Location:
    structure = parse.structure
    words = structure.words if structure.annotation else list(map(canonical, structure.words))
    spaces = structure.annotation.spaces if structure.annotation else [True] * len(words)
    spaced = [word + " " * space for word, space in zip(words, spaces, strict=True)]
    starts = accumulate(map(len, spaced), initial=start)
    offsets = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
    text = "".join([*spaced[:-1], *words[-1:]])
    return Location(parse.place[0], text, start, offsets, "\n" * bool(start))
