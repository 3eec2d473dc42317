"""Keeping the rows whose field has some value or size."""

import operator
import re
from contextlib import suppress

from ..core.errors import InputError
from .questions import document_fields, field_value, no_such_field
from .sentence import CorpusSentence, Row

COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "!=": operator.ne,
}  # fmt: skip


class RowTest:
    """Such as `confidence<0.8`. Two numbers are compared as such, and anything else as text, which
    puts dates in order too. A missing value is neither less nor more."""

    def __init__(self, text: str) -> None:
        if not (found := re.fullmatch(r"\s*([^<>=!]+?)\s*([<>!]=|[<>=])\s*(.*?)\s*", text)):
            raise InputError(f"expected a test such as confidence<0.8, and not {text!r}")
        self._name, self._sign, self._value = found.groups()

    def __call__(self, row: Row, sentence: CorpusSentence) -> bool:
        location = sentence.location
        row = document_fields(location.source, location.meta, row) | row | {"page": location.page}
        if (
            (value := field_value(row, self._name)) is None
            and self._name not in row
            and not location.meta
        ):
            raise no_such_field(self._name, row)
        if value is None or value == "":
            return self._sign == "!="
        with suppress(ValueError):
            return bool(COMPARISONS[self._sign](float(str(value)), float(self._value)))
        return bool(COMPARISONS[self._sign](str(value).lower(), self._value.lower()))
