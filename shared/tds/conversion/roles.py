"""What each dependent is to its governor: by its function tags, or else by the tree's shape."""

from typing import Final

from .adverbials import subordinator
from .clauses import is_paused, place_of, subject_place, verb_form
from .lexicon import ADVERBIAL_SUBORDINATORS, APPEARING, BE, COPULAS, GIVING, NAMING, TELLING
from .partial_blocks import PartialBlock, head_text
from .words import ASIDES, CLAUSES, FINITE, NOUN, VERB, labels

_CLAUSAL: Final = CLAUSES | {"SBAR", "VP", "FRAG"}
_NOMINAL: Final = labels("NP NML NX QP UCP EQUA NN NNS NNP NNPS PRP CD FW ADD $")
_ADJECTIVAL: Final = labels("ADJP JJ JJR JJS")
_RELATIVE_WORDS: Final = labels("WHNP WHADVP WHPP WHADJP")
_AFTER_BE: Final = labels("PP ADVP PRT SBAR S SQ SBARQ FRAG")
_NO_PREDICATES: Final = labels(
    "not also always never often still just really only now then even ever already however "
    "sometimes usually too again once indeed thus therefore perhaps maybe"
)


def roles_under(root: PartialBlock) -> dict[int, str]:
    """The role of each dependent of one tree, by its `id`."""
    roles: dict[int, str] = {}
    seen: set[int] = set()
    phrases = [root]
    while phrases:
        phrase = phrases.pop()
        if phrase.children and id(phrase) not in seen:
            seen.add(id(phrase))
            phrases += phrase.children + phrase.conjuncts
            if len(phrase.children) > 1:
                for child, role in zip(phrase.children, _roles_in(phrase), strict=True):
                    roles[id(child)] = role
    return roles


def _roles_in(phrase: PartialBlock) -> list[str]:
    """A role for each child, though only the dependents' are used."""
    children = phrase.children
    roles = [_given_role(child) for child in children]
    has_verb_phrase = phrase.label in _CLAUSAL and place_of("VP", children) >= 0
    if phrase.original != VERB and not has_verb_phrase:
        return [_modifying_role(phrase, c, role) for c, role in zip(children, roles, strict=True)]
    if phrase.label != "VP" and (subject := subject_place(phrase.label, children)) >= 0:
        roles[subject] = "subject"
    head = -1 if phrase.head is None else phrase.head.start
    after = [n for n, c in enumerate(children) if c.start > head and c.head is not None]
    if phrase.label == "VP" or not has_verb_phrase:
        _fill_complements(phrase, after, roles)
    return [role or _other_role(phrase, place) for place, role in enumerate(roles)]


def _given_role(child: PartialBlock) -> str:
    """What a rule, a function tag or the label alone says."""
    tags = child.function_tags
    if child.role:
        return child.role
    if "SBJ" in tags:
        return "subject"
    if "PRD" in tags:
        return "predicative"
    if "VOC" in tags or child.label in ASIDES:
        return "aside"
    if "DTV" in tags:
        return "indirect-object"
    if child.label == "S" and _is_bare_predicate(child) and (not child.adverbial or "CLR" in tags):
        return "predicative"
    if "CLR" in tags and len(tags) == 1 and (child.label in _CLAUSAL or child.label == "NP"):
        return "object" if child.label == "NP" else "complement"
    return "adverbial" if child.adverbial else ""


def _is_bare_predicate(clause: PartialBlock) -> bool:
    """What a passive leaves of a small clause: was called (S (NP Rex))."""
    return not verb_form(clause) and not any(child.label in _CLAUSAL for child in clause.children)


def _modifying_role(phrase: PartialBlock, child: PartialBlock, given: str) -> str:
    """Under a noun, an adjective or an adverb."""
    if given == "aside" or (given in ("subject", "predicative") and phrase.label == "S"):
        return given
    if child.label == "RRC" or (child.label == "VP" and phrase.original == NOUN):
        return "relative"
    if child.label == "S" and verb_form(child) == "TO" and not given:
        return "complement"
    if child.label != "SBAR":
        return "modifier"
    opening = subordinator(child)
    if _is_relative(child) and phrase.original == NOUN:
        return "relative"
    if given or opening in ADVERBIAL_SUBORDINATORS or opening == "if":
        return "modifier"
    return "complement" if opening or phrase.original != NOUN else "relative"


