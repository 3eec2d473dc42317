"""From files of raw text to the sentences that the parser takes."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, pairwise
from typing import Any

from ..formats.files import Line
from ..formats.kbest.lists import KBestList
from ..formats.treebank import SURROGATE
from ..trees.errors import InputError, excerpt
from ..trees.limits import MAX_PARAGRAPH_CHARACTERS, MAX_PARSED_WORDS, MAX_WORDS
from ..trees.parse import Location
from ..trees.spelling import escaped
from .characters import CONTROL, INVISIBLE, blanked, form, is_binary, without, word_breaks
from .lines import WIDE, has_stop, item_starts, line_ends
from .segmenter import CharacterRange, Segmenter

LINE_BREAKS = ("auto", "space", "end")
"""What a single line break is: white space, or the end of a sentence. With `auto` the lines around
it decide."""
_GIVEN_TOKEN = re.compile(r"[^ \t\n\r\f\v]+")
_TREE = re.compile(r"\s*(?:\(\s*[A-Z][\w$-]*\s*|\(\s*){2,}\([A-Z][\w$-]* [^\s()]+\)\s*[()]")
_UNBREAKABLE = str.maketrans(dict.fromkeys(" \t\n\r\f\v", "\xa0"))
"""A token that the user made may have a space in it, which a tree's word cannot."""
_PAUSES = frozenset(";:,.?!")


@dataclass(frozen=True, slots=True)
class RawSentence(KBestList):
    """A sentence whose list the parser has yet to make. Its `text` begins `start` characters into
    its file, and `bounds` has the start and the end of each token in that text. The other fields
    are those of a `Location`."""

    text: str = ""
    start: int = 0
    bounds: list[int] = field(default_factory=list)
    before: str | None = None
    after: str | None = None
    meta: Any = None

    @property
    def location(self) -> Location:
        """Where it stands in its source."""
        offsets = [(self.start + start, self.start + end) for start, end in self.spans]
        return Location(
            self.source, self.text, self.start, offsets, self.before, self.after, self.meta
        )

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
                before, after = (
                    self.text[start - 1 : start].strip(),
                    self.text[end : end + 1].strip(),
                )
                is_open = bool(after) if bool(before) != bool(after) else not is_open
                word = "``" if is_open else "''"
            words.append(escaped(word).translate(_UNBREAKABLE))
        return words


def _paragraphs(lines: Iterable[Line], breaks: str, source: str) -> Iterator[tuple[int, int, str]]:
    """Each one's first line, its place in the file, and its text. Together they are the file."""
    held: list[str] = []
    first, start, size = 1, 0, 0
    for number, line in lines:
        if is_binary(line):
            cause = "this is binary data, or text that needs --encoding, such as UTF-16"
            raise InputError(cause, source, number)
        held.append(line)
        size += len(line)
        if size > MAX_PARAGRAPH_CHARACTERS:
            limit = f"{MAX_PARAGRAPH_CHARACTERS:,} characters"
            cause = f"this paragraph is past the limit of {limit}; break it with blank lines"
            raise InputError(cause, source, first)
        is_last = breaks == "end" or (breaks == "auto" and len(line) > WIDE and has_stop(line))
        if is_last or blanked(line).isspace() or size > MAX_PARAGRAPH_CHARACTERS // 2:
            yield first, start, "".join(held)
            held, first, start, size = [], number + 1, start + size, 0
    if held:
        yield first, start, "".join(held)


def _segmented(text: str, segmenter: Segmenter, breaks: str) -> Iterator[list[CharacterRange]]:
    """A paragraph's sentences. Broken words are mended first, and offsets are then put back."""
    text = blanked(text, INVISIBLE)
    text = without(text, left_out := word_breaks(text))
    shifts = list(accumulate((end - start for start, end in left_out), initial=0))
    places = [start - shift for (start, _), shift in zip(left_out, shifts, strict=False)]
    ends = sorted([*(line_ends(text) if breaks == "auto" else ()), *item_starts(text)])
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


def _check_length(words: int, source: str, line: int) -> None:
    if words > MAX_WORDS:
        raise InputError(f"the sentence is past the limit of {MAX_WORDS:,} words", source, line)


