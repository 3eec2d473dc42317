"""Each clause's stance: by a rule of `stance.toml` for its link, and then by its own words."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, JunctionKind, Role

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_above, clause_of
from .confidence import Confidence
from .fillers import Filler, owner_of
from .links import Link
from .mood import conditions_of, modal_host, modal_name, own_modal, tense_of
from .negation import has_stray_negation, is_negated
from .rules import Table
from .stance import ASSERTED, CONDITIONAL, REPORTED, UNCLEAR, UNREALISED, Stance

STANCE, DUTY = Table("stance"), Table("duty")


def stances(clauses: Clauses, confidence: Confidence | None) -> dict[BlockNode, Stance]:
    """From the top down. No rule vouches for a link that the parser itself doubts. In another
    language than English, only a marked negation is known."""
    found: dict[BlockNode, Stance] = {}
    for node, clause in clauses.items():
        if not node.tree.is_english:
            found[node] = Stance(None, is_negated(clause) or None)
            continue
        above = clause_above(node, clauses)
        above, outer = (
            (above, found[above.node]) if above and above.node in found else (None, Stance())
        )
        section, host = _place(clause, above, clauses)
        link = Link(clause, host, above, outer, clause.rules)
        found[node] = stance = decided(section, link)
        stance.rules = clause.rules
        upper = above.node if above else None
        if stance.status == ASSERTED and confidence and confidence.doubts(node, upper):
            stance.status, stance.is_vouched = UNCLEAR, False
        _add_own(stance, clause, clauses)
        _add_duty(stance, link, section)
    return found


def _place(clause: Clause, above: Clause | None, clauses: Clauses) -> tuple[str, BlockNode]:
    """The section of the table that is about a clause's link, and the word that it hangs from."""
    node, role, governor = clause.node, clause.node.role, clause.node.governor
    if governor is None or (above and above.has_run_on(node)):
        return "sentence", governor or node
    if modal_host(clause, clauses) or (above and node in above.listed):
        return "chain", governor
    if role == Role.ASIDE:
        return "sentence", governor
    if clause.antecedent is not None:
        return "relative", clause.antecedent.node
    is_modifying = role == Role.MODIFIER and (
        bool(clause.openers) or governor.block.original == Category.ADVERB
    )
    if above is None and not (role == Role.COMPLEMENT and governor.lemma in lex.TAKING_CLAUSES):
        is_whole = not clause.openers and (clause.is_finite or clause.first_tag == "VB")
        return "sentence" if is_whole else "adverbial", governor
    if role == Role.ADVERBIAL or is_modifying or (clause.is_finite and clause.opening == ["for"]):
        return "adverbial", governor
    if above and governor in above.node.with_junctions():
        other = above.subject if role == Role.PREDICATIVE else above.predicative
        # The word that takes the clause is `odd` in "it is odd that", or `claim` in "the claim is".
        governor = other.node if other and above.lemma in lex.COPULAS else above.node
    return "complement", governor


def decided(section: str, link: Link) -> Stance:
    """The stance that the first fitting rule of a section gives. With none, it is unclear."""
    outer, rule = link.outer, STANCE.first(section, link)
    if rule is None:
        return outer.below(UNCLEAR)
    if rule.then == "sentence":
        return decided("sentence", link)
    negated = {"": False, "yes": True, "same": link.negated, "opposite": not link.negated}[
        rule.negation
    ]
    if rule.then == "said":
        source = _source(link) if outer.is_real else None
        voice = Link(link.clause, link.host, link.above, outer.report(source), link.rules)
        stance = decided("sentence", voice)
        stance.negated, is_plain = negated, stance.status in (REPORTED, UNCLEAR)
        stance.status = (REPORTED if outer.is_real else outer.status) if is_plain else stance.status
        return stance
    if rule.then in ("reported", "seeming"):
        return outer.report(_source(link) if rule.then == "reported" else None, negated)
    if rule.then != "shared":
        return outer.below(ASSERTED if rule.then == "holds" else rule.then, negated)
    stance = outer.below(outer.status, negated)
    stance.tense, stance.conditions = outer.tense, outer.conditions
    stance.modal, stance.duty = ("", None) if link.finite else (outer.modal, outer.duty)
    if section == "chain" and not link.listed:
        stance.modal = f"{outer.modal} {modal_name(link.host)}".strip()
    return stance


