"""Keeping the sentences and matches whose field has some value or size."""

import operator
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

from tds.core.errors import InputError

from .rows import Row, field_value, no_such_field

if TYPE_CHECKING:
    from .answers import Answer

COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_TEST = re.compile(
    r"\s*([^<>=!]+?)\s*(?!(?:=[<>]|<>)\s*\S)([<>!=]=|[<>=])\s*"
    r'([^<>=]*?|\S*|"[^"]*"|[^<>=]*<\S+@\S+>)\s*'
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CODE = re.compile(r"0[0-9]+")
_NUMERIC = ("sentence", "start", "end", "confidence", "entity")


class RowTest:
    """Such as `confidence<0.8`. Two numbers are compared as such, and anything else as text, which
    puts dates in order too. What is missing, or no number, is neither less nor more than one.
    `duty=` asks for what is missing."""

    def __init__(self, text: str) -> None:
        if not (found := _TEST.fullmatch(text)):
            raise InputError(f"expected one test, such as confidence<=0.8, and not {text!r}")
        self.name, self._sign, value = found.groups()
        self._value = re.sub(r'^"(.*)"$', r"\1", value)
        if "|" in value and value == self._value:
            raise InputError(f"a test has one value; if it is {value!r}, put it in double quotes")
        if self._sign[0] in "<>" and "," in value and _NUMBER.fullmatch(value.replace(",", "")):
            raise InputError(f"write a number with no commas, and not {value!r}")
        if self.name in _NUMERIC and not _NUMBER.fullmatch(self._value):
            raise InputError(f"{self.name} is a number, and {self._value!r} is none")
        if self.name == "negated" and self._value.lower() not in ("true", "false"):
            raise InputError("negated is true or false")
        self._passes = lru_cache(10_000, typed=True)(self._is_met)

    def __call__(self, row: Row) -> bool:
        return self._passes(field_value(row, self.name))

    def _is_met(self, value: object) -> bool:
        if value is None or value == "":
            return self._sign == "!=" if self._value else self._sign in ("=", "==")
        compare = COMPARISONS[self._sign]
        pair, is_order = (str(value).strip(), self._value), self._sign[0] in "<>"
        if _DATE.fullmatch(self._value) and _DATE.match(pair[0]):  # A day has all its hours.
            pair = pair[0][: len(self._value)], self._value
        if all(map(_NUMBER.fullmatch, pair)) and (is_order or not any(map(_CODE.fullmatch, pair))):
            return bool(compare(*map(Decimal, pair)))
        if is_order and _NUMBER.fullmatch(self._value) and not pair[0][:1].isdigit():
            return False
        return bool(compare(*map(str.lower, pair)))


def passing(
    answers: "Iterable[Answer]", tests: Sequence[RowTest], columns: Collection[str]
) -> "Iterator[Answer]":
    """A test of one of the rows' own `columns` drops rows. Any other is about the sentence or its
    document, and drops the whole answer. A field that no sentence has is an error at the end."""
    of_rows = [test for test in tests if test.name in columns]
    of_sentences = [test for test in tests if test not in of_rows]
    unknown, first = {test.name for test in of_sentences} - {"file", "folder"}, Row()
    for answer in answers:
        if of_sentences:
            fields = answer.place({*columns, "confidence"}) | {"confidence": answer.confidence}
            unknown, first = unknown - {*fields}, first or fields
            if not all(test(fields) for test in of_sentences):
                continue
        found = answer.found
        for test in of_rows:
            found = list(filter(test, found))
        yield answer if len(found) == len(answer.found) else answer._replace(found=found)
    if unknown and first:
        raise no_such_field(min(unknown), first | dict.fromkeys(columns))
