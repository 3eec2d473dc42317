"""What can be asked of each sentence of a corpus, and how the answers become rows.

A question travels in a plan as JSON data: its `kind`, and the arguments of that kind's function.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import orjson

from ..core.errors import InputError
from ..trees.parse import Parse
from ..trees.universal_tags import is_punctuation

Row = dict[str, Any]
Question = Callable[[Parse], list[Row]]
_is_mark = lru_cache(1000)(is_punctuation)
_KINDS = {
    "search": "search:matches",
    "stats": "measures:counts_of",
    "extract": "extraction:proposition_rows",
    "trees": "trees:tree_rows",
    "split": "conjuncts:plain_sentences",
}
"""Each one's function from a parse to its rows, which is imported when it is asked for."""


class Answer(NamedTuple):
    """What was `found` in one sentence, which has so many `words` that are no punctuation. The
    other fields tell its place. `document` and `number` count from 1, in the corpus and in the
    document, and are filled in by whoever asked."""

    found: list[Row]
    words: int
    source: str | None
    meta: Any
    page: int | None
    sent_id: str | None
    is_last: bool
    confidence: float | None
    document: int = 0
    number: int = 0

    def fields(self, taken: Iterable[str] = ()) -> Row:
        """Its document's."""
        return document_fields(self.source, self.meta, taken)

    def place(self, columns: Iterable[str]) -> Row:
        """Its document's fields and its own, as they stand before some `columns` in a table."""
        own: Row = {"page": self.page} if self.page else {}
        own |= {"sent_id": self.sent_id} if self.sent_id else {}
        own["sentence"] = self.number
        return self.fields({*own, *columns}) | own


def document_fields(source: str | None, meta: Any, taken: Iterable[str] = ()) -> Row:
    """Its source and its record's fields. One whose name is taken gets `meta.` before it."""
    own = meta if isinstance(meta, Mapping) else {} if meta is None else {"meta": meta}
    named = {f"meta.{k}" if k == "source" or k in taken else k: v for k, v in own.items()}
    return {"source": source, **named}


def question_of(record: Mapping[str, Any]) -> Question:
    """Its function, with its arguments."""
    arguments = dict(record)
    return partial(resolve_name(f"{__package__}.{_KINDS[arguments.pop('kind')]}"), **arguments)


def answer_of(question: Question, parse: Parse) -> Answer:
    """For a parse that has its location."""
    location, structure = parse.located, parse.structure
    found = question(parse) if structure.root else []
    words = len(structure.tags) - sum(map(_is_mark, structure.tags))
    name = structure.annotation and structure.annotation.sent_id
    own = location.source, location.meta, location.page, name, location.after is not None
    return Answer(found, words, *own, parse.confidence)


def answers_to(record: Mapping[str, Any], parses: Iterable[Parse]) -> list[tuple[Any, ...]]:
    """As JSON data."""
    question = question_of(record)
    return [tuple(answer_of(question, parse)) for parse in parses]


def rows_of(answers: Iterable[Answer]) -> Iterator[Row]:
    """A row for each thing that was found, after its document's fields and its sentence's."""
    for answer in answers:
        if answer.found:
            start = answer.place(answer.found[0])
            yield from (start | each for each in answer.found)


def field_value(row: Row, name: str) -> object:
    """A row's field as something to group by. A record's own `source` comes before its file, which
    is also `file`, in the `folder`."""
    if name in ("file", "folder") and name not in row:
        return row["source"] if name == "file" else os.path.dirname(row["source"] or "") or "."
    value = row.get("meta.source" if name == "source" and "meta.source" in row else name)
    return orjson.dumps(value).decode() if isinstance(value, list | dict | bool) else value


def grouping_by(name: str) -> Callable[[Row], object]:
    """What gives each row's group. A CSV's `"7"` and a workbook's `7` are one."""
    first: dict[str, object] = {}

    def group_of(row: Row) -> object:
        value = field_value(row, name)
        return None if value is None else first.setdefault(str(value), value)

    return group_of


def no_such_field(name: str, row: Row) -> InputError:
    """The error for one that no row has."""
    names = ", ".join(["folder", *row])
    return InputError(f"nothing has the field {name!r}; the first has {names}")