def _source(link: Link) -> Filler | None:
    """Who says or thinks what hangs from the host."""
    above, host = link.above, link.host
    if link.under_noun:
        is_held = above and link.host_is_object and above.lemma in lex.HAVING
        return link.owner or (above.subject if above and is_held else None)
    if above is None or above.is_expletive or host.lemma == "be":
        return None
    is_passive = above.is_passive and link.under_verb and host.lemma not in lex.FEELING
    return above.marked("by") if is_passive else above.subject


def _add_own(stance: Stance, clause: Clause, clauses: Clauses) -> None:
    """What a clause's own words add: a negation, a modal, a tense, a source and conditions."""
    stance.negated, stance.is_tag = bool(stance.negated) != is_negated(clause), _is_tag(clause)
    adverbs = clause.adverb_words()
    stance.modal = own_modal(clause, adverbs) or stance.modal
    stance.tense = tense_of(clause, stance)
    stance.conditions = conditions_of(clause, clauses) or stance.conditions
    source, is_reported = _reporter(clause, clauses)
    if is_reported or not lex.HEARSAY.isdisjoint(adverbs):
        stance.attribution, stance.is_quoted = source, True
        stance.status = REPORTED if stance.status == ASSERTED else stance.status
    if not stance.is_real:
        return
    auxiliaries = " ".join([clause.tree.lemma(word) for word in clause.auxiliaries[:2]])
    is_missed = not (lex.NEARLY.isdisjoint(adverbs) or clause.predicative)
    if stance.conditions or ("otherwise" in adverbs[:1] and stance.modal):
        stance.status = CONDITIONAL
    elif is_missed or auxiliaries in lex.UNDONE or (not stance.negated and _is_alternative(clause)):
        stance.status = UNREALISED
    elif stance.status == ASSERTED and not stance.negated and has_stray_negation(clause):
        stance.status = UNCLEAR


def _add_duty(stance: Stance, link: Link, section: str) -> None:
    """By the clause's own modal, or by the word that it hangs from. What is negated there is the
    verb, and here the word."""
    if section == "adverbial" and link.gerund and link.opened and stance.modal:
        stance.duty = None  # In "while driving, you may sing", the driving is not what is allowed.
    elif stance.modal and not link.listed:
        own = Link(link.clause, link.host, link.above, stance, link.rules)
        rule = DUTY.first("modal", own) if stance.status not in ("question", UNREALISED) else None
        stance.duty = rule.then or None if rule else stance.duty
    elif section in ("complement", "relative", "adverbial") and not link.finite:
        rule = DUTY.first("word", link) if link.outer.is_real or link.above_is_conditional else None
        if rule and rule.then:
            is_reversed = stance.negated and rule.then == "required"
            stance.duty = "forbidden" if is_reversed else None if stance.negated else rule.then
            stance.conditions = stance.conditions or link.outer.conditions


def _is_alternative(clause: Clause) -> bool:
    joining = [word for node in clause.node.with_junctions() for word in node.block.conjunctions]
    return any(clause.tree.words[word] in ("or", "and/or") for word in joining)


def _is_tag(clause: Clause) -> bool:
    """A verb of saying that stands beside what was said."""
    if clause.object is not None or clause.complement is not None or clause.is_passive:
        return False
    node = clause.node
    is_beside = node.role == Role.ASIDE or node.junction is not None or clause.opening == ["as"]
    return is_beside and clause.is_finite and clause.lemma in lex.TAGS


def _reporter(clause: Clause, clauses: Clauses) -> tuple[Filler | None, bool]:
    """Who *according to*, *in her view* or a tag names, and whether there is any of those."""
    if source := clause.according_to():
        return source, True
    for each in clause.adjuncts:
        is_view = each.node.lemma in lex.VIEWS and each.preposition in lex.IN_A_VIEW
        if is_view and (owner := owner_of(each.node) or each.inner("of")):
            return owner, True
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
