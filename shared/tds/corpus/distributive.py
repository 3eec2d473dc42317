"""Which coordinations say the same of each conjunct, by English word lists."""

import re

from ..conversion.indexes import BlockRow
from ..conversion.words import FINITE, labels
from ..trees.structure import Category, JunctionKind, Role

PLAIN = labels("and but yet both then also")
"""Conjunctions that only add."""
ALTERNATIVE = labels("or either / and/or")
INTRANSITIVE = labels("""
    agree appear arise arrive awake bow breathe call come cry die disappear eat fall fly frown go
    grin grow hesitate hurry jump kneel laugh leave lie listen live look move nod pause pray relax
    rest retire return rise run shrug sigh sit sleep smile speak stand stay stop succeed swear
    talk think travel try turn wait wake walk weep win work yawn
""")
"""Verbs that stand alone more often than they share the next verb's object."""
_ADDING = re.compile(r"as well as|not (only|just)|but also")
_JOINTLY = labels("together respectively alike apart jointly mutually combined")
_VAGUE = labels("etc etc. half forth everything stuff whatnot")
_AROUND = labels("between among amongst betwixt")
_CONDITIONS = labels("if unless whenever")
_JOINT_SUBJECT = labels("""
    agree argue clash coincide collaborate collide compete converge cooperate date differ disagree
    divorce fight interact intersect kiss marry meet merge overlap part reconcile separate unite
""")
_JOINT_WHATEVER_FOLLOWS = labels("share exchange form comprise constitute total")
_JOINT_OBJECT = labels("""
    balance blend combine compare compose comprise confuse connect consist contrast distinguish
    divide integrate join link merge mix reconcile separate split swap unite
    amalgam blend combination comparison difference fusion interaction intersection merger
    mixture ratio relation relationship sum
""")
_JOINT_PREDICATE = labels("""
    alike ally brother colleague compatible couple cousin different enemy engaged equal equivalent
    friend identical incompatible married neighbor neighbour pair partner related rival same
    sibling similar sister team twin
""")
_IDIOMS = frozenset(
    tuple(pair.split())
    for pair in """
    back forth, up down, ups downs, in out, on off, here there, now then, now again, to fro,
    far wide, black white, come go, pros cons, give take, trial error, each every, first foremost,
    by large, law order, bread butter, rock roll, bits pieces, odds ends, safe sound, sick tired,
    sooner later, more less, ladies gentlemen, bed breakfast, wait see, once for, above beyond,
    rank file
    """.split(",")
)


