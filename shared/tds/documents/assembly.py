"""Documents from parses that were stored or came through workers, and so have lost their text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from operator import itemgetter

from ..trees.parse import Location, Parse
from ..trees.spelling import canonical
from .document import Document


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


def documents_of(parses: Iterable[Parse]) -> Iterator[Document]:
    """What lay between sentences is filled with spaces, unless the parses kept it."""
    for _, own in groupby(placed(parses), itemgetter(0)):
        yield _document([parse for _, parse in own])


def _made_up(parse: Parse, start: int) -> Location:
    structure = parse.structure
    words = structure.words if structure.annotation else list(map(canonical, structure.words))
    spaces = structure.annotation.spaces if structure.annotation else [True] * len(words)
    spaced = [word + " " * space for word, space in zip(words, spaces, strict=True)]
    starts = accumulate(map(len, spaced), initial=start)
    offsets = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
    text = "".join([*spaced[:-1], *words[-1:]])
    return Location(parse.place[0], text, start, offsets, "\n" * bool(start))


def _document(parses: list[Parse]) -> Document:
    locations = [parse.location for parse in parses if parse.location]
    pieces, end = list[str](), 0
    for each in locations:
        gap = (each.start or 0) - end
        pieces += (each.before or "")[:gap].ljust(gap), each.text
        end += gap + len(each.text)
    text, first = "".join([*pieces, locations[-1].after or ""]), locations[0]
    is_empty = len(parses) == 1 and not first.text and first.after is not None
    return Document(text, [] if is_empty else parses, first.source, first.meta)