def _is_relative(clause: PartialBlock) -> bool:
    while clause.children and clause.children[0].label == "SBAR":
        clause = clause.children[0]
    return any(child.label in _RELATIVE_WORDS for child in clause.children)


def _fill_complements(phrase: PartialBlock, after: list[int], roles: list[str]) -> None:
    """Give the objects and the predicative their roles, among the children `after` the verb."""
    children, verb = phrase.children, head_text(phrase)
    guesses = not phrase.sentence.is_annotated
    nouns = [n for n in after if not roles[n] and children[n].label in _NOMINAL]
    nouns = [n for n in nouns if not (guesses and _is_vocative(children, n, nouns[0]))]
    for place in after:
        if not roles[place] and children[place].label in _ADJECTIVAL:
            roles[place] = "adverbial" if is_paused(children, place, -1) else "predicative"
    if (guesses or (verb in BE and nouns)) and "predicative" not in roles:
        predicate = _predicate(children, verb, after, nouns, roles)
        if predicate >= 0:
            roles[predicate] = "predicative"
    nouns = [place for place in nouns if not roles[place]]
    for place in nouns:
        roles[place] = "object"
    if (len(nouns) > 1 and not is_paused(children, nouns[1], -1)) or (
        len(nouns) == 1 and verb in TELLING and _has_message(children[nouns[0] + 1 :])
    ):
        roles[nouns[0]] = "indirect-object"
    if guesses and verb in GIVING:
        for place in after:
            if (
                not roles[place]
                and children[place].label == "PP"
                and _begins(children[place], "to")
            ):
                roles[place] = "indirect-object"


def _has_message(children: list[PartialBlock]) -> bool:
    """As in *Tell me how it works*, where the clause is what is told."""
    return any(child.label in ("SBAR", "SBARQ") and not child.adverbial for child in children)


def _begins(phrase: PartialBlock, word: str) -> bool:
    return phrase.sentence.words[phrase.start] == word


def _is_vocative(children: list[PartialBlock], place: int, first: int) -> bool:
    """After a comma, and short or after another noun phrase."""
    is_short = children[place].end - children[place].start <= 2
    return children[place - 1].label == "," and (place > first or is_short)


def _predicate(
    children: list[PartialBlock], verb: str, after: list[int], nouns: list[int], roles: list[str]
) -> int:
    if verb in COPULAS and nouns:
        return nouns[0]
    if verb in NAMING and len(nouns) == 2:
        return nouns[1]
    free = [n for n in after if roles[n] in ("", "adverbial") and not is_paused(children, n, -1)]
    if verb in APPEARING:
        free = [n for n in free if _begins(children[n], "like")]
    elif verb in BE:
        free = [n for n in free if children[n].label in _AFTER_BE and _can_predicate(children[n])]
    return free[0] if free and (verb in BE or verb in APPEARING) else -1


def _can_predicate(phrase: PartialBlock) -> bool:
    """Not a sentence's adverb, nor a clause that says why or when."""
    word = head_text(phrase)
    if phrase.label == "ADVP":
        return word not in _NO_PREDICATES and not word.endswith("ly")
    return not phrase.adverbial or subordinator(phrase) in ("because", "like", "as")


def _other_role(phrase: PartialBlock, place: int) -> str:
    """A verb's dependent that is neither its subject nor among the complements after it."""
    children = phrase.children
    child = children[place]
    if child.label == "WHNP":
        return _gap_role(phrase, children[place + 1 :])
    if child.label == "SBAR" and subordinator(child) == "which" and is_paused(children, place, -1):
        return "relative"
    if child.label in _CLAUSAL:
        return "complement"
    if child.label in _NOMINAL and phrase.label in _CLAUSAL and child.children:
        set_off = is_paused(children, place, 1) or is_paused(children, place, -1)
        return "aside" if set_off or "TPC" not in child.function_tags else "object"
    is_fronted = child.label in _ADJECTIVAL and phrase.label == "SINV"
    return "predicative" if is_fronted else "adverbial"


def _gap_role(phrase: PartialBlock, following: list[PartialBlock]) -> str:
    """A wh-phrase is what its clause lacks."""
    clauses = [child for child in following if child.label in CLAUSES and child.children]
    if not clauses:
        return "object"
    clause = clauses[0]
    while clause.children[0].label == clause.label and clause.children[0].children:
        clause = clause.children[0]
    if subject_place(clause.label, clause.children) < 0 and verb_form(clause) in FINITE:
        return "subject"
    return "predicative" if head_text(phrase) in COPULAS else "object"
