"""Keeping the rows whose field has some value or size."""

import operator
import re
from decimal import Decimal

from ..core.errors import InputError
from ..trees.parse import Parse
from .questions import Row, document_fields, field_value

COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_TEST = re.compile(r"\s*([^<>=!]+?)\s*([<>!=]=|[<>=])\s*([^<>=]*?|\S*)\s*")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_CODE = re.compile(r"0[0-9]+")


class RowTest:
    """Such as `confidence<0.8`. Two numbers are compared as such, and anything else as text, which
    puts dates in order too. What is missing, or no number, is neither less nor more than one."""

    def __init__(self, text: str) -> None:
        if not (found := _TEST.fullmatch(text)):
            raise InputError(f"expected one test, such as confidence<0.8, and not {text!r}")
        self.name, self._sign, self._value = found[1], found[2].replace("==", "="), found[3]

    def __call__(self, row: Row, parse: Parse) -> bool:
        location, compare = parse.located, COMPARISONS[self._sign]
        row = document_fields(location.source, location.meta, row) | row | {"page": location.page}
        if (value := field_value(row, self.name)) is None or value == "":
            return self._sign == "!="
        pair, is_order = (str(value).strip(), self._value), self._sign[0] in "<>"
        if all(map(_NUMBER.fullmatch, pair)) and (is_order or not any(map(_CODE.fullmatch, pair))):
            return bool(compare(*map(Decimal, pair)))
        if is_order and _NUMBER.fullmatch(self._value) and not pair[0][:1].isdigit():
            return False
        return bool(compare(*map(str.lower, pair)))
