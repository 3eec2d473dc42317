"""What a candidate claims about pairs of words: its brackets, its TDS links and its tags.

Each family has the columns `left` and `right`, which are word positions, and `claim`.
"""

import numpy as np

from ..batch.arrays import Ints, Keys, Uses, combine, ints, owners, ranges
from ..batch.packing import ROLE_NAMES
from ..batch.pairs import derived_category
from ..conversion.words import CATEGORY_NAMES
from .blocks import with_roots
from .columns import Events
from .view import View

_AS_DEPENDENT, _UNDER_JUNCTION, _AS_CONJUNCT = range(3)
_LINKS = [
    f"{derived}{kind} as {relation}"
    for relation in ("dependent", "dependent of a junction", "conjunct")
    for kind in ("", " junction")
    for derived in CATEGORY_NAMES
]
_MEMBERS = [f"{role} word{place}" for place in ("", " of a junction") for role in ROLE_NAMES]


def _claims(view: View, uses: Uses, owner: Ints, left: Ints, right: Ints, claim: Keys) -> Events:
    return Events(
        uses,
        owner,
        combine(claim, left, right),
        lambda at: right[at],
        {"from": (view.words, left), "to": (view.words, right)},
        {"left": lambda at: left[at], "right": lambda at: right[at], "claim": lambda at: claim[at]},
    )


def bracket_claims(view: View) -> Events:
    """The words from `left` to `right` are a phrase with this label."""
    tables = view.tables
    rows = np.flatnonzero(tables.node_arity)
    first = tables.node_start.take(rows)
    last = first + tables.node_length.take(rows) - 1
    return _claims(view, tables.phrase_uses, rows, first, last, view.label.take(rows))


def chain_claims(view: View) -> Events:
    """The words from `left` to `right` are exactly these phrases, outermost first: `S VP`."""
    tables, links = view.tables, view.tables.node_links
    arity, label = tables.node_arity, tables.node_label
    inner = arity.take(links.child) > 0
    is_root = np.zeros(len(arity), bool)
    is_root[tables.candidate_node] = True
    unary = inner & (arity.take(links.parent) == 1) & ~is_root.take(links.parent)
    names, chain = {name: number for number, name in enumerate(tables.labels)}, label.tolist()
    texts = list(names)
    for parent, child in zip(
        links.parent[unary].tolist(), links.child[unary].tolist(), strict=True
    ):
        above, below = texts[chain[parent]], texts[chain[child]]
        text = below if below.partition(" ")[0] == above else f"{above} {below}"
        chain[parent] = names.setdefault(text, len(names))
        if len(names) > len(texts):
            texts.append(text)
    parent, top = links.parent[inner & ~unary], links.child[inner & ~unary]
    first = tables.node_start.take(top)
    last = first + tables.node_length.take(top) - 1
    claim = view.symbols(texts).take(ints(chain).take(top))
    return _claims(view, tables.phrase_uses, parent, first, last, claim)


def _links(view: View) -> tuple[Ints, Ints, Keys]:
    """For each link between blocks: the upper head word, the lower one, and its kind."""
    tables, links = view.tables, view.tables.block_links
    head, conjuncts = tables.node_start.take(tables.block_head), tables.block_conjuncts
    place = np.arange(len(links.child)) - links.first.take(links.parent)
    above = conjuncts.take(links.parent)
    relation = np.select([place < above, above > 0], [_AS_CONJUNCT, _UNDER_JUNCTION], _AS_DEPENDENT)
    is_junction = (conjuncts.take(links.child) > 0).astype(int)
    derived = derived_category(tables.block_categories.take(links.child))
    claim = view.symbols(_LINKS).reshape(3, 2, -1)[relation, is_junction, derived]
    return head.take(links.parent), head.take(links.child), claim


def link_claims(view: View) -> Events:
    """The block headed by `right` hangs, in this way, from the block headed by `left`."""
    return _claims(view, view.tables.block_uses, view.tables.block_links.parent, *_links(view))


def governor_claims(view: View) -> Events:
    """The word `left` hangs, in this way, from the word `right`. Each word has one such claim:
    a block's head word hangs from the block above, its other words from it, the root from itself.
    """
    tables = view.tables
    head = tables.node_start.take(tables.block_head)
    sizes = tables.core_size.take(tables.block_core)
    block, member = owners(sizes), ranges(tables.core_first.take(tables.block_core), sizes)
    in_junction = tables.block_conjuncts.take(block) > 0
    role = view.symbols(_MEMBERS).take(len(ROLE_NAMES) * in_junction + tables.core_roles[member])
    above, below, kind = _links(view)
    owner = np.append(tables.block_links.parent, block)
    word, governor = np.append(below, view.member_position[member]), np.append(above, head[block])
    kept, root = word != governor, head.take(tables.candidate_block)
    return _claims(
        view,
        with_roots(view),
        np.append(owner[kept], len(head) + np.arange(len(root))),
        np.append(word[kept], root),
        np.append(governor[kept], root),
        np.append(np.append(kind, role)[kept], view.symbols(["root"]).repeat(len(root))),
    )


def junction_claims(view: View) -> Events:
    """The conjuncts of a junction reach from `left` to `right`."""
    tables, links = view.tables, view.tables.block_links
    rows = np.flatnonzero(tables.block_conjuncts)
    opening, closing = links.child[links.first[rows]], view.last_conjunct[rows]
    first, last = tables.block_start[opening], tables.block_start[closing]
    claim = view.symbols(["junction"]).repeat(len(rows))
    return _claims(
        view, tables.block_uses, rows, first, last + tables.block_length[closing] - 1, claim
    )


def tag_claims(view: View) -> Events:
    """The word has this tag."""
    tables, links = view.tables, view.tables.node_links
    chosen = np.flatnonzero(tables.node_arity.take(links.child) == 0)
    leaf = links.child.take(chosen)
    word = tables.node_start.take(leaf)
    owner = links.parent.take(chosen)
    return _claims(view, tables.phrase_uses, owner, word, word, view.label.take(leaf))
