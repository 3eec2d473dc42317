"""Finding the sentence that a row names."""

from collections.abc import Iterable, Mapping
from itertools import groupby, islice
from operator import itemgetter

from ..conversion.placing import placed
from ..core.errors import InputError
from ..corpus.questions import document_fields, field_value
from ..trees.parse import Parse


def _matches(source: str | None, meta: object, where: Mapping[str, str]) -> bool:
    row = document_fields(source, meta)
    return all(
        value in (str(field_value(row, name)), row.get(name)) for name, value in where.items()
    )


def picked(parses: Iterable[Parse], number: int | None, where: Mapping[str, str]) -> Parse | None:
    """The one with a `number`, from 1, in the document that has the fields `where`. With no number
    it is the first. It is refused if several documents would do."""
    found: list[Parse] = []
    for _, own in groupby(placed(parses), itemgetter(0)):
        for _, parse in islice(own, (number or 1) - 1, number or 1):
            assert parse.location
            found += [parse] * _matches(parse.location.source, parse.location.meta, where)
        if len(found) > (number is not None):
            break
    if found[1:]:
        first, second = (
            document_fields(p.location.source, p.location.meta) for p in found if p.location
        )
        name = next((name for name in first if first[name] != second.get(name)), None)
        hint = f"--where {name}={first[name]}" if name else "--text and the sentence"
        raise InputError(f"several documents have a sentence {number}; pick one, as by {hint}")
    return found[0] if found else None
