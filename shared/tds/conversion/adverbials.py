"""Which clauses and noun phrases are adverbial, where no function tag says so."""

from typing import Final

from .clauses import is_paused, is_time, place_of, subject_place, verb_form
from .lexicon import (
    ADVERBIAL_SUBORDINATORS,
    ASKING,
    BE,
    COPULAS,
    DEICTIC_TIMES,
    MEASURES,
    MOVING,
    OBJECT_CONTROL,
    OPEN_SUBORDINATORS,
    PURPOSEFUL,
    REFLEXIVES,
    TAKING_TIME,
    TIMES,
)
from .partial_blocks import PartialBlock, head_text, with_role
from .words import CLAUSES, FINITE, VERBS, labels

_SUBORDINATING: Final = labels("IN WHADVP WHNP WHPP WHADJP DT WRB")
_COMPLEMENTS: Final = labels("NP PP ADJP")
_CUES: Final = TIMES | DEICTIC_TIMES | MEASURES | REFLEXIVES | {"way", "home"}


def may_be_adverbial(child: PartialBlock) -> bool:
    """A quick test, which every child that the rule could mark passes."""
    label = child.label
    return label == "SBAR" or label == "S" or (label == "NP" and head_text(child) in _CUES)


def subordinator(clause: PartialBlock) -> str:
    """The word that begins an SBAR, or its first conjunct. Adverbs before it are passed over."""
    while True:
        for child in clause.children:
            if child.label in _SUBORDINATING or child.word in ("so", "now", "once"):
                return clause.sentence.words[child.start]
        inner = place_of("SBAR", clause.children)
        if inner < 0:
            return ""
        clause = clause.children[inner]


def mark_adverbials(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In *I left because it rained* and *I left last week*, the dependent serves as an adverb."""
    if label != "VP" and label not in CLAUSES and label != "FRAG":
        return children
    verb, marked = _verb_place(children), children
    subject = -1 if label == "VP" else subject_place(label, children)
    has_predicate = verb >= 0 or place_of("VP", children) >= 0
    complement = -1
    for place, child in enumerate(children):
        if place != subject and not child.role and not child.function_tags:
            if child.label == "SBAR" and subordinator(child) in ADVERBIAL_SUBORDINATORS:
                is_adverbial = True
            elif child.sentence.is_annotated or not may_be_adverbial(child):
                is_adverbial = False
            elif 0 <= verb < place:
                is_adverbial = _after_verb(children, place, children[verb], complement)
            else:
                is_adverbial = _beside_verb(children, place, has_predicate)
            if is_adverbial:
                marked = marked.copy() if marked is children else marked
                marked[place] = with_role(child, "adverbial")
                continue
        if place > verb and place != subject and child.label in _COMPLEMENTS:
            complement = place
    return marked


def _verb_place(children: list[PartialBlock]) -> int:
    for place, child in enumerate(children):
        if child.label in VERBS and not child.children:
            return place
    return -1


def _beside_verb(children: list[PartialBlock], place: int, has_predicate: bool) -> bool:
    """Outside the verb's own phrase there is no place for an object. A finite clause there is a
    quotation or a conjunct."""
    child = children[place]
    if child.label == "S":
        return has_predicate and verb_form(child) in ("TO", "VBG", "VBN", "")
    if child.label == "SBAR":
        return subordinator(child) != "that" and (has_predicate or _has_clause(children))
    return is_time(child) or head_text(child) in ("way", "time")


def _has_clause(children: list[PartialBlock]) -> bool:
    return any(child.label in CLAUSES for child in children)


def _after_verb(children: list[PartialBlock], place: int, verb: PartialBlock, before: int) -> bool:
    """`before` is the place of the last object or other complement so far, or -1."""
    child, word, paused = children[place], verb.word, is_paused(children, place, -1)
    if child.label == "SBAR":
        opening = subordinator(child)
        if opening in OPEN_SUBORDINATORS:
            asked = before < 0 or (children[before].label == "NP" and _is_pronoun(children[before]))
            return paused or not ((word in ASKING and asked) or (word in BE and before < 0))
        if opening == "for":
            return verb_form(child) in FINITE or (before >= 0 and word not in BE)
        return paused and opening == "whether"
    if child.label == "S":
        form = verb_form(child)
        if form in FINITE or form == "VB":
            return False
        if form == "TO" and before < 0 and not paused:
            return word in PURPOSEFUL or (word == "used" and verb.label == "VBN")
        if form == "TO":
            return paused or not (word in OBJECT_CONTROL or word in COPULAS)
        return paused or (before >= 0 and form != "" and word not in TAKING_TIME)
    noun, first = head_text(child), child.sentence.words[child.start]
    if noun == "home":
        return child.end - child.start == 1 and (before >= 0 or word in MOVING)
    if noun in REFLEXIVES:
        return before >= 0 and children[before].label == "NP"
    if noun == "way":
        return first in ("this", "that", "the", "all", "either") and word not in TAKING_TIME
    if noun in MEASURES:
        return first == "a" and child.end - child.start <= 3 and word not in TAKING_TIME
    if noun in DEICTIC_TIMES:
        return before >= 0 or word not in COPULAS or place_of("ADJP", children) > place
    return is_time(child) and (before >= 0 or word not in TAKING_TIME)


def _is_pronoun(phrase: PartialBlock) -> bool:
    return phrase.head is not None and phrase.head.label.name in ("PRP", "NNP")
