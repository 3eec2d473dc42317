"""Clauses in other languages than English, by what their Universal Dependencies say."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Role

from .clauses import Clause
from .fillers import Filler


def universal_clause(node: BlockNode) -> Clause:
    """Its voice is passive, and it has an agent, only where a relation or a feature says so."""
    clause, tree = Clause(node), node.tree
    annotation = tree.structure.annotation
    assert annotation is not None
    relations = annotation.relations or ("",) * len(tree.words)
    own = [word for each in node.with_junctions() for word in each.block.functional]
    clause.auxiliaries = sorted([word for word in own if tree.structure.tags[word] == "AUX"])
    clause.openers, clause.stranded, clause.there = [], [], None
    others = [Filler(each) for each in clause.adverbs + clause.asides if each.role != Role.ASIDE]
    others, clause.adjuncts, clause.adverbs = others + clause.adjuncts, [], []
    for each in others:
        head = each.node.head
        if relations[head] == "compound:prt":
            clause.particles.append(head)
        elif "Polarity=Neg" in annotation.features[head] or relations[head].startswith("expl"):
            clause.adverbs.append(each.node)
        else:
            clause.adjuncts.append(each)
    for each in clause.arguments():
        each.marks = [w for w in each.node.block.functional if relations[w] == "case"]
        if relations[each.node.head] == "obl:agent":
            clause.agent = each
    marked = [*own, *[each.node.head for each in clause.arguments()]]
    is_marked = any(relations[word] in ("aux:pass", "nsubj:pass", "csubj:pass") for word in marked)
    clause.is_passive = is_marked or "Voice=Pass" in annotation.features[node.head]
    clause.is_expletive = bool(clause.subject and relations[clause.subject.node.head][:4] == "expl")
    return clause
