"""Documents from parses that were stored or came through workers, and so have lost their text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from ..trees.parse import Location, Parse
from ..trees.spelling import canonical
from .document import Document


def documents_of(parses: Iterable[Parse]) -> Iterator[Document]:
    """A document ends where the source changes, or the offsets start again.

    What lay between sentences is filled with spaces, unless the parses kept it. A sentence that
    never had a text gets its words, on a line of their own.
    """
    held: list[Parse] = []
    end, last = 0, None
    for parse in parses:
        location = parse.location
        source = location.source if location else parse.place[0]
        starts_again = location and location.start is not None and location.start < end
        if last and (source != last.source or starts_again or last.after is not None):
            yield _document(held)
            held, end = [], 0
        last = location or _made_up(parse, end + bool(held))
        if last.start is None:
            last = replace(
                last, start=end + (bool(held) if last.before is None else len(last.before))
            )
        held.append(replace(parse, location=last))
        end = (last.start or 0) + len(last.text)
    if held:
        yield _document(held)


def _made_up(parse: Parse, start: int) -> Location:
    words = list(map(canonical, parse.structure.words))
    starts = accumulate((len(word) + 1 for word in words), initial=start)
    offsets = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
    return Location(parse.place[0], " ".join(words), start, offsets, "\n" * bool(start))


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
