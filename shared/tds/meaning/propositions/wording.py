"""The words of a proposition's parts, and their text."""

from typing import Final

from tds.syntax.block_tree import BlockNode, BlockTree
from tds.syntax.lemmas import is_common
from tds.syntax.marks import CLOSING, pairs_among
from tds.syntax.sentence import Location
from tds.syntax.structure import JunctionKind, Role
from tds.syntax.universal_tags import is_punctuation

from .distribution import is_contrast
from .fillers import Filler, is_set_off, marks_of
from .gaps import Gaps

Words = list[int]
"""Positions in the sentence, in the order in which they are read."""
POSSESSIVE: Final = -1
"""Stands for the *'s* that a noun needs in the place of *whose*."""
IS: Final = -2
"""Stands for the verb that an apposition lacks."""
Choices = dict[BlockNode, BlockNode]
"""The conjunct that is taken of each junction."""

_PAUSES: Final = (",", ":")
_CLINGING: Final = ("POS", ",", "''", "-RRB-")
_SIGNS: Final = frozenset("-+−–±~<>≤≥")
_FLOATING: Final = ("both", "either", "neither")


class Wording:
    """That of one sentence."""

    def __init__(self, gaps: Gaps, location: Location, tree: BlockTree) -> None:
        self._gaps, self._location, self._tags = gaps, location, tree.tags
        self._is_english = tree.is_english
        self._is_mark = [is_punctuation(tag) for tag in tree.structure.tags]
        self._forms = tree.structure.words
        self._signs = [
            n for n, form in enumerate(self._forms) if form in _SIGNS and self._is_sign(n)
        ]

    def _is_sign(self, word: int) -> bool:
        """Whether it clings to a number and to nothing else, as in *-200* and unlike in *2-3*."""
        offsets, location = self._location.offsets, self._location
        if (
            self._tags[word + 1 : word + 2] not in (("CD",), ("$",))
            or offsets[word][1] < offsets[word + 1][0]
        ):
            return False
        before = location.text[: offsets[word][0] - (location.start or 0)][-1:]
        return not before.strip() or before in "([=:$€£"

    def of(self, filler: Filler, choices: Choices, marked: bool, is_short: bool) -> Words:
        """A phrase's words, with its preposition if it is to be `marked`. A noun loses its asides,
        and a relative word or a gap has its antecedent."""
        is_moved = filler.marks != marks_of(filler.node) or _is_stranded(filler)
        own = self._own(
            filler, choices, marked and not is_moved, is_short and filler.node.role != Role.SUBJECT
        )
        inner = [word for each in filler.rest for word in self._own(Filler(each), choices, True)]
        own += [word for word in inner if word not in own]
        if self._gaps.found or self._gaps.antecedents:
            own = self._filled(own, filler)
        return [*filler.marks, *own] if marked and is_moved else own

    def _own(
        self, filler: Filler, choices: Choices, marked: bool = False, is_short: bool = False
    ) -> Words:
        node = filler.node
        words: Words = []
        stack, is_whole = [node], node.is_verb and filler.without is None
        while stack:
            top = stack.pop()
            block = top.block
            words += block.content + block.functional
            chosen = choices.get(top)
            if chosen is None and not is_whole and is_loose_apposition(top):
                chosen = top.conjuncts[0]
            if chosen is None:
                words += block.conjunctions + block.punctuation
                stack += top.conjuncts
            else:
                stack.append(chosen)
            for each in top.dependents:
                is_left_out = _is_extra(each, top, filler) or (
                    is_short and each.role == Role.RELATIVE
                )
                if (
                    each is not filler.without
                    and each not in filler.left_out
                    and (is_whole or not is_left_out)
                ):
                    stack.append(each)
        left_out = set() if marked else {*filler.marks, *marks_of(node)}
        if node in choices:
            left_out |= set() if marked else {*marks_of(choices[node])}
            left_out |= {
                w for w in words if node.tree.words[w] in _FLOATING and w < choices[node].head
            }
            if is_contrast(node):  # The row of `not big but clean` says which is negated.
                left_out |= {w for w in words if w < node.head and node.tree.lemma(w) == "not"}
        own = self._tidy(sorted([word for word in words if word not in left_out]))
        return (
            sorted({*own, *(sign for sign in self._signs if sign + 1 in own)})
            if self._signs
            else own
        )

    def _tidy(self, words: Words) -> Words:
        """Drop the marks at its ends, those that part nothing now, and half of a pair."""
        tags, is_mark = self._tags, self._is_mark
        if not any(is_mark[word] for word in words):
            return words
        own = set(words)
        words = [w for w in words if tags[w] not in _PAUSES or (w - 1 in own and w + 1 in own)]
        partners = dict(pairs_among(words, tags))
        partners |= {closing: opening for opening, closing in partners.items()}
        plain = [word for word in words if not is_mark[word]]
        if not plain:
            return words
        kept: Words = []
        for word in words:
            is_inside = plain[0] <= word <= plain[-1]
            if word in partners:
                is_inside = is_inside or plain[0] < partners[word] < plain[-1]
            if is_inside and (word in partners or tags[word] not in CLOSING):
                kept.append(word)
        return kept

    def _filled(self, words: Words, filler: Filler) -> Words:
        """What a phrase lacks, as seen from inside the relative clause or the question."""
        own, found = set(words), list[int]()
        gaps = {
            gap.after: gap.filler
            for gap in self._gaps.found
            if gap.clause.node.head in own and gap.left.head not in own and gap.filler is not filler
        }
        for word in words:
            if word - 1 in gaps and word - 1 not in own:
                found += self._own(gaps[word - 1], {})
            antecedent = self._gaps.antecedents.get(word)
            if antecedent is None or antecedent.node.head in own or _has_clause(own, antecedent):
                found.append(word)
            else:
                found += self._own(antecedent, {}) + [POSSESSIVE] * (self._tags[word] == "WP$")
            if word in gaps:
                found += self._own(gaps[word], {})
        return found

    def text(
        self, words: Words, is_deep: bool = False, is_clause: bool = False
    ) -> tuple[str, list[list[int]]]:
        """It is made of stretches of the document, which are given too. If it `is_deep`, a
        word loses a capital that it has only for opening the sentence, unless it opens a clause."""
        location, tags, text = self._location, self._tags, ""
        first, before = location.start or 0, -9
        stretches: list[list[int]] = []
        for word in words:
            if word == POSSESSIVE:
                text += "'" if text.endswith("s") and tags[before] in ("NNS", "NNPS") else "'s"
            elif word == IS:
                text += "is"
            else:
                start, end = location.offsets[word]
                own = location.text[start - first : end - first]
                own = own if own.isprintable() else self._forms[word]  # A line's end broke it.
                is_moved = is_deep and (text or not is_clause) and word != before + 1
                if is_moved and self._only_opens(word, own):
                    own = own.lower()
                if word == before + 1:
                    text += own if stretches[-1][1] >= start else f" {own}"
                    stretches[-1][1] = end
                else:
                    text += own if tags[word] in _CLINGING or not text else f" {own}"
                    stretches.append([start, end])
            before = word if word >= 0 else -9
        return text, stretches

    def _only_opens(self, word: int, text: str) -> bool:
        if not text.istitle() or text == "I" or self._tags[word] in ("NNP", "NNPS", "PROPN"):
            return False
        if self._tags[word + 1 : word + 2] == ("NNP",) and self._tags[word].startswith("NN"):
            return False
        if (
            not (all(self._is_mark[:word]) or self._tags[word - 1] in ("``", ":"))
            or not self._is_english
        ):
            return False
        return self._tags[word] not in ("JJ", "NN", "NNS") or is_common(text)


def _is_stranded(filler: Filler) -> bool:
    return bool(filler.marks) and filler.marks[0] > filler.node.head


def _has_clause(words: set[int], antecedent: Filler) -> bool:
    return antecedent.without is not None and antecedent.without.head in words


def is_loose_apposition(node: BlockNode) -> bool:
    """One whose second name is set off, as in *Rex, our dog*."""
    return node.block.kind == JunctionKind.APPOSITION and is_set_off(node.conjuncts[1])


def _is_extra(node: BlockNode, governor: BlockNode, filler: Filler) -> bool:
    """What only adds to a noun, and does not say which one is meant."""
    if node.head < governor.head or (governor.is_verb and filler.without is None):
        return False
    seen_from = filler.without
    if seen_from is not None and seen_from.governor is governor and node.head > seen_from.head:
        return True
    return node.role == Role.ASIDE or (node.role == Role.RELATIVE and is_set_off(node))
