"""Which child heads a phrase."""

from typing import Final

from .partial_blocks import PartialBlock
from .words import ASIDES, PUNCTUATION

_NP: Final = (
    "any right NN NNS NX NNP NNPS NML; any left NP; any right $ ADJP PRN; any right CD;"
    "any right JJR JJ JJS JJP RB QP"
)
HEAD_RULES: Final = {
    "NP": _NP,
    "NML": _NP,
    "NX": _NP,
    "NAC": "any left NN NNS NNP NNPS NP NAC NML EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "VP": "label left VBD VBN VBZ VB VBG VBP AUX AUXG VP MD ADJP NN NNS NP NML TO JJ",
    "S": "label left VP S SBAR ADJP UCP NP TO IN",
    "ROOT": "label left VP S SINV SQ SBARQ NP NML ADJP PP",
    "SBAR": "label left NN NML S SQ SINV SBAR FRAG WHNP WHPP WHADVP WHADJP IN DT",
    "SBARQ": "label left SQ S SINV SBARQ FRAG",
    "SINV": "label left VBZ VBD VBP VB AUX AUXG VP MD S SINV ADJP NP NML",
    "SQ": "label left VBZ VBD VBP VB AUX AUXG VP SQ MD",
    "PP": "label right VBG VBN AUX AUXG RP FW NP SBAR S IN TO",
    "ADJP": "any right JJ JJR JJS VBN VBG NN NNS;"
    "label left ADJP QP NML $ ADVP JJP FW RBR RBS RB NP SBAR DT",
    "ADVP": "label right RB RBR RBS FW ADVP CD JJR JJ NP NML JJS NN TO IN",
    "QP": "label left $ NNS NN NML JJ RB CD QP JJR JJS IN DT",
    "WHNP": "label left NNS NN WDT WP WP$ WHADJP WHPP WHNP",
    "WHADJP": "label left WRB JJ ADJP",
    "WHADVP": "label right WRB",
    "WHPP": "label right IN TO FW",
    "PRN": "label left VP NP PP",
    "RRC": "label right VP NP ADVP ADJP PP",
    "CONJP": "label right RB IN",
    "LST": "label right LS",
    "PRT": "label right RP",
    "UCP": "label right",
    "X": "label left NN NNP NNPS NNS NX NML JJR",
    "FRAG": "label left NP NML VP ADJP PP S SINV SQ SBARQ SBAR FRAG",
}
"""Searches, tried in order. `label` tries each label over all children from one side; `any` takes
the first child from that side with any of the labels. An unknown phrase is searched as FRAG."""


class _Rule:
    """A row of the table as ranks, so that one pass over the children finds the head.

    A lower rank wins. An odd rank is searched from the right, so there the later child wins.
    """

    def __init__(self, row: str) -> None:
        self.ranks: Final[dict[str, int]] = {}
        self.from_right = False
        rank = 0
        for search in row.split(";"):
            words = search.split()
            self.from_right = words[1] == "right"
            rank += 2
            for label in words[2:]:
                self.ranks.setdefault(label, rank + int(self.from_right))
                if words[0] == "label":
                    rank += 2


_RULES: Final = {label: _Rule(row) for label, row in HEAD_RULES.items()}
_UNRANKED: Final = 1000


def head_child(label: str, children: list[PartialBlock]) -> int:
    """The head by the table, or the first child with content if that one has none."""
    rule = _RULES.get(label)
    if rule is None:
        rule = _RULES["FRAG"]
    head, best = 0, 2 * _UNRANKED
    for index, child in enumerate(children):
        rank = rule.ranks.get(child.label, -1)
        if rank < 0:
            late = 4 if child.label in PUNCTUATION else 2 if child.label in ASIDES else 0
            rank = _UNRANKED + int(rule.from_right) + late
        if rank < best or (rank == best and rank % 2 == 1):
            head, best = index, rank
    if children[head].head is None:
        content = [index for index, child in enumerate(children) if child.head is not None]
        proper = [index for index in content if children[index].label not in ASIDES]
        return (proper or content or [head])[0]
    return head
