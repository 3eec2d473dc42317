"""Giving stored parses their documents, and their places in them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from tds.syntax.sentence import Location, Sentence
from tds.syntax.spelling import canonical


def placed(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each with a location, which says whether it is its document's first. A document ends where it
    says so, where the source changes, or where the offsets start again. A sentence that never had a
    text gets its words, on a line of their own."""
    end, last = 0, None
    for sentence in sentences:
        own = sentence.location
        source = own.source if own else sentence.place[0]
        starts_again = own is not None and own.start is not None and own.start < end
        is_first = last is None or last.is_last or source != last.source or starts_again
        end, gap = (0, 0) if is_first else (end, 1)
        last = own or _made_up(sentence, end + gap)
        if last.start is None:
            last = replace(last, start=end + (gap if last.before is None else len(last.before)))
        last = replace(last, is_first=True) if is_first else last
        yield sentence if last is own else replace(sentence, location=last)
        end = (last.start or 0) + len(last.text)


def _made_up(parse: Sentence, start: int) -> Location:
    structure = parse.structure
    words = structure.words if structure.annotation else list(map(canonical, structure.words))
    spaces = structure.annotation.spaces if structure.annotation else [True] * len(words)
    spaced = [word + " " * space for word, space in zip(words, spaces, strict=True)]
    starts = accumulate(map(len, spaced), initial=start)
    offsets = [(at, at + len(word)) for at, word in zip(starts, words, strict=False)]
    text = "".join([*spaced[:-1], *words[-1:]])
    return Location(parse.place[0], text, start, offsets, "\n" * bool(start))
