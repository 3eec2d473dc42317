"""Patterns over the blocks of a TDS."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from tds.meaning.document import Context
from tds.meaning.propositions.frames import DeepFrame
from tds.meaning.propositions.stance import ASSERTED, REPORTED, STATUSES
from tds.meaning.sentence import Meaning
from tds.syntax.block_tree import BlockNode
from tds.syntax.spelling import canonical
from tds.syntax.structure import Category, JunctionKind, Role
from tds.syntax.universal_tags import is_punctuation

from .row_tests import COMPARISONS
from .tree_patterns import compiled, marked


class _Sentence:
    """Its deep frames are made only if a pattern asks for them."""

    def __init__(self, meaning: Meaning, context: Context | None) -> None:
        self._meaning, self._context = meaning, context
        self.parse, self.tree = meaning.sentence, meaning.sentence.block_tree

    @property
    def frames(self) -> dict[BlockNode, DeepFrame]:
        return self._meaning.frames.by_verb

    def status(self, node: BlockNode) -> list[str | None]:
        own = [self.frames[node].stance.status] if node in self.frames else []
        is_quoted = self._context and self._context.quotation(node.head)
        return [REPORTED] if is_quoted and own == [ASSERTED] else own


Values = Callable[[BlockNode, _Sentence], Iterable[object]]


def _deep(value: Callable[[DeepFrame], object]) -> Values:
    return lambda node, own: (
        [value(own.frames[node])] if node.is_verb and node in own.frames else []
    )


def _typed(word: str) -> str:
    return word.replace("’", "'")


def _lemmas(node: BlockNode, own: _Sentence) -> list[str]:
    return [_typed(own.parse.structure.lemma(node.head))]


_FIELDS: dict[str, Values] = {
    "role": lambda node, _: [node.role],
    "kind": lambda node, _: [node.block.kind],
    "original": lambda node, _: [node.block.original],
    "derived": lambda node, _: [node.block.derived],
    "word": lambda node, own: [_typed(canonical(own.parse.structure.words[node.head]))],
    "lemma": _lemmas,
    "tag": lambda node, own: [own.parse.structure.tags[node.head], own.tree.tags[node.head]],
    "functional": lambda node, own: [
        _typed(canonical(own.parse.structure.words[word]))
        for word in node.block.functional + node.block.conjunctions
    ],
    "voice": _deep(lambda frame: frame.voice),
    "negated": _deep(lambda frame: {True: "true", False: "false", None: ""}[frame.stance.negated]),
    "modal": _deep(lambda frame: frame.stance.modal),
    "status": lambda node, own: own.status(node),
}
_DEEP_LEMMA = _deep(lambda frame: frame.lemma)
_NUMBERS: dict[str, Callable[[BlockNode, _Sentence], float | None]] = {
    "confidence": lambda _, own: own.parse.confidence,
    "words": lambda node, own: sum(
        not is_punctuation(own.parse.structure.tags[w]) for w in node.words
    ),
}
_CLOSED: dict[str, Iterable[str]] = {
    "role": Role, "kind": JunctionKind, "original": Category, "derived": Category,
    "voice": ("active", "passive"), "negated": ("true", "false"), "status": STATUSES,
}  # fmt: skip
_ACTANTS = ("agent", "patient", "recipient")
_STEPS = ("governor", "dependent", "conjunct", "junction", *_ACTANTS)
_STEP = re.compile(rf"({'|'.join(_STEPS)})\d*")
_CONDITION = re.compile(r"(!?)([^=!~<>]*)(?:(==(?=.)|!?[=~]|[<>]=?)(.*))?")
_WORD = re.compile(r'(?:(?<=[=~|])"[^"]+"(?![^\s|])|\S)+')
_QUOTED = re.compile(r'(?<![^|])"([^"]+)"(?![^|])')
Test = Callable[[BlockNode, _Sentence], bool]


def _step(name: str, node: BlockNode, own: _Sentence) -> list[BlockNode]:
    """What depends on a junction depends on each of its conjuncts too, and what a junction is to a
    verb they are."""
    if name == "conjunct":
        return node.conjuncts
    if name == "junction":
        return [node.junction] if node.junction else []
    if name == "dependent":
        return node.dependents
    if name == "governor":
        found = [node.governor] if node.governor else []
    else:
        frame = own.frames.get(node) if node.is_verb else None
        found = [filler.node for its, filler in (frame.actants() if frame else ()) if its == name]
    for each in found:
        found += each.conjuncts
    return found


@dataclass
class _Conditions:
    """Those on one block: `tests` of its fields, and by step those on another, which must be there
    unless the step starts with `!`."""

    tests: list[Test] = field(default_factory=list)
    others: dict[str, "_Conditions"] = field(default_factory=dict)

    def hold(self, node: BlockNode, own: _Sentence) -> bool:
        for test in self.tests:
            if not test(node, own):
                return False
        for step, conditions in self.others.items():
            found = _step(step.strip("!0123456789"), node, own)
            if any(conditions.hold(each, own) for each in found) == (step[0] == "!"):
                return False
        return True


def _text_test(name: str, value: str | re.Pattern[str]) -> Test:
    values = _FIELDS[name]
    if isinstance(value, re.Pattern):
        return lambda *at: any(value.search(str(e)) for e in values(*at) if e)
    wanted = set(value.lower().split("|"))
    if name == "lemma" and any(" " in each for each in wanted):
        values = lambda *at: [*_lemmas(*at), *_DEEP_LEMMA(*at)]  # noqa: E731
    return lambda *at: any(str(e).lower() in wanted for e in values(*at) if e)


def _number_test(name: str, sign: str, limit: float, is_wanted: bool) -> Test:
    value, compare = _NUMBERS[name], COMPARISONS[sign]
    return lambda *at: ((found := value(*at)) is not None and compare(found, limit)) == is_wanted


def _add(conditions: _Conditions, text: str, pattern: str, place: int) -> None:
    found = _CONDITION.fullmatch(text)
    if not found:
        raise marked(pattern, place, "expected FIELD=VALUE")
    negation, path, sign, value = found.groups()
    steps, at = path.split("."), place + len(negation)
    is_short = bool(sign) and steps[-1] in _ACTANTS  # agent=Acme is about its head.
    for step in steps[:-1] if sign and not is_short else steps:
        if not _STEP.fullmatch(step):
            raise marked(pattern, at, f"expected FIELD=VALUE, or one of {', '.join(_STEPS)}")
        conditions, negation = conditions.others.setdefault(negation + step, _Conditions()), ""
        at += len(step) + 1
    if not sign:
        return
    name, at = ("lemma", at - 1) if is_short else (steps[-1], at)
    if name not in _FIELDS | _NUMBERS:
        raise marked(pattern, at, f"the fields are {', '.join(_FIELDS | _NUMBERS)}")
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
    own = [_text_test(each, sought) for each in (name, *["word"] * is_short)]
    conditions.tests.append(lambda *at: any(test(*at) for test in own) == is_wanted)


class BlockPattern:
    """Conditions with spaces between them, in groups with `or` between those."""

    def __init__(self, pattern: str) -> None:
        self._groups = [_Conditions()]
        for word in _WORD.finditer(pattern):
            if word[0] == "or":
                self._groups.append(_Conditions())
            else:
                _add(self._groups[-1], word[0], pattern, word.start())
        if _Conditions() in self._groups:
            raise marked(pattern, len(pattern), "expected a condition")

    def matches(self, meaning: Meaning, context: Context | None) -> Iterator[tuple[range, int]]:
        """The words of each block that matches, with all below it, and its head word. A junction
        gives way to its conjuncts if its first matches too, so that nothing is counted twice."""
        own = _Sentence(meaning, context)
        found = [n for n in own.tree.nodes if any(group.hold(n, own) for group in self._groups)]
        heads = {node.head for node in found if not node.conjuncts}
        return ((n.words, n.head) for n in found if not (n.conjuncts and n.head in heads))
