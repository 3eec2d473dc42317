"""The rules for a phrase, in the order in which they are tried."""

from collections.abc import Callable
from typing import Final

from .appositions import apposition, titled_name
from .junctions import coordination, is_conjunction, opening_conjunction
from .partial_blocks import PartialBlock
from .phrases import (
    dissolve_small_clause,
    is_adjective,
    join_adverbs,
    join_names,
    only_child,
    plain_phrase,
    whole_name,
)

# What a phrase's children are like. A rule is tried only on a phrase that has its trait.
ALL_NAMEABLE: Final = 1
CLAUSE_SECOND: Final = 2
PROPER_NOUNS: Final = 4
AN_ADJECTIVE: Final = 8
A_CONJUNCTION: Final = 16
PHRASES_ALONE: Final = 32
WORDS_ALONE: Final = 64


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
    Rule("name",                    ALL_NAMEABLE,  converts=whole_name),
    Rule("small clause",            CLAUSE_SECOND, regroups=dissolve_small_clause, afresh=True),
    Rule("run of proper nouns",     PROPER_NOUNS,  regroups=join_names),
    Rule("adverb before adjective", AN_ADJECTIVE,  regroups=join_adverbs),
    Rule("coordination",            A_CONJUNCTION, converts=coordination),
    Rule("opening conjunction",     A_CONJUNCTION, converts=opening_conjunction),
    Rule("apposition",              PHRASES_ALONE, converts=apposition),
    Rule("titled name",             WORDS_ALONE,   converts=titled_name),
]  # fmt: skip
"""For a phrase of several children. One that no rule converts is a plain phrase."""


def _traits(children: list[PartialBlock]) -> int:
    traits = CLAUSE_SECOND if children[1].label == "S" else 0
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
    if nameable == len(children):
        traits |= ALL_NAMEABLE
    if proper_nouns > 1:
        traits |= PROPER_NOUNS
    if not traits & A_CONJUNCTION:
        traits |= PHRASES_ALONE if phrases > 1 else WORDS_ALONE
    return traits


def convert_phrase(label: str, children: list[PartialBlock]) -> PartialBlock:
    """The block for a phrase, from those of its children."""
    if len(children) == 1:
        return only_child(label, children[0])
    traits = _traits(children)
    for rule in RULES:
        if traits & rule.trait:
            regroups, converts = rule.regroups, rule.converts
            if regroups is not None:
                children = regroups(label, children)
                if rule.afresh:
                    traits = _traits(children)
            elif converts is not None and (block := converts(label, children)) is not None:
                return block
    return plain_phrase(label, children)
