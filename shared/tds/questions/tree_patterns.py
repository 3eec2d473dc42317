"""Patterns over phrase trees, in the language that Tregex and TGrep2 share, with each one's own
common forms. NLTK's reader has no parents for words, and none of Tregex's forms."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from tds.core.arrays import Ints
from tds.core.errors import InputError, notice
from tds.formats.columns import Columns
from tds.syntax.sentence import Sentence
from tds.syntax.spelling import folded

from .heads import basic_label
from .nodes import Nodes
from .tree_conditions import (
    ANYTHING,
    Condition,
    both,
    either,
    label,
    naming,
    negated,
    related,
    same,
)
from .tree_relations import EVERYWHERE, OPERATOR, Chained, relation_of

_FUNCTION_TAG = re.compile(
    r"(?<![A-Za-z])(?:SBJ|PRD|TMP|LOC|DIR|MNR|EXT|BNF|CLR|DTV|LGS|NOM|TPC|VOC|HLN|TTL|IMP|PUT|CLF"
    r"|UNF|SEZ|ETC)(?![A-Za-z])|(?<!\[[A-Z])-(?![LR][RSC]B|NONE|[a-z0-9])(?<![a-z0-9]-)(?<!RB-)"
)
_PLAIN = (
    r"""(?:PRP|WP|PRO)\$(?=[\s)\]|=]|\Z)|[^][\s;:.,&|<>()$!@%^="/~?'](?:[^][\s;:.,&|<>()$!@%^=]*)"""
)
_NAME = re.compile(rf"""(i@)?(?:"((?:[^"\\]|\\.)*)"|/((?:[^/\\]|\\.)*)/|({_PLAIN}))""")
_MACRO = re.compile(r"@\s+(\w+)")


def marked(pattern: str, place: int, cause: str) -> InputError:
    """The error for a bad pattern, which points at the place."""
    return InputError(
        f"bad pattern at character {place + 1}: {cause}\n  {pattern}\n  {' ' * place}^"
    )


def compiled(regex: str, pattern: str, place: int, flags: int = 0) -> re.Pattern[str]:
    """A regular expression that starts at some place in a pattern."""
    try:
        return re.compile(regex, flags)
    except re.error as error:
        raise marked(pattern, place + (error.pos or 0), error.msg) from None
    except (OverflowError, RecursionError):
        raise marked(pattern, place, "this regular expression is too large") from None


def _spelt(word: str) -> str:
    return folded(word).replace("’", "'")


def _equal_to(name: str, any_case: bool) -> Callable[[str, bool], bool]:
    """A label is equal with any further function tags, and a word in any of its spellings."""
    word = _spelt(name.lower() if any_case else name)
    full = name.upper() if any_case else name
    tags = {*full.removeprefix(basic_label(full)).split("-")}

    def test(found: str, is_word: bool) -> bool:
        if is_word:
            return (_spelt(found).lower() if any_case else _spelt(found)) == word
        return basic_label(found) == basic_label(full) and tags <= {"", *found.split("-")[1:]}

    return test


def _matching(pattern: re.Pattern[str], sees_tags: bool) -> Callable[[str, bool], bool]:
    def test(found: str, is_word: bool) -> bool:
        forms = (found, _spelt(found)) if is_word else (basic_label(found), *[found] * sees_tags)
        return any(map(pattern.search, forms))

    return test