class Guard:
    """For one sentence. Its `words` and `lemmas` are in small letters, and its `tags` Penn's."""

    def __init__(
        self, rows: list[BlockRow], words: list[str], lemmas: list[str], tags: list[str]
    ) -> None:
        self._rows, self._words, self._lemmas, self._tags = rows, words, lemmas, tags

    def allows(self, row: BlockRow, splits_or: bool) -> bool:
        """Whether a junction can be split with no change of meaning."""
        if row.block.kind != JunctionKind.COORDINATION:
            return False
        joining = " ".join(
            self._words[w]
            for w in row.block.conjunctions
            if self._tags[w] == "CC" or self._words[w][0].isalpha() or self._words[w] == "/"
        )
        allowed = PLAIN | ALTERNATIVE if splits_or else PLAIN
        if not allowed.issuperset(_ADDING.sub("", joining).split()):
            return False
        if not (joining or self._is_bare_list(row)):
            return False
        if self._is_contrast(row, joining) or self._is_gapped(row):
            return False
        return not (self._is_fixed(row) or self._is_joint(row) or self._is_condition(row))

    def _is_bare_list(self, row: BlockRow) -> bool:
        """With no conjunction, it may be an address, a tag question, or speech with its speaker."""
        conjuncts = [self._rows[each] for each in row.conjuncts]
        if all(each.block.original == Category.VERB for each in conjuncts):
            tags = {self._tags[each.head] for each in conjuncts if not self._has_subject(each)}
            is_alike = not tags or len({self._tags[each.head] for each in conjuncts}) == 1
            return is_alike and {"``", "''"}.isdisjoint(self._tags) and "?" not in self._words
        return len(conjuncts) > 2 and row.role in (Role.SUBJECT, Role.OBJECT, Role.ADVERBIAL)

    def _is_contrast(self, row: BlockRow, joining: str) -> bool:
        """As in *not one but two*. Clauses with their own subjects each keep their negation."""
        first = self._rows[row.conjuncts[0]]
        if "but" not in joining.split() or "not" in joining.split() or self._has_subject(first):
            return False
        start = min(first.words.start, row.block.conjunctions[0])
        return "not" in self._words[max(0, start - 1) : first.words.start + 2]

    def _has_subject(self, row: BlockRow) -> bool:
        return any(self._rows[each].role == Role.SUBJECT for each in row.dependents)

    def _is_gapped(self, row: BlockRow) -> bool:
        """As in *A was built and B installed*, where a later clause lacks its finite verb."""

        def is_finite(each: BlockRow) -> bool:
            own = (w for block in each.block.walk() for w in block.content + block.functional)
            return not FINITE.isdisjoint(self._tags[word] for word in own)

        first, *later = (self._rows[each] for each in row.conjuncts)
        is_verb = first.block.original == Category.VERB and is_finite(first)
        lacking = (e for e in later if self._has_subject(e) or e.block.original == Category.NOUN)
        return is_verb and row.role != Role.OBJECT and not all(map(is_finite, lacking))

    def _is_fixed(self, row: BlockRow) -> bool:
        """An idiom, a number, cited authors, or a name such as *the Food and Drug Act*."""
        conjuncts = [self._rows[each] for each in row.conjuncts]
        heads = [self._words[each.head] for each in conjuncts]
        tags = {self._tags[each.head] for each in conjuncts}
        is_bare = all(not each.dependents for each in conjuncts)
        if is_bare and (tuple(heads) in _IDIOMS or len(set(heads)) == 1):
            return True
        if heads[0] in ("try", "go", "come") and not conjuncts[0].dependents:
            return True
        if (
            _VAGUE & {*heads[1:]}
            or " ".join(self._words[w] for w in conjuncts[-1].words[:2]) == "so on"
        ):
            return True
        before = self._tags[: row.words.start + 1]
        if tags <= {"NNP"} and before.count("-LRB-") > before.count("-RRB-"):
            return True
        is_name = tags <= {"NNP", "NNPS"} and row.governor is not None
        governor = self._rows[row.governor or 0]
        if is_name and row.head < governor.head and self._tags[governor.head] in ("NNP", "NNPS"):
            return True
        has_article = any(self._words[word] == "the" for word in row.block.functional)
        return (tags <= {"NNP"} and has_article) or (
            tags == {"CD"} and heads[0] in ("hundred", "thousand")
        )

    def _is_joint(self, row: BlockRow) -> bool:
        """Its conjuncts act, or are acted on, as one."""
        own = [*row.block.functional, *self._rows[row.conjuncts[0]].block.functional]
        if self._is_between(row) or self._is_counted(row):
            return True
        if row.governor is None:
            return "respectively" in self._words
        governor = self._rows[row.governor]
        if row.role == Role.MODIFIER and row.head < governor.head:
            return "respectively" in self._words
        if row.block.original == Category.VERB:
            return False
        clause = " ".join(self._words[word] for word in governor.words)
        if _JOINTLY.intersection(clause.split()) or re.search("each other|one another", clause):
            return True
        lemma, sisters = self._lemmas[governor.head], [self._rows[n] for n in governor.dependents]
        if row.role == Role.PREDICATIVE and self._tags[row.head] in ("NN", "NNP"):
            return self._words[governor.head] in ("are", "were")
        if row.role != Role.SUBJECT:
            return lemma in _JOINT_OBJECT and (
                row.role == Role.OBJECT or any(self._words[word] in ("of", "into") for word in own)
            )
        if lemma in _JOINT_WHATEVER_FOLLOWS or (
            lemma in _JOINT_OBJECT and self._tags[governor.head] == "VBN"
        ):
            return True
        if lemma in _JOINT_SUBJECT:
            has_with = "with" in clause.split()
            return not has_with and all(
                each.role not in (Role.OBJECT, Role.COMPLEMENT) for each in sisters
            )
        predicates = [each for each in sisters if each.role == Role.PREDICATIVE]
        return any(
            self._lemmas[each.head] in _JOINT_PREDICATE
            or any(self._tags[self._rows[n].head] == "CD" for n in each.dependents)
            for each in predicates
        )

    def _is_between(self, row: BlockRow) -> bool:
        """It, or a noun or a junction that it is the start or a part of."""
        own = [*row.block.functional, *self._rows[row.conjuncts[0]].block.functional]
        while row.junction is not None or (
            row.role == Role.MODIFIER and row.head < self._rows[row.governor or 0].head
        ):
            row = self._rows[row.junction if row.junction is not None else row.governor or 0]
            own += row.block.functional
        return not _AROUND.isdisjoint(self._words[word] for word in own)

    def _is_counted(self, row: BlockRow) -> bool:
        """A number is of all the conjuncts."""
        numbers = [self._rows[each] for each in row.dependents]
        if row.role == Role.MODIFIER and row.governor is not None:
            numbers.append(self._rows[row.governor])
        return row.block.original == Category.NOUN and any(
            self._tags[each.head] == "CD" and self._words[each.head] != "one" for each in numbers
        )

    def _is_condition(self, row: BlockRow) -> bool:
        """What follows from A and B need not follow from A."""
        while row.role != Role.ADVERBIAL or _CONDITIONS.isdisjoint(
            self._words[w] for w in row.block.functional
        ):
            if (above := row.governor if row.junction is None else row.junction) is None:
                return False
            row = self._rows[above]
        return True
