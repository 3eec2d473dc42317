"""Patterns over the blocks of a TDS."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ..conversion.indexes import BlockRow, block_rows
from ..trees.parse import Parse
from ..trees.spelling import canonical
from ..trees.structure import Category, JunctionKind, Role, Structure
from .tree_patterns import marked

_FIELDS: dict[str, Callable[[Structure, BlockRow], Iterable[str | None]]] = {
    "role": lambda _, row: [row.role],
    "kind": lambda _, row: [row.block.kind],
    "original": lambda _, row: [row.block.original],
    "derived": lambda _, row: [row.block.derived],
    "word": lambda structure, row: [canonical(structure.words[row.head])],
    "lemma": lambda structure, row: [structure.lemma(row.head)],
    "tag": lambda structure, row: [structure.tags[row.head]],
    "functional": lambda structure, row: [
        canonical(structure.words[word]).replace("’", "'")
        for word in row.block.functional + row.block.conjunctions
    ],
}
_CLOSED = {"role": Role, "kind": JunctionKind, "original": Category, "derived": Category}
_STEP = re.compile(r"(governor|dependent|conjunct|junction)\d*")
_CONDITION = re.compile(r"(!?)([^=!~]*)(?:(!?[=~])(.*))?")


def _step(name: str, row: BlockRow, rows: list[BlockRow]) -> list[int]:
    """What depends on a junction depends on each of its conjuncts too."""
    if name == "conjunct":
        return row.conjuncts
    if name == "junction":
        return [] if row.junction is None else [row.junction]
    if name == "dependent":
        return row.dependents
    found = [] if row.governor is None else [row.governor]
    for each in found:
        found += rows[each].conjuncts
    return found


@dataclass
class _Conditions:
    """Those on one block: `tests` of its fields, and by step those on another, which must be there
    unless the step starts with `!`."""

    tests: list[tuple[str, re.Pattern[str], bool]] = field(default_factory=list)
    others: dict[str, "_Conditions"] = field(default_factory=dict)

    def hold(self, structure: Structure, row: BlockRow, rows: list[BlockRow]) -> bool:
        for name, pattern, is_wanted in self.tests:
            values = filter(None, _FIELDS[name](structure, row))
            if any(map(pattern.search, values)) != is_wanted:
                return False
        for step, conditions in self.others.items():
            found = _step(step.strip("!0123456789"), row, rows)
            if any(conditions.hold(structure, rows[n], rows) for n in found) == (step[0] == "!"):
                return False
        return True


def _add(conditions: _Conditions, text: str, pattern: str, place: int) -> None:
    found = _CONDITION.fullmatch(text)
    if not found:
        raise marked(pattern, place, "expected FIELD=VALUE")
    sign, path, operator, value = found.groups()
    steps, at = path.split("."), place + len(sign)
    for step in steps[:-1] if operator else steps:
        if not _STEP.fullmatch(step):
            raise marked(
                pattern, at, "expected FIELD=VALUE, or governor, dependent, conjunct or junction"
            )
        conditions, sign = conditions.others.setdefault(sign + step, _Conditions()), ""
        at += len(step) + 1
    if not operator:
        return
    if (name := steps[-1]) not in _FIELDS:
        raise marked(pattern, at, f"the fields are {', '.join(_FIELDS)}")
    at += len(name) + len(operator)
    if not value:
        raise marked(pattern, at, "expected a value")
    if operator[-1] == "=":
        if name in _CLOSED and not {*value.lower().split("|")} <= {*_CLOSED[name]}:
            raise marked(pattern, at, f"a {name} is one of {', '.join(_CLOSED[name])}")
        value = rf"(?i)\A(?:{'|'.join(map(re.escape, value.split('|')))})\Z"
    try:
        conditions.tests.append((name, re.compile(value), (operator[0] == "!") == bool(sign)))
    except re.error as error:
        raise marked(pattern, at + (error.pos or 0), error.msg) from None


class BlockPattern:
    """Conditions with spaces between them, in groups with `or` between those."""

    def __init__(self, pattern: str) -> None:
        self._groups = [_Conditions()]
        for word in re.finditer(r"\S+", pattern):
            if word[0] == "or":
                self._groups.append(_Conditions())
            else:
                _add(self._groups[-1], word[0], pattern, word.start())
        if _Conditions() in self._groups:
            raise marked(pattern, len(pattern), "expected a condition")

    def matches(self, parse: Parse) -> Iterator[tuple[range, int]]:
        """The words of each block that matches, with all below it, and its head word."""
        structure, rows = parse.structure, block_rows(parse.structure)
        for row in rows:
            if any(group.hold(structure, row, rows) for group in self._groups):
                yield row.words, row.head
