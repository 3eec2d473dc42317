"""The mentions in one sentence, with all that linking them needs to know."""

from statistics import fmean
from typing import Final, NamedTuple
from zlib import crc32

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import PREPOSITIONS
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Category, JunctionKind, Role
from tds.text.characters import on_one_line

from .. import lexicon as lex
from ..propositions.circumstances import is_date
from ..propositions.fillers import marks_of
from ..propositions.frames import DeepFrames
from .names import AMOUNT, ORGANIZATION, OTHER, PERSON, PLACE, PROPER, TIME, Name, names_in
from .traits import (
    DETERMINERS,
    GENDERS,
    KINDS,
    PREPOSITION_NUMBERS,
    PRONOUNS,
    ROLES,
    SURE,
    Genders,
)

NAME: Final = "name"
NOUN: Final = "noun"
PRONOUN: Final = "pronoun"
_LONGEST_AMOUNT: Final = 8
"""One of more words has a clause or a phrase after it, which is no part of its name."""
_UNKNOWN: Final[Genders] = (3, 3, 3, 3)
_MALE: Final[Genders] = (SURE, 0, 0, 0)
_FEMALE: Final[Genders] = (0, SURE, 0, 0)
_THING: Final[Genders] = (0, 0, SURE, 0)
_PLURAL: Final[Genders] = (0, 0, 0, SURE)
_BY_TYPE: Final[dict[str, Genders]] = {
    PERSON: (4, 4, 0, 1), ORGANIZATION: (0, 0, 6, 3), PLACE: _THING, TIME: (0, 0, 0, 0),
    AMOUNT: (0, 0, 0, 0),
}  # fmt: skip
_BY_GROUP: Final = {"he": _MALE, "she": _FEMALE, "it": _THING, "they": _PLURAL}
_EDGES: Final = frozenset([",", ".", ":", "``", "''", "-LRB-", "POS", "CC", "HYPH", *PREPOSITIONS])


class Mention(NamedTuple):
    """From word `start` to before `end`. It is the phrase of the `block` with that number, or -1.

    `key` is a name, a noun's lemma, or the pronoun that stands for its group, as *she* does for
    *her*. A later phrase may call it by its `noun`. `detail` is a name's title, or the words that
    tell a noun from others of its kind. `twin` is the block that an apposition joins it to.
    `traits` are the numbers that `traits.COLUMNS` names.
    """

    start: int
    end: int
    head: int
    block: int
    form: str
    type: str
    key: str
    noun: str
    detail: str
    twin: int
    traits: tuple[int, ...]


