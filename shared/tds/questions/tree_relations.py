"""The relations of Tregex and TGrep2. Each gives, for a node A, the nodes B that `A op B` means."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from tds.syntax.node_table import NodeTable

Relation = Callable[[NodeTable, int], Iterable[int]]
Step = Callable[[NodeTable, int], Sequence[int]]
"""A relation that gives at most a few nodes."""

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


def head_of(table: NodeTable, node: int) -> Sequence[int]:
    """The child that heads it, if it has any."""
    children = table.children[node]
    if len(children) < 2:
        return children
    labels = [basic_label(table.labels[child]) for child in children]
    for rule in _COLLINS.get(basic_label(table.labels[node]), "left").split("; "):
        side, *wanted = rule.removeprefix("any ").split()
        order = range(len(labels))[:: 1 if side == "left" else -1]
        groups = [wanted] if rule.startswith("any") else [[label] for label in wanted]
        if (found := next((n for g in groups for n in order if labels[n] in g), -1)) >= 0:
            break
    else:
        found = order[0]
    if found >= 2 and labels[found - 1] in ("CC", "CONJP") and labels[found - 2] not in _MARKS:
        found -= 2  # The conjunct before is the head, but in Tregex not across a mark.
    return children[found : found + 1]


def _parent(table: NodeTable, node: int) -> Sequence[int]:
    return [table.parents[node]] if node else ()


def _only_child(table: NodeTable, node: int) -> Sequence[int]:
    return table.children[node] if len(table.children[node]) == 1 else ()


def _child(number: int) -> Step:
    """From 1, or backwards from -1."""
    place = slice(number - 1, number) if number > 0 else slice(number, number + 1 or None)
    return lambda table, node: table.children[node][place]


def _above(step: Step) -> Step:
    """The reverse of a step down."""
    return lambda table, node: [p for p in _parent(table, node) if node in step(table, p)]


def _sisters(after: bool, most: int | None) -> Step:
    def sisters(table: NodeTable, node: int) -> Sequence[int]:
        row: Sequence[int] = table.children[table.parents[node]] if node else [node]
        place = row.index(node)
        return (row[place + 1 :] if after else row[:place][::-1])[:most]

    return sisters


def chained(step: Relation, through: Callable[[NodeTable, int], bool] | None = None) -> Relation:
    """One or more steps, of which all but the last lead to a node that may be passed `through`."""

    def relation(table: NodeTable, node: int) -> Iterator[int]:
        waiting, seen = [node], set[int]()
        while waiting:
            for other in (each for each in step(table, waiting.pop()) if each not in seen):
                seen.add(other)
                yield other
                waiting += [other] * (through is None or through(table, other))

    return relation


def everywhere(table: NodeTable, node: int) -> Iterable[int]:
    """All the nodes."""
    return range(len(table.labels))


_DOWN: dict[str, Step] = {
    ",": _child(1), "1": _child(1), "-": _child(-1), "'": _child(-1), "`": _child(-1),
    ":": _only_child, "#": head_of,
}  # fmt: skip
_BEFORE, _AFTER = _sisters(False, None), _sisters(True, None)
_RELATIONS: dict[str, Relation] = {
    "<": lambda table, node: table.children[node],
    ">": _parent,
    "<<": lambda table, node: range(node + 1, table.stops[node]),
    ">>": chained(_parent),
    "==": lambda table, node: [node],
    "<=": lambda table, node: [node, *table.children[node]],
    ".": lambda t, node: [
        n for n in range(t.stops[node], len(t.ends)) if t.starts[n] == t.ends[node]
    ],
    ",": lambda t, node: [n for n in range(node) if t.ends[n] == t.starts[node]],
    "..": lambda table, node: range(table.stops[node], len(table.labels)),
    ",,": lambda t, node: [n for n in range(node) if t.ends[n] <= t.starts[node]],
    "$": lambda table, node: [*_BEFORE(table, node), *_AFTER(table, node)],
    **dict.fromkeys(("$.", "$+"), _sisters(True, 1)),
    **dict.fromkeys(("$,", "$-"), _sisters(False, 1)),
    **dict.fromkeys(("$..", "$++"), _AFTER),
    **dict.fromkeys(("$,,", "$--"), _BEFORE),
}
for _mark, _step in _DOWN.items():
    _RELATIONS |= {f"<{_mark}": _step, f"<<{_mark}": chained(_step)}
    _RELATIONS |= {f">{_mark}": _above(_step), f">>{_mark}": chained(_above(_step))}

OPERATOR = re.compile(
    r"[<>]-?[1-9][0-9]*(?![\w-])|[<>.,]\+(?=\()|"
    + "|".join(
        re.escape(name).replace(r"\$", "[$%]") + r"(?![LR][RSC]B-)" * name.endswith("-")
        for name in sorted(_RELATIONS, key=len, reverse=True)
    )
)


def relation_of(operator: str) -> Relation:
    """For what `OPERATOR` matched. One that ends in `+` gives its single step."""
    if operator[1:].lstrip("-").isdigit():
        step = _child(int(operator[1:]))
        return step if operator[0] == "<" else _above(step)
    return _RELATIONS[
        operator[0] if operator[1:] == "+" and operator[0] in "<>.," else operator.replace("%", "$")
    ]
