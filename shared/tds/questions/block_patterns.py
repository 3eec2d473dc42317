"""Patterns over the blocks of a TDS."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from tds.core.arrays import Ints, Mask
from tds.formats.flat import ACTANTS
from tds.meaning.propositions.stance import STATUSES
from tds.syntax.spelling import canonical
from tds.syntax.structure import Category, JunctionKind, Role

from .blocks import OF_A_FRAME, Blocks
from .row_tests import COMPARISONS
from .tree_patterns import compiled, marked

_FIELDS = "role kind original derived word lemma tag functional voice negated modal status".split()
_NUMBERS = ["confidence", "words"]
_CLOSED: dict[str, Iterable[str]] = {
    "role": Role, "kind": JunctionKind, "original": Category, "derived": Category,
    "voice": ("active", "passive"), "negated": ("true", "false"), "status": STATUSES,
}  # fmt: skip
_STEPS = ("governor", "dependent", "conjunct", "junction", *ACTANTS)
_STEP = re.compile(rf"({'|'.join(_STEPS)})\d*")
_CONDITION = re.compile(r"(!?)([^=!~<>]*)(?:(==(?=.)|!?[=~]|[<>]=?)(.*))?")
_WORD = re.compile(r'(?:(?<=[=~|])"[^"]+"(?![^\s|])|\S)+')
_QUOTED = re.compile(r'(?<![^|])"([^"]+)"(?![^|])')
Test = Callable[[Blocks], Mask]


def _typed(word: str) -> str:
    return word.replace("’", "'")


@dataclass
class _Conditions:
    """Those on one block: `tests` of its fields, and by step those on another, which must be there
    unless the step starts with `!`."""

    tests: list[Test] = field(default_factory=list)
    others: dict[str, "_Conditions"] = field(default_factory=dict)

    def hold(self, blocks: Blocks) -> Mask:
        found = np.ones(len(blocks.head), bool)
        for test in self.tests:
            found &= test(blocks)
        for step, conditions in self.others.items():
            found &= blocks.reaching(step.strip("!0123456789"), conditions.hold(blocks)) != (
                step[0] == "!"
            )
        return found


def _text_test(names: list[str], value: str | re.Pattern[str], is_wanted: bool) -> Test:
    """Whether any of some fields has a value."""
    wanted = set(value.lower().split("|")) if isinstance(value, str) else set()

    def passes(name: str) -> Callable[[str], object]:
        def test(text: str) -> object:
            text = _typed(canonical(text) if name in ("word", "functional") else text)
            return text.lower() in wanted if isinstance(value, str) else value.search(text)

        return lru_cache(200_000)(test)

    tests = {name: passes(name) for name in names}
    return lambda blocks: np.any([blocks.having(*each) for each in tests.items()], 0) == is_wanted


def _number_test(name: str, sign: str, limit: float, is_wanted: bool) -> Test:
    def test(blocks: Blocks) -> Mask:
        values = blocks.numbers(name)
        found: Mask = (COMPARISONS[sign](values, limit) & ~np.isnan(values)) == is_wanted
        return found

    return test


def _add(conditions: _Conditions, text: str, pattern: str, place: int, asks: set[str]) -> None:
    """The steps and fields that it `asks` for are noted."""
    found = _CONDITION.fullmatch(text)
    if not found:
        raise marked(pattern, place, "expected FIELD=VALUE")
    negation, path, sign, value = found.groups()
    steps, at = path.split("."), place + len(negation)
    is_short = bool(sign) and steps[-1] in ACTANTS  # agent=Acme is about its head.
    for step in steps[:-1] if sign and not is_short else steps:
        if not _STEP.fullmatch(step):
            raise marked(pattern, at, f"expected FIELD=VALUE, or one of {', '.join(_STEPS)}")
        conditions, negation = conditions.others.setdefault(negation + step, _Conditions()), ""
        at += len(step) + 1
        asks.add(step.rstrip("0123456789"))
    if not sign:
        return
    name, at = ("lemma", at - 1) if is_short else (steps[-1], at)
    if name not in _FIELDS + _NUMBERS:
        raise marked(pattern, at, f"the fields are {', '.join(_FIELDS + _NUMBERS)}")
    at += len(name) * (not is_short) + len(sign)
    if not value:
        raise marked(pattern, at, "expected a value")
    if name in _NUMBERS:
        if sign not in COMPARISONS or not re.fullmatch(r"\d*\.?\d+", value):
            raise marked(pattern, at, f"expected a number, as in {name}<5")
        conditions.tests.append(_number_test(name, sign, float(value), not negation))
        return
    if sign[0] in "<>":
        raise marked(pattern, at - len(sign), f"only {' and '.join(_NUMBERS)} are numbers")
    value = _QUOTED.sub(r"\1", _typed(value))
    if sign[-1] == "=" and name in _CLOSED and not {*value.lower().split("|")} <= {*_CLOSED[name]}:
        raise marked(pattern, at, f"a {name} is one of {', '.join(_CLOSED[name])}")
    is_wanted = (sign[0] == "!") == bool(negation)
    sought = compiled(value, pattern, at) if sign[-1] == "~" else value
    is_phrasal = name == "lemma" and sign[-1] == "=" and " " in value
    asks.update(names := [name, *["word"] * is_short, *["deep lemma"] * is_phrasal])
    conditions.tests.append(_text_test(names, sought, is_wanted))


class BlockPattern:
    """Conditions with spaces between them, in groups with `or` between those."""

    def __init__(self, pattern: str) -> None:
        self._groups, self.asks = [_Conditions()], set[str]()
        for word in _WORD.finditer(pattern):
            if word[0] == "or":
                self._groups.append(_Conditions())
            else:
                _add(self._groups[-1], word[0], pattern, word.start(), self.asks)
        if _Conditions() in self._groups:
            raise marked(pattern, len(pattern), "expected a condition")
        self.is_deep = not self.asks.isdisjoint(OF_A_FRAME + ACTANTS)

    def matches(self, blocks: Blocks) -> tuple[Ints, Ints, Ints]:
        """The start, the end and the head of each block that matches, with all below it. A junction
        gives way to its conjuncts if its first matches too, so that nothing is counted twice."""
        found = np.any([group.hold(blocks) for group in self._groups], 0)
        found &= ~(
            blocks.is_junction & np.isin(blocks.head, blocks.head[found & ~blocks.is_junction])
        )
        return blocks.start[found], blocks.end[found], blocks.head[found]
