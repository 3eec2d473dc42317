"""The heads of phrases, as Tregex finds them."""

from functools import lru_cache

_NOUN_RULES = "any right NN NNP NNPS NNS NML NX POS JJR; left NP; any right $ ADJP PRN; right CD; any right JJ JJS RB QP"  # noqa: E501
_COLLINS = {
    "ADJP": "left NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "right RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "right CC RB IN", "FRAG": "right", "INTJ": "left", "LST": "right LS :",
    "NAC": "left NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "NP": _NOUN_RULES, "NML": _NOUN_RULES, "PP": "right IN TO VBG VBN RP FW", "PRT": "right RP",
    "QP": "left $ IN NNS NN JJ RB DT CD NCD QP JJR JJS", "RRC": "right VP NP ADVP ADJP PP",
    "S": "left TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "left WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "left SQ S SINV SBARQ FRAG", "SINV": "left VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "left VBZ VBD VBP VB MD VP SQ", "UCP": "right",
    "VP": "left TO VBD VBN MD VBZ VB VBG VBP AUX AUXG VP ADJP NN NNS NP",
    "WHADJP": "left CC WRB JJ ADJP", "WHADVP": "right CC WRB",
    "WHNP": "left WDT WP WP$ WHADJP WHPP WHNP", "WHPP": "right IN TO FW", "X": "right",
}  # fmt: skip
"""The head rules of Collins (1999), which Tregex uses. A rule looks for each label in turn, or for
`any` of them, from one side. The last rule's side gives the head if none is found."""
_MARKS = frozenset(("''", "``", "-LRB-", "-RRB-", ".", ":", ","))


def basic_label(label: str) -> str:
    """Without its function tags."""
    return label if label[0] == "-" else label.partition("-")[0]


@lru_cache(50_000)
def head_place(label: str, children: tuple[str, ...]) -> int:
    """That of a phrase's head among its children. All have basic labels."""
    for rule in _COLLINS.get(label, "left").split("; "):
        side, *wanted = rule.removeprefix("any ").split()
        order = range(len(children))[:: 1 if side == "left" else -1]
        groups = [wanted] if rule.startswith("any") else [[each] for each in wanted]
        if (found := next((n for g in groups for n in order if children[n] in g), -1)) >= 0:
            break
    else:
        found = order[0]
    if found >= 2 and children[found - 1] in ("CC", "CONJP") and children[found - 2] not in _MARKS:
        found -= 2  # The conjunct before is the head, but in Tregex not across a mark.
    return found
