"""What a clause's own form says: that it asks, orders or sets a condition, or has a modal."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import WH_TAGS
from tds.syntax.structure import Role

from . import lexicon as lex
from .clauses import Clause, Clauses, clause_of, is_person
from .stance import ASSERTED, CONDITIONAL, QUESTION, REQUEST, UNREALISED, Stance

NOT_DONE: Final = frozenset("without instead rather".split())
_CONDITIONS: Final = frozenset("if unless whether provided whenever case long".split())
_SUPPOSING: Final = frozenset("provided providing assuming supposing".split())
_INVERTING: Final = frozenset(
    "never nor neither only rarely seldom little so hardly no not".split()
)
_STATES: Final = frozenset("know like think care want need mind understand see have".split())
_MODAL_NAMES: Final = {"go": "going", "use": "used", "suppose": "supposed", "unable": "able"}


def as_sentence(clause: Clause, voice: Stance) -> Stance:
    """The stance of a clause that could stand alone, in somebody's `voice`."""
    if _is_question(clause):
        return voice.below(QUESTION)
    if _is_request(clause):
        return voice.below(REQUEST)
    if _CONDITIONS.intersection(clause.opening[:1]):
        return voice.below(CONDITIONAL)
    status = UNREALISED if clause.is_infinitive else ASSERTED
    return voice.below(status, bool(NOT_DONE & {*clause.opening}))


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


def _is_question(clause: Clause) -> bool:
    node, words = clause.node, clause.tree.words
    if _has_question_mark(clause):
        return True
    if _is_inverted(clause) and clause.first_tag != "VB":
        start = max(0, node.words.start - (node.junction is not None))
        return (
            _INVERTING.isdisjoint(words[start : node.head][:3])
            or "not" in words[start + 1 : start + 3]
        )
    asks = clause.subject is not None and clause.subject.rule == "question"
    return asks and node.governor is None and "!" not in words


def _is_request(clause: Clause) -> bool:
    if any(each.word in ("please", "pls", "plz") for each in clause.asides):
        return True
    if clause.has_own_subject or clause.there is not None or clause.lemma == "thank":
        return False
    if clause.auxiliaries and clause.tree.words[clause.auxiliaries[0]] == "do":
        return clause.lemma not in _STATES  # "Don't know" has only lost its subject.
    return clause.first_tag == "VB" and not (clause.lemma in lex.FEELING and not clause.adverbs)


def is_condition(clause: Clause) -> bool:
    """For an adverbial clause."""
    opening = {*clause.opening}
    if clause.node.word in _SUPPOSING:
        lower = clause.complement
        is_plain = lower is not None and not (clause.object or opening or clause.auxiliaries)
        return is_plain and not clause.has_own_subject
    if not opening:
        first = clause.tree.words[min([clause.node.head, *clause.auxiliaries])]
        return first in ("had", "were", "should") and _is_inverted(clause)
    return bool(opening & _CONDITIONS) and opening != {"as", "if"}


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
    if host is None or word.lemma not in lex.MODALS or host.object is not None:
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