class _Finder:
    def __init__(self, sentence: Sentence, frames: DeepFrames) -> None:
        self.tree, self.location = frames.tree, sentence.located
        self.genders: dict[int, list[float]] = {}
        odds = sentence.probabilities
        for word, _, label, value in (odds.genders or ()) if odds else ():
            self.genders.setdefault(word, [0.0, 0.0, 0.0, 0.0])[GENDERS.index(label)] = value
        self.names: dict[int, Name] = {}
        for name in names_in(self.tree, odds):
            for word in range(name.start, name.end):
                self.names[word] = name
        clauses = frames.clauses.values()
        self.empty = {each.subject.node for each in clauses if each.is_expletive and each.subject}

    def text(self, start: int, end: int) -> str:
        return on_one_line(self.location.text_of(range(start, end)))

    def _genders(self, start: int, end: int, usual: Genders) -> Genders:
        rows = [self.genders[word] for word in range(start, end) if word in self.genders]
        if not rows:
            return usual
        he, she, it, they = [round(SURE * fmean([row[n] for row in rows])) for n in range(4)]
        return he, she, it, they

    def _extent(self, node: BlockNode) -> tuple[int, int]:
        """A phrase without its preposition, its *'s* and the marks around it."""
        tags, marks = self.tree.tags, marks_of(node)
        start = marks[-1] + 1 if marks and marks[-1] < node.head else node.words.start
        end = node.words.stop
        while start < node.head and tags[start] in _EDGES:
            start += 1
        while end > node.head + 1 and tags[end - 1] in _EDGES:
            end -= 1
        return start, end

    def _traits(self, node: BlockNode, kind: str, head: int, genders: Genders) -> tuple[int, ...]:
        top, verb, depth = node.with_junctions()[-1], None, 0
        above = top.governor
        while above is not None and depth < 4:
            if above.is_verb:
                verb, depth = verb or above, depth + 1
            above = above.governor
        governor, marks = top.governor, marks_of(node) or marks_of(top)
        is_owner = node.tag == "PRP$" or "'s" in node.functional or "'" in node.functional
        role = "owner" if is_owner else "inside" if head != node.head else str(top.role or "none")
        preposition = PREPOSITION_NUMBERS.get(self.tree.words[marks[-1]], 1) if marks else 0
        joined = 0 if node is top else 1 + (top.block.kind == JunctionKind.APPOSITION)
        lemma = verb.lemma if verb else ""
        if is_owner and governor is not None and governor.role == Role.SUBJECT:
            role = "subject's owner"
        scope = (governor or top).words
        return (
            KINDS[kind],
            ROLES.get(role, 0),
            2 * depth + (governor is not verb),
            preposition,
            3 * joined + (1 if lemma in lex.REPORTING else 2 * (lemma == "be")),
            *genders,
            head,
            node.words.start,
            node.words.stop,
            scope.start,
            scope.stop,
            verb.head if verb else -1,
            crc32(lemma.encode()),
        )

    def _twin(self, node: BlockNode) -> int:
        junction = node.junction
        if junction is None or junction.block.kind != JunctionKind.APPOSITION:
            return -1
        first, second = junction.conjuncts[0], junction.conjuncts[1]
        is_alike = (first.tag[-1] == "S") == (second.tag[-1] == "S") and len(junction.conjuncts) < 3
        return -1 if not is_alike else second.number if node is first else first.number

    def name(self, node: BlockNode, name: Name, head: int) -> Mention:
        words, tags, (start, end, kind) = self.tree.words, self.tree.tags, name
        before = words[start - 1].rstrip(".") if start and tags[start - 1][:2] == "NN" else ""
        title = self.text(start - 1, start) if before in lex.TITLES and kind == PERSON else ""
        if title and (before in lex.MALE_TITLES or before in lex.FEMALE_TITLES):
            genders = _MALE if before in lex.MALE_TITLES else _FEMALE
        else:
            usual = _PLURAL if tags[end - 1] == "NNPS" else _BY_TYPE.get(kind, _UNKNOWN)
            genders = usual if kind == TIME else self._genders(start, end, usual)
        noun = before if kind == PERSON else words[head] if end - start > 1 else ""
        block, twin = (node.number, self._twin(node)) if head == node.head else (-1, -1)
        traits = self._traits(node, kind, head, genders)
        key = self.text(start, end)
        return Mention(start, end, head, block, NAME, kind, key, noun, title, twin, traits)

    def pronoun(self, node: BlockNode) -> Mention:
        head, (group, case) = node.head, PRONOUNS[node.word]
        kind = f"{group} {'owner' if node.tag == 'PRP$' else case}"
        traits = self._traits(node, kind, head, _BY_GROUP.get(group, (0, 0, 0, 0)))
        own = OTHER if group in ("it", "they") else PERSON
        return Mention(head, head + 1, head, node.number, PRONOUN, own, group, "", "", -1, traits)

    def noun(self, node: BlockNode) -> Mention:
        lemma, head, (start, end) = node.lemma, node.head, self._extent(node)
        before = [each for each in node.dependents if each.head < head]
        is_counted = any(each.tag == "CD" for each in before) or len(node.block.content) > 1
        if lemma in lex.TIME_NOUNS or is_date(node):
            kind = TIME
        elif node.tag in ("CD", "$") or (lemma in lex.UNITS and is_counted):
            kind = AMOUNT
        elif lemma in lex.PERSON_NOUNS or lemma in lex.ORGANIZATION_NOUNS:
            kind = PERSON if lemma in lex.PERSON_NOUNS else ORGANIZATION
        else:
            kind = PLACE if lemma in lex.LAND_NOUNS or lemma in lex.PLACE_NOUNS else OTHER
        if node.tag == "NNS" and kind not in (TIME, AMOUNT):
            genders = _PLURAL
        elif lemma in lex.MALE_NOUNS or lemma in lex.FEMALE_NOUNS:
            genders = _MALE if lemma in lex.MALE_NOUNS else _FEMALE
        else:
            genders = _BY_TYPE.get(kind, _THING)
            genders = genders if kind in (TIME, AMOUNT) else self._genders(head, head + 1, genders)
            kind = PERSON if kind == OTHER and genders[0] + genders[1] >= SURE - 1 else kind
        is_owned = any(each.tag == "PRP$" or "'s" in each.functional for each in before)
        opening = "owned" if is_owned else DETERMINERS.get(self.tree.words[start], "bare")
        details = [e.lemma for e in node.dependents if e.tag[:2] in ("JJ", "NN", "CD", "VB")]
        traits = self._traits(node, f"{opening} noun", head, genders)
        last = end if end - start <= _LONGEST_AMOUNT else max(node.block.content) + 1
        key = self.text(start, last) if kind == AMOUNT or node.tag == "CD" else lemma
        detail, twin = " ".join(details), self._twin(node)
        return Mention(start, end, head, node.number, NOUN, kind, key, lemma, detail, twin, traits)

    def junction(self, node: BlockNode) -> Mention:
        """Several things that *they* may stand for."""
        (start, end), members = self._extent(node), node.members()
        names = [self.names.get(each.head) for each in members]
        keys = [self.text(n.start, n.end) if n else e.lemma for n, e in zip(names, members)]  # noqa: B905
        types = {name.type if name else OTHER for name in names}
        kind, key = types.pop() if len(types) == 1 else OTHER, " and ".join(keys)
        traits = self._traits(node, "junction", node.head, _PLURAL)
        return Mention(start, end, node.head, node.number, NOUN, kind, key, "", "", -1, traits)

    def is_phrase(self, node: BlockNode) -> bool:
        """A noun with its own words, and no mere modifier as *oil* is in *oil pump*."""
        is_noun = node.tag in ("NN", "NNS", "CD", "$") or node.tag in PROPER
        if not is_noun or node.word in lex.NO_MENTIONS or node.word == "one":
            return False
        governor = node.governor
        if governor is None or node.role != Role.MODIFIER:
            return True
        return bool(node.block.functional) or (node.head > governor.head and node.tag != "CD")


def _is_group(node: BlockNode) -> bool:
    words = node.tree.words
    is_joined = any(words[word] in ("and", "&") for word in node.block.conjunctions)
    return is_joined and node.block.original == Category.NOUN and len(node.conjuncts) <= 4


def mentions_in(sentence: Sentence, frames: DeepFrames) -> list[Mention]:
    """Its names, pronouns and noun phrases, in the order of their heads."""
    finder, found, done = _Finder(sentence, frames), list[Mention](), set[Name]()
    for node in frames.tree.nodes:
        name = finder.names.get(node.head)
        if node.conjuncts:
            is_in_name = name is not None and name.end > node.conjuncts[-1].head
            if _is_group(node) and not is_in_name and finder.is_phrase(node):
                found.append(finder.junction(node))
            continue
        for word in node.block.content[::-1] if finder.names else ():
            if (own := finder.names.get(word)) and own not in done:
                done.add(own)
                found.append(finder.name(node, own, word))
        if name is not None:
            continue
        if node.word in PRONOUNS and node.tag in ("PRP", "PRP$"):
            found += [] if node in finder.empty else [finder.pronoun(node)]
        elif finder.is_phrase(node):
            found.append(finder.noun(node))
    return sorted(found, key=lambda each: (each.head, each.end))
