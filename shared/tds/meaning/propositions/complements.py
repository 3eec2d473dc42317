"""What a verb, an adjective or a noun says of the clause that it takes."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, Role

from . import lexicon as lex
from .clauses import Clause, Filler, is_set_off
from .mood import as_sentence, is_wh_clause
from .stance import ASSERTED, CONDITIONAL, QUESTION, REPORTED, REQUEST, UNREALISED, Stance

_CARRYING_NEGATION: Final = frozenset("manage get bother dare happen begin start".split())
_ONLY_WITH_GERUND: Final = frozenset("like love hate remember regret stop go".split())


def complement(clause: Clause, word: BlockNode, above: Clause, outer: Stance) -> Stance:
    """That of a clause under a `word` of the clause `above`, whose stance is `outer`."""
    if word in above.node.with_junctions():
        word = above.node
        other = above.subject if clause.node.role == Role.PREDICATIVE else above.predicative
        if above.lemma in lex.COPULAS and other is not None:
            word = other.node  # It is odd that, or the claim is that.
    is_fronted = clause.node.role == Role.COMPLEMENT and clause.node.head < above.node.head
    if is_fronted and as_sentence(clause, outer).status == QUESTION:
        return outer.report(_source(word, above)).below(QUESTION)
    if is_wh_clause(clause) or {"if", "whether"} & {*clause.opening}:
        return _wh_clause(clause, word, outer)
    is_quotation = above.lemma in lex.SAYING and above.object is None and clause.first_tag == "VB"
    if clause.is_finite or is_quotation or (clause.first_tag == "VB" and clause.has_own_subject):
        return _finite(clause, word, above, outer)
    return _non_finite(clause, word, above, outer)


def _wh_clause(clause: Clause, word: BlockNode, outer: Stance) -> Stance:
    """An indirect question, or a relative with no noun."""
    is_free = clause.node.role in (Role.OBJECT, Role.SUBJECT) and clause.has_wh_phrase
    is_asked = word.lemma in lex.ASKING or word.lemma in lex.SAYING or not clause.is_finite
    if {"if", "whether"} & {*clause.opening} or (is_asked and not is_free):
        return outer.below(QUESTION)
    is_any = clause.tree.words[clause.node.words.start].endswith("ever")
    is_open = outer.is_open and clause.first_tag != "VBD"
    return outer.below(CONDITIONAL if is_any or is_open else ASSERTED)


def _source(word: BlockNode, above: Clause) -> Filler | None:
    """Who says or thinks what hangs from a word."""
    if word.block.original == Category.NOUN:
        owners = [each for each in word.dependents if each.tag == "PRP$" or "'s" in each.functional]
        is_held = word.role == Role.OBJECT and above.lemma in ("make", "have", "get")
        if not owners:
            return above.subject if is_held else None
        owner, tags = Filler(owners[0]), word.tree.tags
        owner.marks = [each for each in owners[0].block.functional if tags[each] == "POS"]
        return owner
    if above.is_passive and word is above.node and word.lemma not in lex.FEELING:
        return above.marked("by")
    return None if above.is_expletive or word.lemma == "be" else above.subject


def _is_result(clause: Clause, word: BlockNode) -> bool:
    before = [each.word for each in word.dependents if each.head < word.head] + word.functional
    return "because" in clause.opening or (not word.is_verb and bool({"so", "such"} & {*before}))


def _finite(clause: Clause, word: BlockNode, above: Clause, outer: Stance) -> Stance:
    lemma, opening = word.lemma, clause.opening
    is_apart = word.block.original == Category.NOUN and word.role != Role.PREDICATIVE
    negated = "no" in word.functional if is_apart else bool(outer.negated)
    if "like" in opening or opening in (["as", "if"], ["as", "though"]):
        return outer.report(None, negated)
    is_taken = bool(opening) or lemma in lex.TAKING_CLAUSES or "``" in clause.tree.tags
    if not is_taken and is_set_off(clause.node):  # The parser has joined two sentences.
        return as_sentence(clause, outer)
    if _is_result(clause, word):
        return outer.below(UNREALISED if outer.is_open or outer.negated else ASSERTED)
    if lemma in lex.FACTIVE or (negated and lemma == "believe" and outer.modal in ("can", "could")):
        return outer.below(ASSERTED)
    if lemma in lex.SHOWING and is_apart and outer.is_open:
        return outer.below(UNREALISED)
    if lemma in lex.SHOWING and not negated:
        return outer.below(
            outer.status if outer.is_real or outer.status == QUESTION else UNREALISED
        )
    is_order = lemma in lex.URGING and clause.has_own_subject and clause.first_tag in ("VB", "MD")
    is_unsaid = negated and lemma not in lex.NEGATIVE_RAISING and lemma not in lex.DENYING
    if lemma in lex.WISHING or is_order or is_unsaid or (lemma, above.lemma) == ("sure", "make"):
        return outer.below(UNREALISED)
    stance = as_sentence(clause, outer.report(_source(word, above) if outer.is_real else None))
    if stance.status == REPORTED and outer.status in (QUESTION, CONDITIONAL, UNREALISED):
        stance.status = outer.status
    stance.negated = negated != (lemma in lex.DENYING)
    return stance


def _non_finite(clause: Clause, word: BlockNode, above: Clause, outer: Stance) -> Stance:
    lemma, negated, is_gerund = word.lemma, bool(outer.negated), not clause.is_infinitive
    if lemma == "let" and outer.status == REQUEST:
        return outer.below(REQUEST, negated)
    if clause.node.role == Role.SUBJECT and is_gerund:
        return outer.below(UNREALISED if outer.is_open else outer.status)
    if word.block.original == Category.NOUN:
        return outer.below(UNREALISED)
    if lemma in lex.SEEMING and not outer.is_open:
        return outer.report(None, negated)
    if outer.is_real and (lemma in ("report", "deny") if is_gerund else lemma in lex.CLAIMING):
        return outer.report(_source(word, above), negated != (lemma in lex.DENYING))
    if lemma in lex.ENDING and (is_gerund or lemma == "cease") and not outer.is_open:
        return outer.below(outer.status, not negated)
    is_implied = lemma in lex.IMPLYING and (is_gerund or lemma not in _ONLY_WITH_GERUND)
    is_implied |= lemma == "have" and is_gerund
    if not is_implied or (negated and lemma not in _CARRYING_NEGATION):
        return outer.below(UNREALISED)
    if outer.modal and lemma not in lex.PHASES:
        return outer.below(UNREALISED if outer.is_real else outer.status, negated)
    stance = outer.below(outer.status, negated)
    stance.modal = outer.modal
    return stance
