"""Junctions with no conjunction. A rule returns None for a phrase that it refuses, for the reason
that the name of its test gives."""

from typing import Final

from .clauses import is_paused
from .junctions import CLASSES, class_of, junction
from .partial_blocks import PartialBlock
from .words import ASIDES, PROPER_NOUNS, labels

_NAMES: Final = labels("NML NNP")
_FINAL_DEPENDENTS: Final = labels("SBAR VP ADJP")


def apposition(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """Phrases of one class, with only punctuation and dependents beside: Snoopy, the dog."""
    chosen: list[int] = []
    for index, child in enumerate(children):
        if _functional_word(child):
            return None
        if child.head is None or _is_aside(child):
            continue
        if chosen and _only_qualifies(children[chosen[0]], child):
            continue
        if _bare_word(child):
            return None
        if not chosen or class_of(child) == class_of(children[chosen[0]]):
            chosen.append(index)
        elif _unlike_phrase(children, children[chosen[0]], index):
            return None
    members = [children[index] for index in chosen]
    if (
        _single_phrase(members)
        or _row_of_prepositions(children, chosen)
        or _verbless_clause(label, members)
        or _possessor(members)
        or _proper_nouns_alone(members)
    ):
        return None
    names_one_thing = class_of(members[0]) == "NP" and not _is_list(children, chosen)
    return junction(label, children, chosen, "apposition" if names_one_thing else "coordination")


def _is_list(children: list[PartialBlock], chosen: list[int]) -> bool:
    """Three or more, with no name among the first two."""
    return len(chosen) > 2 and not any(_is_proper(children[index]) for index in chosen[:2])


def _is_aside(child: PartialBlock) -> bool:
    return child.label == "ADVP" or child.label in ASIDES or child.adverbial


def _only_qualifies(first: PartialBlock, child: PartialBlock) -> bool:
    """A later phrase that is no second name for the first: "the law itself", "we all", "June 21,
    2007"."""
    if len(child.children) != 1:
        return False
    word = child.children[0]
    if word.label == "DT":
        return word.word in ("all", "both", "each")
    return word.label == "PRP" or (word.label == "CD" and _is_proper(first))


def _is_proper(block: PartialBlock) -> bool:
    return block.head is not None and block.head.label.name in PROPER_NOUNS


def _functional_word(child: PartialBlock) -> bool:
    return child.head is None and len(child.functional) > 0


def _bare_word(child: PartialBlock) -> bool:
    return not child.children


def _unlike_phrase(children: list[PartialBlock], first: PartialBlock, index: int) -> bool:
    """A PP after a noun phrase, and a final SBAR, VP or ADJP, are only dependents."""
    label = children[index].label
    if label == "PP" and class_of(first) == "NP":
        return False
    return label not in _FINAL_DEPENDENTS or any(c.head is not None for c in children[index + 1 :])


def _single_phrase(members: list[PartialBlock]) -> bool:
    return len(members) < 2


def _row_of_prepositions(children: list[PartialBlock], chosen: list[int]) -> bool:
    """*From tip to toe*. Commas make a list of it: *of the people, by the people*."""
    if children[chosen[0]].label != "PP":
        return False
    is_range = children[0].sentence.words[children[chosen[0]].start] == "from" and len(chosen) == 2
    return is_range or not all(is_paused(children, index, -1) for index in chosen[1:])


def _verbless_clause(label: str, members: list[PartialBlock]) -> bool:
    return CLASSES.get(label, label) == "S" and class_of(members[0]) == "NP"


def _possessor(members: list[PartialBlock]) -> bool:
    return any(member.children[-1].label == "POS" for member in members)


def _proper_nouns_alone(members: list[PartialBlock]) -> bool:
    return all(_is_proper(member) for member in members)


def word_list(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """Three or more like words, and only commas between them: location, location, location."""
    if len(children) < 5 or len(children) % 2 == 0 or _is_proper(children[0]):
        return None
    for place, child in enumerate(children):
        if child.children or class_of(child) != ("," if place % 2 else class_of(children[0])):
            return None
        if child.head is None and place % 2 == 0:
            return None
    return junction(label, children, list(range(0, len(children), 2)))


def titled_name(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """A singular noun before a name is in apposition to it, as in "musician Nina Simone"."""
    if _no_title(label, children) or _no_full_name(children[1]):
        return None
    return junction(label, children, [0, 1], "apposition")


def _no_title(label: str, children: list[PartialBlock]) -> bool:
    title = children[0]
    return label != "NP" or len(children) != 2 or title.label != "NN" or title.head is None


def _no_full_name(named: PartialBlock) -> bool:
    return named.head is None or not named.children or named.label not in _NAMES
