"""The empty *it*, which only fills the place of a subject."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_of
from .fillers import Filler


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
        is_said = clause.is_passive or clause.lemma == "be" or clause.lemma in lex.IT_VERBS
        has_more = predicate is not None or clause.object is not None
        has_more |= clause.is_passive and clause.lemma in lex.IMPERSONAL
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
        return not any(each.word in lex.DEGREES for each in node.governor.dependents)
    is_full = clause.object is not None or clause.complement is not None
    return is_full and node.governor.lemma not in lex.RAISING
