"""From passages of raw text to the sentences that the parser takes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from tds.core.errors import InputError, excerpt, notice
from tds.core.limits import MAX_PARSED_WORDS
from tds.core.lines import has_surrogate
from tds.syntax.sentence import Location
from tds.syntax.spelling import escaped

from .characters import INVISIBLE, blanked, form, without, without_citing, word_breaks
from .lines import item_starts, line_ends
from .passages import Passage, check_length, given_tokens
from .segmenter import CharacterRange, Segmenter

_UNBREAKABLE = str.maketrans(dict.fromkeys(" \t\n\r\f\v", "\xa0"))
"""A token that the user made may have a space in it, which a tree's word cannot."""
_PAUSES = frozenset(";:,.?!")


class RawSentence(NamedTuple):
    """A sentence that is yet to be parsed, from some `line` of its file. `bounds` has the start and
    the end of each token in its `text`. The other fields are a `Location`'s."""

    source: str
    line: int
    text: str
    start: int
    bounds: list[int]
    before: str | None = None
    after: str | None = None
    meta: Any = None
    page: int | None = None
    is_first: bool = False

    @property
    def location(self) -> Location:
        """Where it stands in its source."""
        offsets = [(self.start + start, self.start + end) for start, end in self.spans]
        around = self.before, self.after, self.meta, self.page, self.is_first
        return Location(self.source, self.text, self.start, offsets, *around)

    @property
    def spans(self) -> list[CharacterRange]:
        """Each token's place in `text`."""
        return list(zip(self.bounds[::2], self.bounds[1::2], strict=True))

    @property
    def tokens(self) -> list[str]:
        """The tokens as they were written, less any break at a line's end."""
        return [form(self.text[start:end]) for start, end in self.spans]

    @property
    def words(self) -> list[str]:
        """The tokens as a tree spells them. A straight quote opens unless it follows a word."""
        words, is_open = [], False
        for start, end in self.spans:
            word = form(self.text[start:end])
            if word == '"':
                before = self.text[start - 1 : start].strip()
                after = self.text[end : end + 1].strip()
                is_open = bool(after) if bool(before) != bool(after) else not is_open
                word = "``" if is_open else "''"
            words.append(word if word.isalnum() else escaped(word).translate(_UNBREAKABLE))
        return words


def _segmented(text: str, segmenter: Segmenter, breaks: str) -> Iterator[list[CharacterRange]]:
    """A paragraph's sentences. Broken words are mended first, and offsets are then put back."""
    text = blanked(text, INVISIBLE)
    text = without(text, left_out := word_breaks(text))
    shifts = list(accumulate((end - start for start, end in left_out), initial=0))
    places = [start - shift for (start, _), shift in zip(left_out, shifts, strict=False)]
    text, ends = without_citing(text)
    ends = sorted([*ends, *(line_ends(text) if breaks == "auto" else ()), *item_starts(text)])
    for start, end in pairwise([0, *ends, len(text)]):
        for tokens in segmenter.sentences(text[start:end]):
            tokens = [(start + a, start + b) for a, b in tokens] if start else tokens
            if places:
                tokens = [
                    (a + shifts[bisect_right(places, a)], b + shifts[bisect_left(places, b)])
                    for a, b in tokens
                ]
            yield tokens


def _parts(tokens: list[CharacterRange], text: str) -> Iterator[list[CharacterRange]]:
    """A long sentence is cut after its last pause that leaves the part at least half full."""
    start = 0
    while len(tokens) - start > MAX_PARSED_WORDS:
        ends = range(start + MAX_PARSED_WORDS, start + MAX_PARSED_WORDS // 2, -1)
        end = next((at for at in ends if text[slice(*tokens[at - 1])] in _PAUSES), ends[0])
        yield tokens[start:end]
        start = end
    yield tokens[start:]


def sentences_of(passage: Passage, segmenter: Segmenter | None, breaks: str) -> list[RawSentence]:
    """With no `segmenter` the passage is one sentence of ready tokens, even if it is too long. An
    empty text gives one without tokens."""
    text, found = passage.text, list[list[CharacterRange]]()
    for tokens in _segmented(text, segmenter, breaks) if segmenter else [given_tokens(text)]:
        if len(tokens) > MAX_PARSED_WORDS:
            notice(
                f"{passage.source}:{passage.line_of(0, tokens[0][0], passage.line)}: a sentence of "
                f"{len(tokens):,} words is past the limit of {MAX_PARSED_WORDS}, so it is "
                f"parsed in parts{'' if segmenter else ', which share one tree'}"
            )
        found += _parts(tokens, text) if segmenter else [tokens]
    if not found and passage.after is not None:
        found.append([])
    sentences, line, page, begin, end = list[RawSentence](), passage.line, passage.page, 0, 0
    for number, tokens in enumerate(found, 1):
        seen, begin = begin, tokens[0][0] if tokens else 0
        line = passage.line_of(seen, begin, line)
        page = page and page + text.count("\f", seen, begin)
        before = (
            None if passage.before is None else passage.before * (number == 1) + text[end:begin]
        )
        end = tokens[-1][1] if tokens else 0
        bounds = [place - begin for token in tokens for place in token]
        own = text[begin:end], passage.start + begin, bounds, before
        after = passage.after if number == len(found) else None
        more = after, passage.meta, page, passage.is_first and number == 1
        sentences.append(RawSentence(passage.source, line, *own, *more))
    return sentences


def given_sentences(sentences: Iterable[Iterable[str]], source: str) -> Iterator[RawSentence]:
    """Sentences of ready tokens, placed in a text that has a line for each and single spaces."""
    start = 0
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str):
            cause = f"give each sentence as a list of tokens, and not as {excerpt(sentence)}"
            raise InputError(cause, source, number)
        tokens, bounds = list(sentence), [-1]
        for token in tokens:
            if not isinstance(token, str) or not token or has_surrogate(token):
                raise InputError(f"a token must be some text, and not {token!r}", source, number)
            bounds += bounds[-1] + 1, bounds[-1] + 1 + len(token)
        check_length(len(tokens), source, number)
        text = " ".join(tokens)
        yield RawSentence(source, number, text, start, bounds[1:], is_first=number == 1)
        start += len(text) + 1
