"""The subjects that infinitives and participles leave unsaid, and those that are only fillers."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, Role

from . import lexicon as lex
from .clauses import Clause, Clauses, Filler, clause_of, is_set_off
from .gaps import Gaps
from .mood import modal_host

_OF_THE_OBJECT = frozenset("from for of into with as".split())
_IT_VERBS = frozenset(
    "seem appear happen turn take cost matter help hurt occur follow strike surprise pay make "
    "look sound feel become remain".split()
)


def mark_expletive(clause: Clause, clauses: Clauses) -> None:
    """In *It is odd that he left* the clause is the true subject, and *It rains* has none."""
    if clause.subject is None or clause.subject.node.word != "it" or clause.is_expletive:
        return
    lower = clause.complement
    late = [each for each in clause.subject.node.dependents if each.head > clause.node.head]
    predicate = None if clause.predicative is None else clause.predicative.node
    if lower is None and predicate is not None and predicate.block.original == Category.ADJECTIVE:
        late += [each for each in predicate.dependents if _is_whole(each, clauses)]
    lower = Filler(late[0]) if late else lower
    inner = None if lower is None else clause_of(lower.node, clauses)
    if clause.lemma in lex.WEATHER and clause.object is None:
        clause.is_expletive = True
    elif inner is not None:
        is_said = clause.is_passive or clause.lemma == "be" or clause.lemma in _IT_VERBS
        has_more = predicate is not None or clause.object is not None
        if is_said and (inner.is_finite or (has_more and inner.is_infinitive)):
            clause.is_expletive = True
            clause.extraposed = lower if has_more and clause.lemma != "make" else None
            if clause.predicative is not None and inner.node.governor is predicate:
                clause.predicative.without, clause.complement = inner.node, lower


def _is_whole(node: BlockNode, clauses: Clauses) -> bool:
    """A clause with no gap, unlike that of *it is easy to use*."""
    clause = clause_of(node, clauses)
    if clause is None or node.role != Role.COMPLEMENT or node.governor is None:
        return False
    if clause.is_finite:
        return not any(each.word in ("so", "such") for each in node.governor.dependents)
    is_full = clause.object is not None or clause.complement is not None
    return is_full and node.governor.lemma not in ("able", "unable", "likely", "ready", "about")


def fill_subject(clause: Clause, clauses: Clauses, gaps: Gaps) -> None:
    """From the clause above, whose own places are filled."""
    top = clause.node.with_junctions()[-1]
    governor = top.governor
    has_only = "only" in clause.tree.words[top.head : clause.node.head]  # Ann not only sang.
    if has_only and clause.subject is None and clause.is_finite and not top.members()[0].is_verb:
        clause.subject = Filler(top.members()[0], "shared")
    if clause.subject is not None or clause.there is not None or not governor:
        return
    above, rule = clause_of(governor, clauses), "control"
    if clause.is_finite:
        if above is not None and above.has_run_on(top):
            clause.subject = above.subject
        return
    if above is None:
        found = _under_word(clause, governor, clauses, gaps)
    elif above.extraposed is not None and above.extraposed.node is top:
        found = above.indirect or above.marked("for")
    elif modal_host(clause, clauses) is above:
        found = above.subject
    elif top.role in (Role.COMPLEMENT, Role.OBJECT, Role.PREDICATIVE):
        found = _of_complement(clause, above)
    elif top.role == Role.SUBJECT or top.role == Role.ASIDE:
        found = None
    else:
        found, rule = _of_adjunct(clause, above), "adjunct"
    if found is not None:
        clause.subject = found.moved(rule, top)
        if above is not None and above.is_expletive and found is above.subject:
            clause.is_expletive = True
    elif above is not None and clause.lemma == "be" and top.role == Role.COMPLEMENT:
        clause.there = above.there


def _of_complement(clause: Clause, above: Clause) -> Filler | None:
    lemma, target = above.lemma, above.object or above.indirect
    if clause.node.head < above.node.head and not clause.is_infinitive:
        return None  # A quotation.
    if clause.first_tag == "VB" and lemma in lex.SAYING and not above.object:
        return None
    if target is not None and target.node.word in ("'s", "s"):
        return None  # Let's go.
    if target is not None and target.node.lemma in lex.INTENTS and clause.is_infinitive:
        return above.indirect or above.subject  # They got permission to leave.
    if target is not None and not target.node.is_verb and lemma not in lex.SUBJECT_CONTROL:
        return target
    if target is not None and lemma == "have" and not clause.is_infinitive:
        return above.subject if target.node.lemma in ("trouble", "problem", "time") else target
    if lemma in lex.CONTROL_BY_PREPOSITION:
        for each in above.adjuncts:
            if each.marks and each.node.head < clause.node.head:
                return each
    if lemma == "be" and clause.node.role == Role.PREDICATIVE:
        return None
    return None if lemma in lex.NO_CONTROL and not above.is_passive else above.subject


def _of_adjunct(clause: Clause, above: Clause) -> Filler | None:
    opening, is_after = clause.opening, clause.node.head > above.node.head
    target = above.object
    if above.is_infinitive and above.antecedent is not None and not above.has_own_subject:
        return None
    if above.is_expletive or above.there is not None or (opening == ["as"] and clause.is_passive):
        return None
    if target is not None and is_after and not is_set_off(clause.node):
        if opening and opening[-1] in _OF_THE_OBJECT and above.lemma not in ("use", "have", "get"):
            return target
        if clause.is_infinitive and (
            above.lemma in lex.OBJECT_CONTROL or above.lemma in ("send", "hire")
        ):
            return target
    is_means = opening == ["by"] or clause.node.word == "using"
    if above.is_passive and is_after and (is_means or clause.is_infinitive):
        if clause.is_infinitive and above.lemma in lex.INSTRUMENTS:
            return above.subject
        return above.marked("by")
    return above.subject


def _under_word(clause: Clause, word: BlockNode, clauses: Clauses, gaps: Gaps) -> Filler | None:
    """For a clause that hangs from an adjective, an adverb or a noun."""
    above = clause_of(word.governor, clauses)
    if word.block.original == Category.NOUN:
        owners = [each for each in word.dependents if _is_owner(each)]
        is_held = word.lemma in lex.INTENTS or word.lemma in lex.CIRCUMSTANCES
        if owners and is_held:
            return None if owners[0].tag == "PRP$" else Filler(owners[0])
        if above is None or word.role != Role.OBJECT or not clause.is_infinitive:
            return None
        return above.indirect or above.subject
    if above is None:
        noun = word.governor
        if noun is None or word.role != Role.MODIFIER or noun.block.original != Category.NOUN:
            return None
        holder = Filler(noun, "", [word])
        holder.without = word
    elif (
        found := (above.object if word.role == Role.PREDICATIVE else None) or above.subject
    ) is None:
        return None
    else:
        holder = found
    if above is not None and above.is_expletive:
        return None
    if word.lemma in lex.TOUGH:
        if clause.object is None and not clause.is_passive:
            gaps.place(clause, holder.moved("tough", word), [])
        return None
    return holder.moved("control", word)


def _is_owner(node: BlockNode) -> bool:
    return node.tag == "PRP$" or any(node.tree.tags[w] == "POS" for w in node.block.functional)
