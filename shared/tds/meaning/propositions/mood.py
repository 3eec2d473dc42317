"""What a clause's own form says: that it asks, orders or sets a condition, or has a modal."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import WH_TAGS
from tds.syntax.structure import Role

from .. import lexicon as lex
from .circumstances import is_ahead
from .clauses import Clause, Clauses, clause_of
from .fillers import Filler, is_person
from .negation import is_inverted_by_no
from .stance import FUTURE, PAST, PRESENT, REQUEST, Stance

_INVERTING: Final = frozenset(
    "never nor neither only rarely seldom little so hardly no not".split()
)
_MODAL_NAMES: Final = {"go": "going", "use": "used", "suppose": "supposed", "unable": "able"}


def own_modal(clause: Clause, adverbs: list[str]) -> str:
    """Its modal verbs, or else its first hedge."""
    tree = clause.tree
    own = [word for word in clause.auxiliaries if tree.tags[word] == "MD"]
    own = own or [word for word in clause.auxiliaries if tree.lemma(word) in lex.SEMI_MODALS]
    return " ".join([*map(tree.lemma, own)] or [word for word in adverbs if word in lex.HEDGES][:1])


def tense_of(clause: Clause, stance: Stance) -> str | None:
    """A perfect is past. A clause with no tense of its own has the one that it shares, if any."""
    modals, tree = stance.modal.split(), clause.tree
    if not lex.FUTURE_MODALS.isdisjoint(modals):
        return None if "shall" in modals and not _has_speaker(clause) else FUTURE
    if clause.first_tag == "MD" or stance.status == REQUEST:
        return None
    tense = stance.tense
    if clause.is_finite:
        is_perfect = any(tree.lemma(word) == "have" for word in clause.auxiliaries[:1])
        tense = PAST if clause.first_tag == "VBD" or is_perfect else PRESENT
    is_ahead_of_us = tense == PRESENT and any(
        is_ahead(each.node) for each in clause.arguments() if each is not clause.subject
    )
    is_to_come = is_ahead_of_us or (tense == PRESENT and _is_arranged(clause))
    return FUTURE if is_to_come and clause.lemma not in lex.STATES else tense


def _is_arranged(clause: Clause) -> bool:
    is_progressive = clause.is_finite and clause.node.tag == "VBG" and not clause.particles
    if not (is_progressive and clause.lemma in lex.ARRANGED and clause.subject):
        return False
    return is_person(clause.subject.node) and lex.RIGHT_NOW.isdisjoint(clause.adverb_words())


def _has_speaker(clause: Clause) -> bool:
    return clause.subject is not None and clause.subject.node.lemma in lex.SPEAKERS


def conditions_of(clause: Clause, clauses: Clauses) -> list[Filler]:
    """The adjuncts that it depends on."""
    found = []
    for each in clause.adjuncts:
        node, lower = each.node, clause_of(each.node, clauses)
        start = [
            word
            for word in node.tree.words[node.words.start : node.words.stop][:5]
            if word.isalpha()
        ]
        is_asked = (
            start[:1] == ["if"] and clause.lemma in lex.ASKING and node.head > clause.node.head
        )
        if is_asked and not (clause.object or clause.first_tag == "MD"):
            continue
        if (lower and is_condition(lower)) or any(
            " ".join(start[:n]) in lex.PROVISOS for n in (1, 2, 3)
        ):
            found.append(each)
    return found


def _is_inverted(clause: Clause) -> bool:
    head, subject = clause.node.head, clause.there
    if subject is None and clause.subject is not None and clause.has_own_subject:
        subject = clause.subject.node.head
    if subject is None:
        return False
    if clause.auxiliaries:
        return clause.auxiliaries[0] < subject < head
    is_first = all(each.node.head > head or each.rule for each in clause.arguments())
    return clause.lemma in ("be", "have", "do") and head < subject and is_first


def _has_question_mark(clause: Clause) -> bool:
    """One that ends it, and not a quotation inside it."""
    words, tags, head = clause.tree.words, clause.tree.tags, clause.node.head
    end = clause.node.words.stop
    if clause.node.junction is not None and not clause.has_own_subject:
        end = clause.node.with_junctions()[-1].words.stop
    while end > head + 1 and not words[end - 1][-1].isalnum():
        end -= 1
    while end < len(words) and "?" not in words[end] and not words[end][-1].isalnum():
        end += 1
    if end == len(words) or "?" not in words[end]:
        return False
    is_quoted = end + 1 < len(words) and tags[end + 1] == "''" and "``" in tags[head:end]
    return not (is_quoted and clause.complement is not None and clause.lemma in lex.SAYING)


def is_question(clause: Clause) -> bool:
    """By its question mark, its inversion or its wh-word."""
    node, words = clause.node, clause.tree.words
    if _has_question_mark(clause):
        return True
    if _is_inverted(clause) and clause.first_tag != "VB" and not is_inverted_by_no(clause):
        start = max(0, node.words.start - (node.junction is not None))
        return (
            _INVERTING.isdisjoint(words[start : node.head][:3])
            or "not" in words[start + 1 : start + 3]
        )
    asks = clause.subject is not None and clause.subject.rule == "question"
    return asks and node.governor is None and "!" not in words


def is_request(clause: Clause) -> bool:
    """An imperative, or a clause with *please*."""
    if any(each.word in ("please", "pls", "plz") for each in clause.asides):
        return True
    if clause.has_own_subject or clause.there is not None or clause.lemma == "thank":
        return False
    if clause.auxiliaries and clause.tree.words[clause.auxiliaries[0]] == "do":
        return clause.lemma not in lex.STATES  # "Don't know" has only lost its subject.
    return clause.first_tag == "VB" and not (clause.lemma in lex.FEELING and not clause.adverbs)


def is_condition(clause: Clause) -> bool:
    """For an adverbial clause."""
    opening = {*clause.opening}
    if clause.lemma in lex.SUPPOSING and clause.node.tag in ("VBN", "VBG"):
        lower = clause.complement
        is_plain = lower is not None and not (clause.object or opening or clause.auxiliaries)
        return is_plain and not clause.has_own_subject
    if not opening:
        first = clause.tree.words[min([clause.node.head, *clause.auxiliaries])]
        return first in ("had", "were", "should") and _is_inverted(clause)
    is_proviso = bool(opening & lex.CONDITIONS) or " ".join(clause.opening) in lex.CONDITIONS
    is_long = (
        opening == {"as"}
        and clause.node.governor is not None
        and clause.node.governor.word == "long"
    )
    return (is_proviso or is_long) and opening != {"as", "if"}


def is_wh_clause(clause: Clause) -> bool:
    """Whether it begins with a word such as *what* or *how*, and is no relative."""
    is_opened = any(clause.tree.tags[word] in WH_TAGS for word in clause.openers)
    start = clause.node.words.start
    return is_opened or (
        clause.has_wh_phrase and "that" not in clause.tree.words[start : start + 1]
    )


def modal_host(clause: Clause, clauses: Clauses) -> Clause | None:
    """The clause of *have* in *have to*, and so for *be going to*, *be able to* and their like."""
    word = clause.node.governor
    if word is None or clause.has_own_subject or not clause.is_infinitive:
        return None
    host = clause_of(word if word.is_verb else word.governor, clauses)
    if host is None or word.lemma not in lex.MODALS or host.object or "yet" in host.adverb_words():
        return None
    is_taken = clause.node.role == Role.COMPLEMENT
    if word.lemma == "go":
        is_taken = (
            word.tag == "VBG" and bool(host.auxiliaries) and clause.auxiliaries[0] == word.head + 1
        )
    elif word.lemma == "use":
        is_taken = word.word == "used" and not host.is_passive
    elif word.lemma == "get":
        is_taken = word.word == "got" and (bool(host.auxiliaries) or "ta" in word.tree.words)
    elif word.lemma == "be":
        is_own = host.subject is not None and is_person(host.subject.node)
        is_alone = host.predicative is None or host.predicative.node is clause.node
        is_taken = is_alone and (is_own or "if" in host.opening)
    elif word.lemma == "suppose":
        is_taken = host.is_passive
    return host if is_taken and (word is host.node or host.lemma == "be") else None


def modal_name(word: BlockNode) -> str:
    """For the word that such a clause hangs from."""
    return f"{'have' if word.lemma == 'get' else _MODAL_NAMES.get(word.lemma, word.lemma)} to"
