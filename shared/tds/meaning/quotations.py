"""Which words of a document stand inside quotation marks, and who speaks them.

A quotation may run over many sentences and paragraphs, so this needs the document. All it reads
of a sentence is in `Speech`, which is small enough to travel with a worker's results.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from tds.syntax.sentence import Sentence

SAME_LINE, NEW_LINE, NEW_PARAGRAPH = range(3)
OPENS, CLOSES, EITHER = 1, -1, 0
LONGEST: Final = 100
"""A mark that is not closed within so many sentences is a stray one."""
_MOST_PARAGRAPHS: Final = 8
"""So is one that is not closed within so many paragraphs, unless each opens with a mark again."""
_UNCLOSED: Final = 4
"""Where a speaker's closing mark is missing, the quotation takes in a paragraph's end if that is no
more than so many sentences away."""
_DOUBLE: Final = {'"': EITHER, "“": OPENS, "„": OPENS, "«": OPENS, "``": OPENS}
_SINGLE: Final = {"'": EITHER, "‘": OPENS, "`": OPENS, "’": CLOSES}
_MARKS: Final = _DOUBLE | dict.fromkeys(("”", "»", "''"), CLOSES) | _SINGLE

Position = tuple[int, int]
"""A sentence's place in the document, and a word's in the sentence."""


class Mark(NamedTuple):
    """A quotation mark. One that `may_be_unit` follows a digit, as the sign for inches does."""

    word: int
    is_single: bool
    direction: int
    may_be_unit: bool


class Speaker(NamedTuple):
    """The subject of a `verb` that can introduce speech, with its `head` word. If it `is_bare`,
    the sentence does not say what was said."""

    verb: int
    is_bare: bool
    head: int
    text: str
    offsets: list[list[int]]


class Speech(NamedTuple):
    """What a sentence shows of speech. `gap` says what parts it from the sentence before. It
    `is_cited` if its line begins with mail's `>`."""

    gap: int
    words: int
    ends_in_colon: bool
    marks: Sequence[Mark]
    speakers: Sequence[Speaker]
    is_cited: bool = False


class Quoted(NamedTuple):
    """Some words of a sentence that are in a quotation, which its `number` tells from the others of
    the document. `said_in` is the speaker's sentence there."""

    words: range
    speaker: Speaker | None
    said_in: int
    number: int


def quotation_marks(sentence: Sentence) -> list[Mark]:
    """The spaces around a mark show which way it faces. Only where they do not, its shape does."""
    structure, location, found = sentence.structure, sentence.located, []
    for word in (n for n, form in enumerate(structure.words) if form in _MARKS):
        form, (start, end) = structure.words[word], location.offsets[word]
        text, first = f" {location.text} ", (location.start or 0) - 1
        before, after, direction = text[start - first - 1], text[end - first], _MARKS[form]
        if (before.isspace() or before in "([‘“") and not after.isspace():
            direction = OPENS
        elif not (before.isspace() or after.isalnum()):
            direction = CLOSES
        is_apostrophe = form in _SINGLE and structure.tags[word] == "POS" and before.isalpha()
        if not is_apostrophe and not (form == "’" and direction == OPENS):
            found.append(Mark(word, form in _SINGLE, direction, before.isdigit()))
    return found


def gap_before(sentence: Sentence) -> int:
    """What parts it from the sentence before."""
    space = sentence.located.before or ""
    return min(NEW_PARAGRAPH, len(f".{space}.".splitlines()) - 1)


@dataclass(eq=False)
class _Quotation:
    """From its opening mark to its `end`. It may go on from an `earlier` paragraph's."""

    start: Position
    end: Position
    earlier: "_Quotation | None" = None
    paragraphs: int = 0
    speaker: tuple[int, Speaker] | None = None


def _unclosed(quotation: _Quotation, speech: Sequence[Speech]) -> _Quotation:
    """A stray mark reaches only to its sentence's end, unless somebody is said to speak."""
    first, word = quotation.start
    last = first
    if quotation.earlier or any(each.verb < word for each in speech[first].speakers):
        later = speech[first + 1 : first + _UNCLOSED + 2]
        stops = [n for n, each in enumerate(later) if each.gap == NEW_PARAGRAPH or each.marks]
        last += min(stops, default=len(later) if len(later) <= _UNCLOSED else 0)
    quotation.end = last, speech[last].words
    return quotation


