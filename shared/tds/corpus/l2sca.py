"""The structures that Xiaofei Lu's L2 Syntactic Complexity Analyzer (2010) counts.

His definitions ask for the heads of some phrases, which are found by Michael Collins's rules, as in
Tregex.
"""

from collections import Counter
from collections.abc import Iterator

from ..conversion.words import labels
from ..trees.forest import Forest, Node
from ..trees.span_tree import SpanTree

COUNTS = ("W", "S", "VP", "C", "T", "DC", "CT", "CP", "CN")
RATIOS = {"MLS": "W/S", "MLT": "W/T", "MLC": "W/C"} | {
    name: name for name in "C/S VP/T C/T DC/C DC/T T/S CT/T CP/T CP/C CN/T CN/C".split()
}
_CLAUSES = labels("S SINV SQ")
_FINITE = labels("MD VBZ VBP VBD")
_HEADS = {
    "S": "TO IN VP S SBAR ADJP UCP NP",
    "SINV": "VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "VBZ VBD VBP VB MD VP SQ",
    "SBAR": "WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "VP": "TO VBD VBN MD VBZ VB VBG VBP AUX AUXG VP ADJP JJP NN NNS JJ NP NNP",
}
_MARKS = labels("'' `` -LRB- -RRB- . : ,")


def _names(node: Node) -> list[str]:
    return [child.label.name for child in node.children]


def _head(node: Node) -> Node:
    """One that follows a conjunction gives way to the conjunct before that."""
    names = _names(node)
    at = next((names.index(name) for name in _HEADS[node.label.name].split() if name in names), 0)
    if at > 1 and names[at - 1] in ("CC", "CONJP") and names[at - 2] not in _MARKS:
        at -= 2
    return node.children[at]


def _verb_phrases(node: Node) -> Iterator[Node]:
    return (child for child in node.children if child.label.name == "VP" and child.children)


def _is_finite(node: Node) -> bool:
    return _head(node).label.name in _FINITE


def _is_clause(node: Node, is_top: bool) -> bool:
    """It has a finite verb, or is an order."""
    if node.label.name not in _CLAUSES or not node.children:
        return False
    first = node.children[0]
    return (
        (is_top and first in _verb_phrases(node) and _head(first).label.name == "VB")
        or _is_finite(node)
        or any(
            _is_finite(each) or ("CC" in _names(each) and any(map(_is_finite, _verb_phrases(each))))
            for each in _verb_phrases(node)
        )
    )


def _is_nominal_clause(node: Node, parent: Node, following: str, words: list[str]) -> bool:
    """A clause as a subject or an object, or a gerund or an infinitive as a subject."""
    if node.label.name == "S":
        return following == "VP" and any(
            _head(e).label.name in ("VBG", "TO") for e in _verb_phrases(node)
        )
    if node.label.name != "SBAR" or "VP" not in (following, parent.label.name):
        return False
    head = _head(node)
    is_that = head.label.name == "IN" and words[head.start] in ("That", "that", "For", "for")
    return is_that or head.label.name == "WHNP" or _names(node)[0] == "S"


def l2sca_counts(tree: SpanTree) -> Counter[str]:
    """All of `COUNTS` but the words and the sentence itself."""
    counts, forest = Counter[str](), Forest()
    if (root := tree.add_to(forest)) is None:
        return counts
    order = [(root, root, 0, False)]
    for node, _, _, is_embedded in order:
        is_embedded |= node.label.name in ("SBAR", "VP")
        order += [(child, node, at, is_embedded) for at, child in enumerate(node.children)]
    below: dict[int, set[str]] = {id(node): set() for node, *_ in order}
    for node, parent, at, is_embedded in reversed(order[1:]):
        name, sisters, inside = node.label.name, _names(parent), below[id(node)]
        is_top, following, own = parent is root, "".join(sisters[at + 1 : at + 2]), {name}
        if parent.label.name == "SQ" and name in _FINITE and "VP" not in sisters:
            counts["VP"] += 1
        if node.children:
            units = _CLAUSES | {"SBARQ"}
            is_unit = is_top or (not is_embedded and not units.isdisjoint(sisters[:at]))
            is_fragment = name == "FRAG" and is_top
            own |= {"clause"} if _is_clause(node, is_top) else set()
            own |= {"unit"} if name in units and is_unit else set()
            if name == "SBAR" and any(_is_clause(child, False) for child in node.children):
                own.add("dependent")
            if name == "NP" and "NP" in sisters[at + 1 :] and following != "CC":
                own.add("appositive")
            is_modified = not inside.isdisjoint(("JJ", "POS", "PP", "S", "VBG", "appositive"))
            counts["VP"] += name == "VP" and parent.label.name in _CLAUSES
            counts["C"] += "clause" in own or (is_fragment and "clause" not in inside)
            counts["T"] += "unit" in own or (is_fragment and "unit" not in inside)
            counts["DC"] += "dependent" in own
            counts["CT"] += "unit" in own and "dependent" in inside
            counts["CP"] += name in ("ADJP", "ADVP", "NP", "VP") and "CC" in _names(node)
            counts["CN"] += name == "NP" and parent.label.name != "NP" and is_modified
            counts["CN"] += _is_nominal_clause(node, parent, following, forest.words)
        below[id(parent)] |= own | inside
    return counts
