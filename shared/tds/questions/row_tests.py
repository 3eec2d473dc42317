"""Keeping the sentences and matches whose field has some value or size."""

import operator
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal

from tds.core.errors import InputError

from .answers import Answer
from .rows import Row, field_value, no_such_field

COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_TEST = re.compile(r"\s*([^<>=!]+?)\s*(?!(?:=[<>]|<>)\s*\S)([<>!=]=|[<>=])\s*([^<>=]*?|\S*)\s*")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CODE = re.compile(r"0[0-9]+")
_NUMERIC = ("sentence", "start", "end", "confidence")


class RowTest:
    """Such as `confidence<0.8`. Two numbers are compared as such, and anything else as text, which
    puts dates in order too. What is missing, or no number, is neither less nor more than one."""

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

    def __call__(self, row: Row) -> bool:
        if (value := field_value(row, self.name)) is None or value == "":
            return self._sign == "!="
        compare = COMPARISONS[self._sign]
        pair, is_order = (str(value).strip(), self._value), self._sign[0] in "<>"
        if all(map(_NUMBER.fullmatch, pair)) and (is_order or not any(map(_CODE.fullmatch, pair))):
            return bool(compare(*map(Decimal, pair)))
        if is_order and _NUMBER.fullmatch(self._value) and not pair[0][:1].isdigit():
            return False
        return bool(compare(*map(str.lower, pair)))


def passing(
    answers: Iterable[Answer], tests: Sequence[RowTest], columns: Collection[str]
) -> Iterator[Answer]:
    """A test of one of the rows' own `columns` drops rows. Any other is about the sentence or its
    document, and drops the whole answer. A field that no sentence has is an error at the end."""
    of_rows = [test for test in tests if test.name in columns and test.name != "confidence"]
    of_sentences = [test for test in tests if test not in of_rows]
    unknown, first = {test.name for test in of_sentences} - {"file", "folder"}, Row()
    for answer in answers:
        fields = answer.place(columns) | {"confidence": answer.confidence}
        unknown, first = unknown - {*fields}, first or fields
        if all(test(fields) for test in of_sentences):
            found = [row for row in answer.found if all(test(row) for test in of_rows)]
            yield answer._replace(found=found)
    if unknown and first:
        raise no_such_field(min(unknown), first | dict.fromkeys(columns))
