"""Which of a clause's phrases say when, and which say where.

The parser's function tags find about half of them. Classes of words and prepositions find the rest.
"""

import re

from tds.syntax.block_tree import BlockNode
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_of
from .fillers import Filler

_DATE = re.compile(
    r"(?:1[0-9]|20)[0-9]{2}s?|'?[0-9]0s|[0-9]{1,2}(?::[0-9]{2}|[/.-][0-9]{1,2}[/.-][0-9]{2,4})\w*|[0-9]{1,2}[ap]m"
)


def is_date(node: BlockNode) -> bool:
    """Whether a number is a year, a day or an hour."""
    is_number = node.tag in ("CD", "NNS") and len(node.block.content) == 1
    return is_number and bool(_DATE.fullmatch(node.word))


def is_ahead(node: BlockNode) -> bool:
    """Whether a phrase names a time to come, as *tomorrow* and *next week* do."""
    if node.role not in (Role.ADVERBIAL, Role.PREDICATIVE) or node.is_verb:
        return False
    own = {node.word, *(each.word for each in node.dependents if each.head < node.head)}
    is_next = "next" in own and node.lemma in lex.TIME_NOUNS and "the" not in node.functional
    return is_next or not lex.TIMES_AHEAD.isdisjoint(own)


class Circumstances:
    """Those of one sentence."""

    def __init__(self, sentence: Sentence, clauses: Clauses) -> None:
        phrases = sentence.tree.phrases if sentence.tree else ()
        self._labels = {(start, end): chain for start, end, chain in phrases if "-" in chain}
        self._clauses = clauses

    def _function_tags(self, filler: Filler) -> str:
        words = filler.node.words
        is_moved = filler.rule == "relative"
        return "" if is_moved else self._labels.get((words.start, words.stop), "")

    def _is_time(self, filler: Filler) -> bool:
        node, tagged = filler.node.members()[0], "-TMP" in self._function_tags(filler)
        if lower := clause_of(filler.node, self._clauses):
            opening = {*lower.opening, *(each.word for each in lower.adverbs[:1])}
            return lower.antecedent is None and (tagged or not lex.TIME_OPENERS.isdisjoint(opening))
        preposition = filler.preposition.rpartition(" ")[2]
        if tagged or preposition in lex.TIME_PREPOSITIONS:
            return node.lemma not in lex.NEGATORS
        if not preposition and node.lemma in lex.TIME_ADVERBS:
            return True
        return (is_date(node) or node.lemma in lex.TIME_NOUNS) and preposition in lex.WITH_A_TIME

    def _is_place(self, filler: Filler) -> bool:
        node, preposition = filler.node.members()[0], filler.preposition.rpartition(" ")[2]
        if node.is_verb:
            return "where" in filler.node.functional
        if node.lemma in lex.NO_PLACES or node.lemma in lex.TIME_NOUNS:
            return False
        if "-LOC" in self._function_tags(filler) or (
            not preposition and node.word in lex.PLACE_ADVERBS
        ):
            return True
        is_somewhere = node.tag in ("NNP", "NNPS") or node.lemma in lex.PLACE_NOUNS
        return preposition in lex.WITH_A_PLACE and is_somewhere

    def of(
        self, clause: Clause | None, adjuncts: list[Filler]
    ) -> tuple[list[Filler], list[Filler]]:
        """The times and places among some `adjuncts`, and a clause's adverbs and predicative."""
        adverbs = clause.adverbs + clause.asides if clause else ()
        own = [*adjuncts, *(Filler(n) for n in adverbs if n.block.original == Category.ADVERB)]
        if clause and (said := clause.predicative) and (said.marks or said.node.tag == "RB"):
            own.append(said)
        own.sort(key=lambda each: each.node.head)
        times = [each for each in own if self._is_time(each)]
        return times, [each for each in own if each not in times and self._is_place(each)]