class _Reader:
    """Recursive descent. Each method reads one part of the grammar, and gives its condition.
    A name matters only if it is among those that are `used`, which a first reading finds."""

    def __init__(self, text: str, used: set[str]) -> None:
        self.text, self.at, self.wants_tags = text, 0, False
        self._macros: dict[str, Condition] = {}
        self._defined, self._used = set[str](), used

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        self.at += len(self.text[self.at :]) - len(self.text[self.at :].lstrip())
        found = re.compile(pattern).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _expect(self, pattern: str | re.Pattern[str], what: str) -> re.Match[str]:
        if not (found := self._take(pattern)):
            raise marked(self.text, self.at, f"expected {what}")
        return found

    def patterns(self) -> Condition:
        """Macros, and then patterns of which any may match, with `;` between them."""
        found = []
        while True:
            if macro := self._take(_MACRO):
                self._macros[macro[1]] = self._node()
            else:
                found.append(self._node())
                while self._take(":"):
                    found[-1] = both(found[-1], related(EVERYWHERE, self._node()))
            if not self._take(";") or self._take(r"\Z"):
                self._expect(r"\Z" if found else "(?!)", "a relation, such as < or $+")
                return either(found)

    def _node(self) -> Condition:
        own = self._operand()
        return both(own, self._alternatives()) if self._is_at_relation() else own

    def _is_at_relation(self, before: str = "") -> bool:
        return bool(self._take(rf"(?={before}[\s!?\[(]*(?:{OPERATOR.pattern}))"))

    def _operand(self) -> Condition:
        self._take("'(?=[A-Z(/\"*_])")  # TGrep2 marks what to print.
        if self._take(r"\("):
            own = self._node()
            self._expect(r"\)", "a relation, or )")
        elif found := self._take(r"([=~])(\w+)"):
            if found[2] not in self._defined:
                raise marked(self.text, found.start(), f"{found[0]} is not defined")
            self._used.add(found[2])
            own = same(found[2], found[1] == "~")
        else:
            is_negated, names = self._take("!"), [self._name()]
            while not self._is_at_relation(r"\|") and self._take(r"\|"):
                names.append(self._name())
            own = either(names)
            own = negated(own) if is_negated else own
        if self.text.startswith("=", self.at) and (found := self._take(r"=(\w+)")):
            self._defined.add(found[1])
            own = both(own, naming(found[1])) if found[1] in self._used else own
        return own

    def _name(self) -> Condition:
        """`@` calls a macro if there is one of that name. Tregex's `@NP` is what `NP` is here."""
        is_basic, found = self._take("@"), self._expect(_NAME, 'a label, a word, "text" or /regex/')
        any_case, quoted, regex, plain = found.groups()
        if is_basic and plain in self._macros:
            return self._macros[plain]
        if plain in ("*", "__"):
            return ANYTHING
        if regex is None:
            name = plain or re.sub(r"\\(.)", r"\1", quoted) or " "
            self.wants_tags |= bool(re.fullmatch("[A-Z]+(-[A-Z]{3})+", name))
            return label(_equal_to(name, bool(any_case)))
        sees_tags = bool(_FUNCTION_TAG.search(regex)) and not is_basic
        self.wants_tags |= sees_tags and bool(re.search("[A-Z]", regex))
        flags = re.IGNORECASE * bool(any_case)
        return label(_matching(compiled(regex, self.text, found.start(3), flags), sees_tags))

    def _alternatives(self) -> Condition:
        found = [self._relations()]
        while self._take(r"\|"):
            found.append(self._relations())
        return either(found)

    def _relations(self) -> Condition:
        found = [self._relation()]
        while self._take("&") or self._is_at_relation():
            found.append(self._relation())
        return reduce(both, found)

    def _relation(self) -> Condition:
        if self._take("!"):
            return negated(self._relation())
        if self._take(r"\?"):
            return either([self._relation(), ANYTHING])
        if opening := self._take(r"[\[(]"):
            inner = self._alternatives()
            self._expect(r"\]" if opening[0] == "[" else r"\)", "a closing bracket")
            return inner
        operator = self._expect(OPERATOR, "a relation, such as < or $+")[0]
        relation = relation_of(operator)
        if operator in ("<+", ">+", ".+", ",+"):
            through = self._operand()
            relation = Chained(relation, lambda table: through.holds(table, table.own, {}))
        return related(relation, self._operand())


class TreePattern:
    """One that has been read, and so checked."""

    def __init__(self, pattern: str) -> None:
        try:
            _Reader(pattern, used := set[str]()).patterns()
            self._condition = (reader := _Reader(pattern, used)).patterns()
        except RecursionError:
            raise marked(pattern, 0, "it is nested too deeply") from None
        self._lacks_tags = reader.wants_tags

    def check(self, parse: Sentence) -> None:
        """Refuse a sentence with no tree, and warn of one that lacks what the pattern asks for."""
        if (tree := parse.tree) is None:
            cause = "a pattern for trees needs a phrase tree; --block reads a TDS"
            raise InputError(cause, *parse.place)
        if self._lacks_tags and tree != tree.bare():
            self._lacks_tags = False
        elif self._lacks_tags and {"S", "NP", "VP"} <= {chain for *_, chain in tree.phrases}:
            notice("the pattern names a function tag, and some trees have none")

    def matches(self, columns: Columns) -> tuple[Ints, Ints]:
        """The start and the end of each node that matches, once, from the top down."""
        table = Nodes(columns)
        nodes = np.flatnonzero(self._condition.holds(table, table.own, {}))
        return table.start[nodes], table.end[nodes]
