"""Tables of rules, as the TOML files beside this one have them.

A table has sections, and each has rules in order. The first rule whose conditions all hold decides.
A condition is the name of a test in `links.py`, or `PLACE in LIST` for one of `places.py` and a
list of `english.toml`. It may have `not` before it, and `or` joins several.
"""

import tomllib
from collections.abc import Callable
from importlib.resources import files
from operator import attrgetter
from typing import Any, NamedTuple

from .. import lexicon as lex
from .links import Link

Test = Callable[[Link], object]


class Rule(NamedTuple):
    """It `says` what it does in one sentence. In its `example` it decides the clause or noun
    that it `gives`. `then` and `negation` are what follows, as its table explains."""

    name: str
    says: str
    example: str
    gives: str
    when: list[Test]
    then: str
    negation: str = ""


def _test(condition: str) -> Test:
    if " or " in condition:
        first, rest = map(_test, condition.split(" or ", 1))
        return lambda link: first(link) or rest(link)
    if condition.startswith("not "):
        inner = _test(condition.removeprefix("not "))
        return lambda link: not inner(link)
    name, _, listed = condition.partition(" in ")
    if not hasattr(Link, name):
        raise KeyError(name)
    if not listed:
        return attrgetter(name)
    words, place = lex.words(listed), attrgetter(name)
    return lambda link: not words.isdisjoint(place(link))


class Table:
    """The rules of one file, by section."""

    def __init__(self, name: str) -> None:
        text = files(__package__).joinpath(f"{name}.toml").read_text("utf-8")
        self.sections = {
            section: [self._rule(f"{section}.{key}", row) for key, row in rows.items()]
            for section, rows in tomllib.loads(text).items()
        }

    @staticmethod
    def _rule(name: str, row: dict[str, Any]) -> Rule:
        row["when"] = list(map(_test, row["when"]))
        return Rule(name, **row)

    def first(self, section: str, link: Link) -> Rule | None:
        """The rule that decides, if any does. The link keeps its name."""
        for rule in self.sections[section]:
            for test in rule.when:
                if not test(link):
                    break
            else:
                link.rules.append(rule.name)
                return rule
        return None
