"""The rules for a phrase, in the order in which they are tried."""

from collections.abc import Callable
from typing import Final

from .adverbials import mark_adverbials, may_be_adverbial
from .appositions import apposition, titled_name, word_list
from .clauses import dissolve_small_clause, verbless_subject
from .junctions import (
    connectives,
    coordination,
    is_conjunction,
    is_connective,
    opening_conjunction,
    run_on_clauses,
)
from .partial_blocks import PartialBlock
from .phrases import is_adjective, join_adverbs, join_names, only_child, plain_phrase, whole_name
from .questions import WH_PHRASES, question_words, stranded_modal

# What a phrase is like. A rule is tried only on a phrase that has its trait.
ALL_NAMEABLE: Final = 1
A_CLAUSE: Final = 2
PROPER_NOUNS: Final = 4
AN_ADJECTIVE: Final = 8
A_CONJUNCTION: Final = 16
PHRASES_ALONE: Final = 32
WORDS_ALONE: Final = 64
A_CONNECTIVE: Final = 128
A_WH_PHRASE: Final = 256
A_MODAL: Final = 512
A_CLAUSE_OR_TIME: Final = 1024
IS_CLAUSE: Final = 2048
_CLAUSE_LABELS: Final = frozenset("S SINV SQ SBARQ FRAG UCP ROOT".split())


class Rule:
    """Either regroups a phrase's children for the rules after it, or converts the phrase if it
    fits. After a rule that works `afresh`, the traits are those of the new children."""

    def __init__(
        self,
        name: str,
        trait: int,
        regroups: Callable[[str, list[PartialBlock]], list[PartialBlock]] | None = None,
        converts: Callable[[str, list[PartialBlock]], PartialBlock | None] | None = None,
        afresh: bool = False,
    ) -> None:
        self.name: Final = name
        self.trait: Final = trait
        self.regroups: Final = regroups
        self.converts: Final = converts
        self.afresh: Final = afresh


RULES: Final = [
    Rule("name",                    ALL_NAMEABLE,     converts=whole_name),
    Rule("question word",           A_WH_PHRASE,      regroups=question_words),
    Rule("stranded modal",          A_MODAL,          regroups=stranded_modal),
    Rule("small clause",            A_CLAUSE,         regroups=dissolve_small_clause, afresh=True),
    Rule("verbless clause",         IS_CLAUSE,        regroups=verbless_subject),
    Rule("connective",              A_CONNECTIVE,     regroups=connectives, afresh=True),
    Rule("adverbial",               A_CLAUSE_OR_TIME, regroups=mark_adverbials),
    Rule("run of proper nouns",     PROPER_NOUNS,     regroups=join_names),
    Rule("adverb before adjective", AN_ADJECTIVE,     regroups=join_adverbs),
    Rule("coordination",            A_CONJUNCTION,    converts=coordination),
    Rule("opening conjunction",     A_CONJUNCTION,    converts=opening_conjunction),
    Rule("run-on clauses",          IS_CLAUSE,        converts=run_on_clauses),
    Rule("apposition",              PHRASES_ALONE,    converts=apposition),
    Rule("list of words",           WORDS_ALONE,      converts=word_list),
    Rule("titled name",             WORDS_ALONE,      converts=titled_name),
]  # fmt: skip
"""For a phrase of several children. One that no rule converts is a plain phrase."""


def _traits(label: str, children: list[PartialBlock]) -> int:
    traits = IS_CLAUSE if label in _CLAUSE_LABELS else 0
    has_verb = traits == IS_CLAUSE or label == "VP"
    nameable = proper_nouns = phrases = 0
    for child in children:
        if child.nameable:
            nameable += 1
        if child.head is not None and child.children:
            phrases += 1
        elif child.nameable and child.head is not None:
            proper_nouns += 1
        if is_adjective(child):
            traits |= AN_ADJECTIVE
        if is_conjunction(child):
            traits |= A_CONJUNCTION
        elif len(children) > 2 and is_connective(child):
            traits |= A_CONNECTIVE
        if has_verb:
            traits |= _clause_trait(child)
    if nameable == len(children):
        traits |= ALL_NAMEABLE
    if proper_nouns > 1:
        traits |= PROPER_NOUNS
    if not traits & A_CONJUNCTION:
        traits |= PHRASES_ALONE if phrases > 1 else WORDS_ALONE
    return traits


def _clause_trait(child: PartialBlock) -> int:
    if child.head is None:
        return A_MODAL if child.label == "MD" else A_WH_PHRASE if child.label in WH_PHRASES else 0
    if may_be_adverbial(child):
        return A_CLAUSE_OR_TIME | (A_CLAUSE if child.label == "S" else 0)
    return 0


def convert_phrase(label: str, children: list[PartialBlock]) -> PartialBlock:
    """The block for a phrase, from those of its children."""
    if len(children) == 1:
        is_question = children[0].head is None and children[0].label in WH_PHRASES
        return only_child(label, (question_words(label, children) if is_question else children)[0])
    traits = _traits(label, children)
    for rule in RULES:
        if traits & rule.trait:
            regroups, converts = rule.regroups, rule.converts
            if regroups is not None:
                given, children = children, regroups(label, children)
                if rule.afresh and children is not given:
                    traits = _traits(label, children)
            elif converts is not None and (block := converts(label, children)) is not None:
                return block
    return plain_phrase(label, children)
