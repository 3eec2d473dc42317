"""The structures that Xiaofei Lu's L2 Syntactic Complexity Analyzer (2010) counts.

His definitions ask for the heads of some phrases, which are found by Michael Collins's rules, as in
Tregex.
"""

from collections import Counter
from collections.abc import Iterable

from tds.conversion.words import labels
from tds.syntax.node_table import NodeTable
from tds.syntax.span_tree import SpanTree

from .heads import head_place

COUNTS = ("W", "S", "VP", "C", "T", "DC", "CT", "CP", "CN")
RATIOS = {"MLS": "W/S", "MLT": "W/T", "MLC": "W/C"} | {
    name: name for name in "C/S VP/T C/T DC/C DC/T T/S CT/T CP/T CP/C CN/T CN/C".split()
}
_CLAUSES = labels("S SINV SQ")
_FINITE = labels("MD VBZ VBP VBD")


def _names(tree: NodeTable, nodes: Iterable[int]) -> list[str]:
    return [tree.labels[node] for node in nodes]


def _head_child(tree: NodeTable, node: int) -> int:
    children = tree.children[node]
    return children[head_place(tree.labels[node], tuple(_names(tree, children)))]


def _head(tree: NodeTable, node: int) -> str:
    return tree.labels[_head_child(tree, node)]


def _verb_phrases(tree: NodeTable, node: int) -> list[int]:
    return [n for n in tree.children[node] if tree.labels[n] == "VP" and tree.children[n]]


def _is_clause(tree: NodeTable, node: int) -> bool:
    """It has a finite verb, or is an order."""
    if tree.labels[node] not in _CLAUSES:
        return False
    own = _verb_phrases(tree, node)
    if not tree.parents[node] and node + 1 in own and _head(tree, node + 1) == "VB":
        return True
    joined = (each for each in own if "CC" in _names(tree, tree.children[each]))
    below = [other for each in joined for other in _verb_phrases(tree, each)]
    return any(_head(tree, each) in _FINITE for each in (node, *own, *below))


def _is_nominal_clause(tree: NodeTable, node: int, following: str) -> bool:
    """A clause as a subject or an object, or a gerund or an infinitive as a subject."""
    if tree.labels[node] == "S":
        heads = (_head(tree, each) for each in _verb_phrases(tree, node))
        return following == "VP" and any(head in ("VBG", "TO") for head in heads)
    if tree.labels[node] != "SBAR" or "VP" not in (following, tree.labels[tree.parents[node]]):
        return False
    head = _head_child(tree, node)
    is_that = tree.labels[head] == "IN" and tree.labels[head + 1] in ("That", "that", "For", "for")
    return is_that or tree.labels[head] == "WHNP" or tree.labels[node + 1] == "S"


def l2sca_counts(spans: SpanTree) -> Counter[str]:
    """All of `COUNTS` but the words and the sentence itself."""
    counts, tree = Counter[str](), NodeTable(spans.bare())
    embedded, below = [False], [set[str]() for _ in tree.labels]
    for parent in tree.parents[1:]:
        embedded.append(embedded[parent] or tree.labels[parent] in ("SBAR", "VP"))
    for node in filter(tree.children.__getitem__, range(len(tree.labels) - 1, 0, -1)):
        name, parent, inside = tree.labels[node], tree.parents[node], below[node]
        sisters, at = _names(tree, tree.children[parent]), tree.children[parent].index(node)
        above, following, own = tree.labels[parent], "".join(sisters[at + 1 : at + 2]), {name}
        counts["VP"] += above == "SQ" and name in _FINITE and "VP" not in sisters
        if tree.children[node + 1]:
            units, children = _CLAUSES | {"SBARQ"}, tree.children[node]
            is_unit = not parent or not (embedded[node] or units.isdisjoint(sisters[:at]))
            is_fragment = name == "FRAG" and not parent
            own |= {"clause"} if _is_clause(tree, node) else set()
            own |= {"unit"} if name in units and is_unit else set()
            if name == "SBAR" and any(_is_clause(tree, child) for child in children):
                own.add("dependent")
            if name == "NP" and "NP" in sisters[at + 1 :] and following != "CC":
                own.add("appositive")
            is_modified = not inside.isdisjoint(("JJ", "POS", "PP", "S", "VBG", "appositive"))
            counts["VP"] += name == "VP" and above in _CLAUSES
            counts["C"] += "clause" in own or (is_fragment and "clause" not in inside)
            counts["T"] += "unit" in own or (is_fragment and "unit" not in inside)
            counts["DC"] += "dependent" in own
            counts["CT"] += "unit" in own and "dependent" in inside
            counts["CP"] += name in ("ADJP", "ADVP", "NP", "VP") and "CC" in _names(tree, children)
            counts["CN"] += name == "NP" and above != "NP" and is_modified
            counts["CN"] += _is_nominal_clause(tree, node, following)
        below[parent] |= own | inside
    return counts
