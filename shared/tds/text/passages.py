"""Cutting raw text into passages, which no sentence reaches out of. This is cheap, and finds all
that can be wrong with a text, so that workers can do the splitting."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tds.core.errors import InputError
from tds.core.limits import MAX_PARAGRAPH_CHARACTERS, MAX_WORDS
from tds.core.lines import SPACE, Line, has_surrogate

from .characters import CONTROL, blanked, is_binary
from .lines import WIDE, has_stop

TOKENIZED = "tokenized"
"""For `breaks`: each line is a sentence, with white space between its tokens."""
_GIVEN_TOKEN = re.compile(r"[^ \t\n\r\f\v]+")


class Passage(NamedTuple):
    """A paragraph of a document. Its `text` begins `start` characters into the document, on some
    `line` of its file. A record's text is all on that line. The other fields are a `Location`'s."""

    source: str
    line: int
    start: int
    text: str
    before: str | None = None
    after: str | None = None
    meta: Any = None
    is_record: bool = False
    page: int | None = None
    is_first: bool = True

    def line_of(self, known: int, place: int, line: int) -> int:
        """The line of a place in the text, given that of an earlier one."""
        return line if self.is_record else line + self.text.count("\n", known, place)


def given_tokens(line: str) -> list[tuple[int, int]]:
    """Where the tokens of a line are, if only white space parts them."""
    plain = blanked(re.sub("^\ufeff", " ", line), CONTROL)
    return [each.span() for each in _GIVEN_TOKEN.finditer(plain)]


def check_length(words: int, source: str, line: int) -> None:
    """Refuse a sentence that is past the limit."""
    if words > MAX_WORDS:
        raise InputError(f"the sentence is past the limit of {MAX_WORDS:,} words", source, line)


def _paragraphs(lines: Iterable[Line], breaks: str, source: str) -> Iterator[tuple[int, int, str]]:
    """Each one's first line, its place in the file, and its text. Together they are the file."""
    held: list[str] = []
    first, start, size = 1, 0, 0
    for number, line in lines:
        shown = line.rstrip(SPACE)
        if not shown.isprintable():
            if is_binary(line):
                cause = "this is binary data, or text that needs --encoding, such as UTF-16"
                raise InputError(cause, source, number)
            shown = blanked(line).strip()
        held.append(line)
        size += len(line)
        if size > MAX_PARAGRAPH_CHARACTERS:
            limit = f"{MAX_PARAGRAPH_CHARACTERS:,} characters"
            cause = f"this paragraph is past the limit of {limit}; break it with blank lines"
            raise InputError(cause, source, first)
        is_last = breaks == "end" or (breaks == "auto" and len(line) > WIDE and has_stop(line))
        if is_last or not shown or size > MAX_PARAGRAPH_CHARACTERS // 2:
            yield first, start, "".join(held)
            held, first, start, size = [], number + 1, start + size, 0
    if held:
        yield first, start, "".join(held)


def passages(
    lines: Iterable[Line], like: Passage, breaks: str, is_live: bool = False
) -> Iterator[Passage]:
    """The passages of one document's lines. They take their source and meta from the one that they
    are `like`, and `breaks` says what a line break means.

    If `like` has a `before`, the white space between passages is kept: the last one has an `after`,
    and even an empty text gives one. A text that `is_live` comes through a pipe, so no passage
    waits to learn that it is the last.
    """
    held, space, page, is_first = None, "", like.page, True
    is_tokenized = breaks == TOKENIZED
    for line, start, text in _paragraphs(lines, "end" if is_tokenized else breaks, like.source):
        line = like.line if like.is_record else line
        shown = text.rstrip()
        if is_tokenized:
            check_length(len(tokens := given_tokens(text)), like.source, line)
            shown = text[: tokens[-1][1]] if tokens else ""
        elif not shown[-50:].isprintable():
            shown = text[: len(blanked(text).rstrip())]
        if shown or is_tokenized:
            yield from filter(None, [held])
            before = None if like.before is None else space
            held = Passage(
                like.source, line, start, shown, before, None, *like[6:8], page, is_first
            )
            space, is_first = "", False
            if is_live or before is None:
                yield held
                held = None
        space += text[len(shown) :]
        page = page and page + text.count("\f")
    if like.before is not None and not is_live:
        yield (held or like)._replace(after=space)


def whole_text(source: str, meta: Any = None, record_line: int = 0) -> Passage:
    """What the passages of a text are like, if it must be given back whole."""
    return Passage(source, record_line or 1, 0, "", "", None, meta, bool(record_line))


def named_texts(texts: Iterable[object]) -> Iterator[tuple[str, object]]:
    """Each after its key if they are a mapping, and else after its number."""
    if isinstance(texts, Mapping):
        return ((str(name), item) for name, item in texts.items())
    return ((f"<text {number}>", item) for number, item in enumerate(texts, 1))


def text_and_meta(item: object, source: str) -> tuple[str, Any]:
    """Check one of the texts that a caller gave, which may be in a pair with its own data."""
    text, meta = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
    if not isinstance(text, str):
        cause = f"expected a string, or a pair of one and its data, and not {type(text).__name__}"
        raise InputError(cause, source)
    if has_surrogate(text):
        raise InputError("the text has half of a Unicode surrogate pair", source)
    return text, meta


def lines_of(text: str) -> Iterator[Line]:
    """A string's lines, as a file's are read."""
    return enumerate(io.StringIO(text, newline=""), 1)