class SentenceReader:
    """Numbers sentences through all its files. With no `segmenter`, each line is a sentence of
    ready tokens, and stays one sentence even if it is empty or too long."""

    def __init__(
        self, segmenter: Segmenter | None, breaks: str, warn: Callable[[str], None]
    ) -> None:
        self._segmenter, self._breaks, self._warn = segmenter, breaks if segmenter else "end", warn
        self.numbers = count(1)

    def read(self, lines: Iterable[Line], source: str) -> Iterator[RawSentence]:
        """`lines` are as they were written, line ends and all."""
        opening = ""
        for line, start, text in _paragraphs(lines, self._breaks, source):
            if len(opening) < 400:
                opening += text[:400].strip()
                if _TREE.match(opening):
                    cause = (
                        "this is a treebank, not text; `tds convert` and `tds rerank` read trees"
                    )
                    raise InputError(cause, source, line)
            seen = 0
            for tokens in self._sentences(text, source, line):
                begin, end = (tokens[0][0], tokens[-1][1]) if tokens else (0, 0)
                line, seen = line + text.count("\n", seen, begin), begin
                bounds = [place - begin for token in tokens for place in token]
                number = next(self.numbers)
                yield RawSentence(
                    [], None, [], source, line, number, text[begin:end], start + begin, bounds
                )

    def quiet(self) -> "SentenceReader":
        """One that reads alike, with numbers of its own and no warnings."""
        return SentenceReader(self._segmenter, self._breaks, lambda _: None)

    def read_whole(self, text: str, source: str, meta: Any, line: int = 0) -> list[RawSentence]:
        """Those of a text in memory, with its white space and `meta`. An empty text gives one
        without tokens. A record's all stand at its `line`."""
        found, end = list[RawSentence](), 0
        for first, start, paragraph in _paragraphs(lines_of(text), self._breaks, source):
            for tokens in self._sentences(paragraph, source, line or first):
                begin, last = (tokens[0][0], tokens[-1][1]) if tokens else (0, 0)
                bounds = [place - begin for token in tokens for place in token]
                own = paragraph[begin:last], start + begin, bounds, text[end : start + begin]
                found.append(
                    RawSentence([], None, [], source, line or first, None, *own, None, meta)
                )
                end = start + last
        found = found or [RawSentence([], None, [], source, line or 1, before="", meta=meta)]
        found[-1] = replace(found[-1], after=text[end:])
        return [replace(each, id=next(self.numbers)) for each in found]

    def read_with_white_space(self, lines: Iterable[Line], source: str) -> Iterator[RawSentence]:
        """The sentences with the white space around them, from which the text can be rebuilt."""
        unread, position, held = "", 0, None
        pending: list[str] = []

        def remembered() -> Iterator[Line]:
            for line in lines:
                pending.append(line[1])
                yield line

        def text_up_to(start: int, end: int | None) -> str:
            nonlocal unread, position
            if pending:
                unread, position = unread[start - position :] + "".join(pending), start
                pending.clear()
            return unread[start - position : None if end is None else end - position]

        end = 0
        for sentence in self.read(remembered(), source):
            yield from filter(None, [held])
            held = replace(sentence, before=text_up_to(end, sentence.start))
            end = sentence.start + len(sentence.text)
        if held:
            yield replace(held, after=text_up_to(end, None))

    def _sentences(self, text: str, source: str, line: int) -> Iterator[list[CharacterRange]]:
        plain = "" if self._segmenter else blanked(re.sub("^\ufeff", " ", text), CONTROL)
        given = [each.span() for each in _GIVEN_TOKEN.finditer(plain)]
        found = _segmented(text, self._segmenter, self._breaks) if self._segmenter else [given]
        for tokens in found:
            _check_length(len(given), source, line)
            if len(tokens) > MAX_PARSED_WORDS:
                self._warn(
                    f"{source}:{line + text.count(chr(10), 0, tokens[0][0])}: a sentence of "
                    f"{len(tokens):,} words is past the limit of {MAX_PARSED_WORDS}, so it is "
                    f"parsed in parts{'' if self._segmenter else ', which share one tree'}"
                )
            yield from _parts(tokens, text) if self._segmenter else [tokens]


def text_and_meta(item: object, source: str) -> tuple[str, Any]:
    """Check one of the texts that a caller gave, which may be in a pair with its own data."""
    text, meta = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
    if not isinstance(text, str):
        cause = f"expected a string, or a pair of one and its data, and not {type(text).__name__}"
        raise InputError(cause, source)
    if not text.isascii() and SURROGATE.search(text):
        raise InputError("the text has half of a Unicode surrogate pair", source)
    return text, meta


def lines_of(text: str) -> Iterator[Line]:
    """A string's lines, as a file's are read."""
    return enumerate(io.StringIO(text, newline=""), 1)


def given_sentences(sentences: Iterable[Iterable[str]], source: str) -> Iterator[RawSentence]:
    """Sentences of ready tokens, placed in a text that has a line for each and single spaces."""
    start = 0
    for number, sentence in enumerate(sentences, 1):
        if isinstance(sentence, str):
            cause = f"give each sentence as a list of tokens, and not as {excerpt(sentence)}"
            raise InputError(cause, source, number)
        tokens, bounds = list(sentence), [-1]
        for token in tokens:
            if not isinstance(token, str) or not token or SURROGATE.search(token):
                raise InputError(f"a token must be some text, and not {token!r}", source, number)
            bounds += bounds[-1] + 1, bounds[-1] + 1 + len(token)
        _check_length(len(tokens), source, number)
        text = " ".join(tokens)
        yield RawSentence([], None, [], source, number, number, text, start, bounds[1:])
        start += len(text) + 1
