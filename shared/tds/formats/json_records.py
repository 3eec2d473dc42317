"""Records in JSON: one object a line, an array of them, or objects that span lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from tds.core.errors import InputError
from tds.core.limits import MAX_LIST_CHARACTERS
from tds.core.lines import Line, has_surrogate

from .files import undecodable

Fields = tuple[int, dict[str, Any] | str]
"""A record's first line, and its fields or else what is wrong with it."""
_BETWEEN = re.compile(r"[\s,\ufeff]*")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    return fields if len(fields) == len(pairs) else {"": set()}  # `_checked` refuses a set.


# The standard library reads `NaN`, as pandas writes it, and never rounds a long integer.
_DECODER = json.JSONDecoder(object_pairs_hook=_unique, strict=False)


def _checked(value: Any, written: str, encoding: str | None) -> dict[str, Any] | str:
    if has_surrogate(written):
        return undecodable(encoding)
    try:
        orjson.dumps([[[[[[value]]]]]])  # As deep as a message holds it.
    except TypeError as error:
        cause = "two fields have the same name" if "set" in str(error) else error
        return f"not a JSON object that can be kept as it is: {cause}"
    return value if isinstance(value, dict) else "expected a JSON object"


def _by_line(pieces: Iterable[Line], source: str, encoding: str | None) -> Iterator[Fields]:
    line, first = "", 0
    for number, piece in chain(pieces, [(0, "\n")]):
        line, first = line + piece, number or first
        if len(line) > MAX_LIST_CHARACTERS:
            raise _too_long(source, first)
        if line.endswith(("\n", "\r")):
            if written := line.strip("\ufeff \t\r\n"):
                try:
                    yield first, _checked(_DECODER.decode(written), written, encoding)
                except (ValueError, RecursionError) as error:
                    yield first, f"not a JSON object on one line: {error}"
            line = ""


def _too_long(source: str, line: int) -> InputError:
    return InputError(
        f"a record is past the limit of {MAX_LIST_CHARACTERS:,} characters", source, line
    )


def _streamed(pieces: Iterator[Line], source: str, encoding: str | None) -> Iterator[Fields]:
    """No record can be found after a broken one, so that ends the file."""
    held, at, line, is_open, is_over = "", 0, 1, False, False
    while True:
        start = _BETWEEN.match(held, at).end()  # type: ignore[union-attr]
        line, at = line + held.count("\n", at, start), start
        if held[at : at + 1] == ("]" if is_open else "["):
            is_open, at = not is_open, at + 1
            continue
        if at == len(held) and is_over:
            break
        try:
            value, end = _DECODER.raw_decode(held, at)
        except (ValueError, RecursionError) as error:
            is_cut = "Unterminated" in str(error) or getattr(error, "pos", 0) > len(held) - 10
            if is_cut and len(held) - at > MAX_LIST_CHARACTERS:
                raise _too_long(source, line) from None
            if is_over or len(held) - at > MAX_LIST_CHARACTERS:
                cause = f"this record is not JSON: {getattr(error, 'msg', error)}"
                raise InputError(cause, source, line) from None
            more, size, is_over = [held[at:]], 0, True
            for _, piece in pieces:
                more.append(piece)
                if (size := size + len(piece)) > max(1 << 14, len(more[0])):
                    is_over = False
                    break
            held, at = "".join(more), 0
            continue
        yield line, _checked(value, held[at:end], encoding)
        line, at = line + held.count("\n", at, end), end
    if is_open:
        raise InputError("the array is cut short", source, line)


def json_records(pieces: Iterator[Line], source: str, encoding: str | None) -> Iterator[Fields]:
    """From a file's lines, of which a long one comes in pieces."""
    start: list[Line] = []
    for piece in pieces:
        start.append(piece)
        if opening := piece[1].strip("\ufeff \t\r\n"):
            goes_on = opening[-1] in "{[," and piece[1].endswith("\n")
            reader = _streamed if opening[0] == "[" or (opening[0] == "{" and goes_on) else _by_line
            return reader(chain(start, pieces), source, encoding)
    return iter(())
