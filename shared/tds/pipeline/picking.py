"""Finding the sentence that a row names."""

from collections.abc import Iterable, Mapping
from itertools import islice

from tds.core.errors import InputError
from tds.formats.placing import placed
from tds.questions.rows import Row, document_fields, field_value
from tds.syntax.sentence import Sentence, by_document


def _fields(parse: Sentence) -> Row:
    return document_fields(parse.located.source, parse.located.meta)


def _matches(row: Row, where: Mapping[str, str]) -> bool:
    return all(value in (str(field_value(row, n)), row.get(n)) for n, value in where.items())


def has_fields(where: Mapping[str, str], source: str, meta: object) -> bool:
    """Whether a document is one that `picked` would look in."""
    return _matches(document_fields(source, meta), where)


def picked(
    parses: Iterable[Sentence], number: int | None, where: Mapping[str, str]
) -> Sentence | None:
    """The one with a `number`, from 1, in the document that has the fields `where`. With no number
    it is the first. It is refused if several documents would do."""
    found: list[Sentence] = []
    for own in by_document(placed(parses), lambda each: each.located.is_first):
        numbered = islice(own, (number or 1) - 1, number or 1)
        found += [each for each in numbered if _matches(_fields(each), where)]
        if len(found) > (number is not None):
            break
    if found[1:]:
        first, second = map(_fields, found)
        name = next((name for name in first if first[name] != second.get(name)), None)
        hint = f"--where {name}={first[name]}" if name else "--text and the sentence"
        raise InputError(f"several documents have a sentence {number}; pick one, as by {hint}")
    return found[0] if found else None
