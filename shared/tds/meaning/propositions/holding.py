"""Each clause's stance, from the clause above it, its own words, and those beside it."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, JunctionKind, Role

from . import lexicon as lex
from .adjuncts import adverbial, relative
from .clauses import Clause, Clauses, Filler, clause_above, clause_of
from .complements import complement
from .mood import as_sentence, is_condition, modal_host, modal_name
from .negation import is_negated
from .stance import ASSERTED, CONDITIONAL, REPORTED, UNREALISED, Stance

_CONDITIONS: Final = ("if ", "unless ", "as long as", "so long as", "in case ", "in the event")
_TAG_VERBS = lex.SAYING | {"know", "mean", "see", "find", "acknowledge"}


def stances(clauses: Clauses) -> dict[BlockNode, Stance]:
    """From the top down. In another language than English, only a marked negation is known."""
    found: dict[BlockNode, Stance] = {}
    for node, clause in clauses.items():
        if not node.tree.is_english:
            found[node] = Stance(None, is_negated(clause) or None)
            continue
        above = clause_above(node, clauses)
        if above is None or above.node not in found:
            found[node] = _under_no_verb(clause)
        else:
            found[node] = _embedded(clause, above, found[above.node], clauses)
        _add_own(found[node], clause, clauses)
    return found


def _under_no_verb(clause: Clause) -> Stance:
    """A main clause, or one in a fragment such as *Good if it fits*."""
    node, plain = clause.node, Stance()
    if node.governor is None or node.role == Role.ASIDE:
        return as_sentence(clause, plain)
    if node.role == Role.RELATIVE:
        return relative(clause, node.governor, clause, plain)
    if node.role == Role.COMPLEMENT and node.governor.lemma in lex.TAKING_CLAUSES:
        return complement(clause, node.governor, clause, plain)
    if clause.openers or (not clause.is_finite and clause.first_tag != "VB"):
        return adverbial(clause, clause, plain, False)
    return as_sentence(clause, plain)


def _embedded(clause: Clause, above: Clause, outer: Stance, clauses: Clauses) -> Stance:
    role, governor = clause.node.role, clause.node.governor
    assert governor is not None
    if modal_host(clause, clauses) is not None:
        stance = outer.below(outer.status, bool(outer.negated) != (governor.lemma == "unable"))
        stance.modal = f"{outer.modal} {modal_name(governor)}".strip()
        return stance
    if role == Role.ASIDE or above.has_run_on(clause.node):
        return as_sentence(clause, outer)
    if clause.antecedent is not None:
        return relative(clause, clause.antecedent.node, above, outer)
    is_modifying = role == Role.MODIFIER and (
        bool(clause.openers) or governor.block.original == Category.ADVERB
    )
    if role == Role.ADVERBIAL or is_modifying or (clause.is_finite and clause.opening == ["for"]):
        return adverbial(clause, above, outer, clause_of(governor, clauses) is above)
    return complement(clause, governor, above, outer)


def _add_own(stance: Stance, clause: Clause, clauses: Clauses) -> None:
    tree = clause.tree
    stance.negated, stance.is_tag = bool(stance.negated) != is_negated(clause), _is_tag(clause)
    lemmas = [tree.lemma(word) for word in clause.auxiliaries]
    modals = [tree.lemma(word) for word in clause.auxiliaries if tree.tags[word] == "MD"]
    modals = modals or [lemma for lemma in lemmas if lemma in ("need", "dare", "ought")]
    adverbs = [each.word for each in clause.adverbs + clause.asides]
    adverbs += [each.node.word for each in clause.adjuncts if len(each.node.words) <= 2]
    stance.modal = " ".join(modals or [w for w in adverbs if w in lex.HEDGES][:1]) or stance.modal
    source, is_reported = _reporter(clause, clauses)
    if is_reported or not lex.HEARSAY.isdisjoint(adverbs):
        stance.attribution, stance.is_quoted = source, True
        stance.status = REPORTED if stance.status == ASSERTED else stance.status
    if not stance.is_real:
        return
    is_missed = ("almost" in adverbs or "nearly" in adverbs) and clause.predicative is None
    if ("otherwise" in adverbs[:1] and stance.modal) or any(
        _is_condition(e, clauses) for e in clause.adjuncts
    ):
        stance.status = CONDITIONAL
    elif (
        is_missed
        or lemmas[:2] in (["would", "have"], ["should", "have"])
        or (not stance.negated and _is_alternative(clause))
    ):
        stance.status = UNREALISED


def _is_condition(adjunct: Filler, clauses: Clauses) -> bool:
    node = adjunct.node
    if (lower := clause_of(node, clauses)) is not None and is_condition(lower):
        return True
    return " ".join(node.tree.words[node.words.start : node.words.stop][:4]).startswith(_CONDITIONS)


def _is_alternative(clause: Clause) -> bool:
    joining = [word for node in clause.node.with_junctions() for word in node.block.conjunctions]
    return any(clause.tree.words[word] in ("or", "and/or") for word in joining)


def _is_tag(clause: Clause) -> bool:
    """A verb of saying that stands beside what was said."""
    if clause.object is not None or clause.complement is not None or clause.is_passive:
        return False
    node = clause.node
    is_beside = node.role == Role.ASIDE or node.junction is not None or clause.opening == ["as"]
    is_saying = clause.lemma in _TAG_VERBS
    return is_beside and clause.is_finite and is_saying


def _reporter(clause: Clause, clauses: Clauses) -> tuple[Filler | None, bool]:
    """Who *according to* or a tag names, and whether there is either."""
    if source := clause.according_to():
        return source, True
    beside = list(clause.asides)
    for junction in clause.node.with_junctions()[1:]:
        is_joined = any(clause.tree.tags[word] == "CC" for word in junction.block.conjunctions)
        if junction.block.kind == JunctionKind.COORDINATION and not is_joined:
            beside += junction.conjuncts
    for other in filter(None, (clause_of(node, clauses) for node in beside)):
        is_saying = other is not clause and other.lemma in lex.SAYING
        if is_saying and other.has_own_subject and _is_tag(other):
            return other.subject, True
    return None, False
