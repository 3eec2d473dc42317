"""Where the sentences of a CoNLL-U file stand in their documents."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import orjson

from tds.core.errors import InputError
from tds.syntax.dependencies import ConlluSentence, Row
from tds.syntax.sentence import Location

_WIDEST = 1 << 20


def _by_ranges(sentence: ConlluSentence, rows: list[Row]) -> Location:
    """As we write it. What lay between the words is spaces. A word whose form is not as long as its
    place, as a broken one's is not, is cut or padded in the text."""
    ranges = (row.misc.get("TokenRange", "").split(":") for row in rows)
    offsets = [(int(start), int(end)) for start, end in ranges]
    text, first = "", offsets[0][0] if offsets else 0
    for row, (start, end) in zip(rows, offsets, strict=True):
        if row.token:
            if not 0 <= start - first - len(text) < _WIDEST or not 0 < end - start < _WIDEST:
                raise ValueError("its words' TokenRange are out of order")
            text = text.ljust(start - first) + row.token[: end - start].ljust(end - start)
    return Location(sentence.comments["source"], text, first if offsets else None, offsets)


def _found_in(text: str, rows: list[Row]) -> list[tuple[int, int]] | None:
    """The words of a multiword token that does not spell them all have its place."""
    offsets, end = list[tuple[int, int]](), 0
    for row in rows:
        if row.token:
            start = text.find(row.token, end)
            if start < 0 or text[end:start].strip():
                return None
            end = start + len(row.token)
        offsets.append((start, end))
    return offsets if end == len(text) else None


def _by_text(sentence: ConlluSentence, start: int) -> Location:
    """Its `# text` if that has its tokens, and else those with their spaces."""
    rows, text = sentence.rows, sentence.comments.get("text", "")
    if (offsets := _found_in(text, rows)) is None:
        text = "".join(row.token + " " * row.space for row in rows).strip()
        offsets = _found_in(text, rows) or [(0, len(text))] * len(rows)
    placed = [(start + first, start + last) for first, last in offsets]
    return Location(sentence.source, text, start, placed, "\n" * bool(start))


def _fields(comments: dict[str, str]) -> dict[str, Any] | None:
    """A document's id, and what comments such as `# meta::genre` say."""
    name = comments.get("newdoc id") or comments.get("newdoc_id")
    fields = {"doc_id": name} if name else {}
    return fields | {k[6:]: v for k, v in comments.items() if k.startswith("meta::")} or None


def located(sentences: Iterable[ConlluSentence]) -> Iterator[tuple[ConlluSentence, Location]]:
    """Each with its place. The sentences of a document that has no offsets get a line each."""
    held: tuple[ConlluSentence, Location] | None = None
    start, fields = 0, None
    for sentence in sentences:
        comments, rows = sentence.comments, sentence.rows * ("no_parse" not in sentence.comments)
        is_new = any(key.split()[:1] in (["newdoc"], ["newdoc_id"]) for key in comments)
        start, fields = (0, _fields(comments)) if is_new else (start, fields)
        is_ours = "source" in comments and all("TokenRange" in row.misc for row in rows)
        try:
            own = sentence._replace(rows=rows)
            location = _by_ranges(sentence, rows) if is_ours else _by_text(own, start)
            meta = orjson.loads(comments["meta"]) if is_ours and "meta" in comments else fields
        except ValueError as error:
            raise InputError(f"its places do not fit: {error}", *sentence[2:]) from None
        start += len(location.text) + 1
        if is_new and is_ours and (location.start or 0) < _WIDEST:
            location = replace(location, before=" " * (location.start or 0))
        if held:
            yield held[0], replace(held[1], after="") if is_new else held[1]
        held = sentence, replace(location, meta=meta)
    if held:
        yield held[0], replace(held[1], after="") if not held[1].text and is_new else held[1]
