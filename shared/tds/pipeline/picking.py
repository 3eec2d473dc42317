"""Finding the sentence that a row names."""

from collections.abc import Iterable, Mapping
from itertools import groupby, islice
from operator import itemgetter

from ..conversion.placing import placed
from ..core.errors import InputError
from ..corpus.questions import Row, document_fields, field_value
from ..trees.parse import Parse


def _fields(parse: Parse) -> Row:
    return document_fields(parse.located.source, parse.located.meta)


def _matches(row: Row, where: Mapping[str, str]) -> bool:
    return all(value in (str(field_value(row, n)), row.get(n)) for n, value in where.items())


def picked(parses: Iterable[Parse], number: int | None, where: Mapping[str, str]) -> Parse | None:
    """The one with a `number`, from 1, in the document that has the fields `where`. With no number
    it is the first. It is refused if several documents would do."""
    found: list[Parse] = []
    for _, own in groupby(placed(parses), itemgetter(0)):
        for _, parse in islice(own, (number or 1) - 1, number or 1):
            found += [parse] * _matches(_fields(parse), where)
        if len(found) > (number is not None):
            break
    if found[1:]:
        first, second = map(_fields, found)
        name = next((name for name in first if first[name] != second.get(name)), None)
        hint = f"--where {name}={first[name]}" if name else "--text and the sentence"
        raise InputError(f"several documents have a sentence {number}; pick one, as by {hint}")
    return found[0] if found else None