def _paired(speech: Sequence[Speech], is_single: bool) -> Iterator[_Quotation]:
    """The quotations in one kind of marks. A single mark with no partner is an apostrophe."""
    opened: list[_Quotation] = []
    closed = None
    for number, own in enumerate(speech):
        marks, earlier = [mark for mark in own.marks if mark.is_single == is_single], None
        opens_line = own.gap and marks and marks[0].word == 0 and marks[0].direction != CLOSES
        if opened and opens_line and not opened[-1].paragraphs:
            yield (earlier := opened.pop())
            earlier.end = number - 1, speech[number - 1].words
        closed = None if own.gap == NEW_PARAGRAPH else closed
        for each in opened:
            each.paragraphs += own.gap == NEW_PARAGRAPH
        while opened and (
            number - opened[0].start[0] >= LONGEST or opened[0].paragraphs > _MOST_PARAGRAPHS
        ):
            stray = opened.pop(0)
            yield from () if is_single else [_unclosed(stray, speech)]
        for mark in marks:
            here, is_near = (number, mark.word), opened and not opened[-1].paragraphs
            if mark.direction == OPENS or (
                mark.direction == EITHER and not is_near and mark.word < own.words - 1
            ):
                opened.append(_Quotation(here, here, earlier))
                earlier = None
            elif mark.may_be_unit and not (opened and opened[-1].start[0] == number):
                continue
            elif opened:
                yield (closed := opened.pop())
                closed.end = here
            elif is_single and closed:  # What seemed to close it was an apostrophe, as in goin'.
                closed.end = here
            elif not is_single and any(each.verb > mark.word for each in own.speakers):
                yield _Quotation((number, -1), here)
    yield from () if is_single else (_unclosed(each, speech) for each in opened)


class _Quotations:
    """Those of some sentences in a row. `over` has each sentence's, the inner before the outer."""

    def __init__(self, speech: Sequence[Speech]) -> None:
        self._speech, self.over = speech, [list[_Quotation]() for _ in speech]
        found = sorted([*_paired(speech, False), *_paired(speech, True)], key=lambda q: q.start)
        for each in reversed(found):
            for number in range(each.start[0], each.end[0] + 1):
                self.over[number].append(each)
        for each in found:
            each.speaker = self._beside(each)
        for before, each, after in zip([None, *found], found, [*found[1:], None], strict=False):
            each.speaker = each.speaker or self._nearby(each, before, after)

    def _around(self, place: Position) -> _Quotation | None:
        return next((q for q in self.over[place[0]] if q.start < place < q.end), None)

    def _speakers(self, number: int, quotation: _Quotation) -> list[tuple[int, Speaker]]:
        """Those of a sentence that stand just outside a quotation."""
        own = self._speech[number].speakers if 0 <= number < len(self._speech) else ()
        outer = self._around(quotation.start)
        return [(number, each) for each in own if self._around((number, each.verb)) is outer]

    def _beside(self, quotation: _Quotation) -> tuple[int, Speaker] | None:
        """The speaker named in its first or last sentence, or by a tag that was split off."""
        (first, start), (last, end) = quotation.start, quotation.end
        before = [each for each in self._speakers(first, quotation) if each[1].verb < start]
        after = [each for each in self._speakers(last, quotation) if each[1].verb > end]
        if end >= self._speech[last].words - 1 and self._is_one_paragraph(last, last + 1):
            marks = self._speech[last + 1].marks
            own = self._speakers(last + 1, quotation)
            after = [
                e for e in own[:1] if e[1].is_bare and not (marks and marks[0].word < e[1].verb)
            ]
        tags = [each for each in after[:1] if each[1].verb <= (end if each[0] == last else 0) + 5]
        return next(iter(before[-1:] + tags + after), None)

    def _is_one_paragraph(self, first: int, last: int) -> bool:
        later = self._speech[first + 1 : last + 1]
        is_parted = any(each.gap == NEW_PARAGRAPH for each in later)
        opens_line = any(each.gap and each.marks and not each.marks[0].word for each in later)
        return first >= 0 and last < len(self._speech) and not (is_parted or opens_line)

    def _nearby(
        self, quotation: _Quotation, before: _Quotation | None, after: _Quotation | None
    ) -> tuple[int, Speaker] | None:
        """Whoever was speaking just before it, or else goes on to speak in its paragraph."""
        first, last = quotation.start[0], quotation.end[0]
        if quotation.earlier:
            return quotation.earlier.speaker
        if outer := self._around(quotation.start):
            return outer.speaker
        is_announced = first > 0 and self._speech[first - 1].ends_in_colon
        follows = quotation.start[1] == 0 and (
            is_announced or self._is_one_paragraph(first - 1, first)
        )
        if follows and (own := self._speakers(first - 1, quotation)):
            return own[0]
        if before and first - before.end[0] <= 1 and self._is_one_paragraph(before.end[0], first):
            return before.speaker
        if after and after.start[0] - last <= 1 and self._is_one_paragraph(last, after.start[0]):
            return after.speaker
        return None


def quoted_words(speech: Sequence[Speech], first: int) -> list[list[Quoted]]:
    """For each of a document's sentences from the `first` on, its words that are quoted, the inner
    quotation first."""
    if not any(each.marks or each.is_cited for each in speech):
        return [[] for _ in speech]
    found, cited = [], 0
    for number, own in enumerate(_Quotations(speech).over):
        found.append(rows := list[Quoted]())
        for each in own:
            start = each.start[1] + 1 if each.start[0] == number else 0
            end = each.end[1] if each.end[0] == number else speech[number].words
            said_in, speaker = each.speaker or (number, None)
            mark = ((first + each.start[0]) << 20) + each.start[1] + 2
            rows.append(Quoted(range(start, end), speaker, first + said_in, mark))
        if speech[number].gap or not number:
            cited = speech[number].is_cited and (cited or ((first + number) << 20) + 1)
        rows += [Quoted(range(speech[number].words), None, first + number, cited)] if cited else []
    return found
