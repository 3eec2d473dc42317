"""Finding the parts of a clause, and the rules for small clauses and verbless ones."""

from typing import Final

from .lexicon import DEICTIC_TIMES, REFLEXIVES, TIME_DETERMINERS, TIMES
from .partial_blocks import PartialBlock, head_text, with_role
from .words import ASIDES, FINITE, VERBS, labels

_NOUN_PHRASES: Final = labels("NP NML NX QP")
_OTHER_SUBJECTS: Final = labels("S SBAR SBARQ SQ UCP FRAG EQUA ADJP VP NN NNS NNP PRP CD DT")
_PREDICATES: Final = labels("VP NP ADJP PP ADVP UCP PRT")
_VERB_WORDS: Final = VERBS | {"MD", "TO"}
_BEFORE_SMALL_CLAUSE: Final = labels("PRT ADVP RB ``") | ASIDES
_PAUSES: Final = labels(", :")


def place_of(label: str, children: list[PartialBlock]) -> int:
    """That of the first child with a label, or -1."""
    for place, child in enumerate(children):
        if child.label == label:
            return place
    return -1


def verb_form(phrase: PartialBlock) -> str:
    """The tag of the first verb, modal or *to* of a clause or VP, if it has one."""
    while True:
        inner: PartialBlock | None = None
        for child in phrase.children:
            if not child.children and child.label in _VERB_WORDS:
                return child.label
            if child.label == "VP":
                inner = child
                break
            if inner is None and child.label == "S" and phrase.label != "VP":
                inner = child
        if inner is None:
            return ""
        phrase = inner


def is_paused(children: list[PartialBlock], place: int, step: int) -> bool:
    """Whether a comma or colon stands next to a child, on the side that `step` leads to."""
    place += step
    while 0 <= place < len(children) and children[place].label in ("``", "''"):
        place += step
    return 0 <= place < len(children) and children[place].label in _PAUSES


def is_time(phrase: PartialBlock) -> bool:
    """Whether a noun phrase names a time: *yesterday*, *last week*, *three times*, *Monday*."""
    word = head_text(phrase)
    if word in DEICTIC_TIMES:
        return True
    if phrase.head is None or not phrase.children or word not in TIMES:
        return False
    first = phrase.sentence.words[phrase.start]
    counted = phrase.children[0].label in ("CD", "QP") or word == "times"
    return counted or first in TIME_DETERMINERS or first == "the" or phrase.head.label.name == "NNP"


def subject_place(label: str, children: list[PartialBlock]) -> int:
    """Where a clause's subject is, by its function tag or else by the clause's shape; or -1."""
    for place, child in enumerate(children):
        if child.role == "subject" or "SBJ" in child.function_tags:
            return place
    if children[0].sentence.is_annotated:
        return -1
    verb = place_of("VP", children)
    if label in ("SQ", "SINV") and (place := _inverted_subject(label, children)) >= 0:
        return place
    return _subject_before(children, verb) if verb > 0 else -1


def _is_nominal(child: PartialBlock) -> bool:
    return child.label in _NOUN_PHRASES and not child.adverbial


def _inverted_subject(label: str, children: list[PartialBlock]) -> int:
    """After the first verb: *Is he old?*, *said Ann*, *Here comes the bus*."""
    verbs = [n for n, c in enumerate(children) if c.label in _VERB_WORDS or c.label == "VP"]
    if not verbs or (label == "SQ" and children[verbs[0]].label == "VP"):
        return -1
    for place in range(verbs[0] + 1, len(children)):
        if _is_nominal(children[place]) or children[place].label in ("S", "SBAR", "UCP"):
            return place
    return -1


def _subject_before(children: list[PartialBlock], verb: int) -> int:
    """The last noun phrase before the verb phrase, unless it is a vocative, or a time beside a
    better one. With none, a clause that stands just before a finite verb."""
    form = verb_form(children[verb])
    found = [n for n in range(verb) if _is_nominal(children[n])]
    plain = [n for n in found if not (is_time(children[n]) or _is_reflexive(children[n]))]
    unpaused = [n for n in plain if not is_paused(children, n, 1)]
    if unpaused:
        return unpaused[-1]
    if form in FINITE and found and not is_paused(children, found[-1], 1):
        return found[-1]
    for place in range(verb - 1, -1, -1):
        child = children[place]
        if child.label in _PAUSES:
            break
        if child.label in _OTHER_SUBJECTS and form != "VB" and not child.adverbial:
            return place
    return plain[-1] if plain and form != "VB" else -1


def _is_reflexive(phrase: PartialBlock) -> bool:
    return head_text(phrase) in REFLEXIVES


def dissolve_small_clause(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """(VP (VBD saw) (S (NP him) (VP go))) is read as (VP (VBD saw) (NP him) (VP go)), and so is a
    clause with no verb. The clause's subject becomes an object."""
    place = 1
    while place < len(children) - 1 and children[place].label in _BEFORE_SMALL_CLAUSE:
        place += 1
    clause = children[place]
    if label != "VP" or clause.label != "S" or _is_whole_clause(clause):
        return children
    phrases = [n for n, c in enumerate(clause.children) if c.head is not None and c.children]
    phrases = [n for n in phrases if clause.children[n].label not in ASIDES]
    if len(phrases) < 2 or clause.children[phrases[0]].label != "NP":
        return children
    inner, predicate = clause.children.copy(), _predicate(clause.children, phrases[1:])
    if predicate < 0:
        return children
    inner[phrases[0]] = with_role(inner[phrases[0]], "object")
    is_verbal = inner[predicate].label == "VP"
    inner[predicate] = with_role(inner[predicate], "complement" if is_verbal else "predicative")
    return children[:place] + inner + children[place + 1 :]


def _is_whole_clause(clause: PartialBlock) -> bool:
    """One that is finite, adverbial or coordinated."""
    is_adverbial = clause.adverbial and "CLR" not in clause.function_tags
    return verb_form(clause) in FINITE or is_adverbial or place_of("CC", clause.children) >= 0


def _predicate(children: list[PartialBlock], places: list[int]) -> int:
    for place in places:
        if "PRD" in children[place].function_tags:
            return place
    for label in "VP", "ADJP", "NP":
        for place in places:
            if children[place].label == label:
                return place
    return places[0] if children[places[0]].label in _PREDICATES else -1


def verbless_subject(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In *with the door open* the noun phrase is the adjective's subject, and stays a noun."""
    noun, adjective = place_of("NP", children), place_of("ADJP", children)
    if label != "S" or not 0 <= noun < adjective or place_of("VP", children) >= 0:
        return children
    return [*children[:noun], with_role(children[noun], "subject"), *children[noun + 1 :]]
