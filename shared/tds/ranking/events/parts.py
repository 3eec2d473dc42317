"""The parts into which a network factors a candidate: its spans, its arcs and its tags.

Each family has the columns `left` and `right`, which are word positions, and the part's label. That
column's name, `claim`, is hashed into the keys of stored models.
"""

import numpy as np

from tds.conversion.words import CATEGORY_NAMES
from tds.core.arrays import Ints, Keys, Uses, hash_columns, ints, owners, ranges
from tds.forest.packing import ROLE_NAMES
from tds.forest.pairs import derived_category

from .blocks import with_roots
from .columns import Events
from .view import BatchAttributes

_AS_DEPENDENT, _UNDER_JUNCTION, _AS_CONJUNCT = range(3)
_LINKS = [
    f"{derived}{kind} as {relation}"
    for relation in ("dependent", "dependent of a junction", "conjunct")
    for kind in ("", " junction")
    for derived in CATEGORY_NAMES
]
_MEMBERS = [f"{role} word{place}" for place in ("", " of a junction") for role in ROLE_NAMES]


def _parts(
    view: BatchAttributes, uses: Uses, owner: Ints, left: Ints, right: Ints, label: Keys
) -> Events:
    return Events(
        uses,
        owner,
        hash_columns(label, left, right),
        lambda at: right[at],
        {"from": (view.words, left), "to": (view.words, right)},
        {"left": lambda at: left[at], "right": lambda at: right[at], "claim": lambda at: label[at]},
    )


def brackets(view: BatchAttributes) -> Events:
    """The words from `left` to `right` are a phrase with this label."""
    packed = view.packed
    rows = np.flatnonzero(packed.node_arity)
    first = packed.node_start.take(rows)
    last = first + packed.node_length.take(rows) - 1
    return _parts(view, packed.phrase_uses, rows, first, last, view.label.take(rows))


def chains(view: BatchAttributes) -> Events:
    """The words from `left` to `right` are exactly these phrases, outermost first: `S VP`."""
    packed, links = view.packed, view.packed.node_links
    arity, label = packed.node_arity, packed.node_label
    inner = arity.take(links.child) > 0
    is_root = np.zeros(len(arity), bool)
    is_root[packed.candidate_node] = True
    unary = inner & (arity.take(links.parent) == 1) & ~is_root.take(links.parent)
    names, chain = {name: number for number, name in enumerate(packed.labels)}, label.tolist()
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
    first = packed.node_start.take(top)
    last = first + packed.node_length.take(top) - 1
    label = view.symbols(texts).take(ints(chain).take(top))
    return _parts(view, packed.phrase_uses, parent, first, last, label)


def _links(view: BatchAttributes) -> tuple[Ints, Ints, Keys]:
    """For each link between blocks: the upper head word, the lower one, and its kind."""
    packed, links = view.packed, view.packed.block_links
    head, conjuncts = packed.node_start.take(packed.block_head), packed.block_conjuncts
    place = np.arange(len(links.child)) - links.first.take(links.parent)
    above = conjuncts.take(links.parent)
    relation = np.select([place < above, above > 0], [_AS_CONJUNCT, _UNDER_JUNCTION], _AS_DEPENDENT)
    is_junction = (conjuncts.take(links.child) > 0).astype(int)
    derived = derived_category(packed.block_categories.take(links.child))
    label = view.symbols(_LINKS).reshape(3, 2, -1)[relation, is_junction, derived]
    return head.take(links.parent), head.take(links.child), label


def links_between_blocks(view: BatchAttributes) -> Events:
    """The block headed by `right` hangs, in this way, from the block headed by `left`."""
    return _parts(view, view.packed.block_uses, view.packed.block_links.parent, *_links(view))


def governors(view: BatchAttributes) -> Events:
    """The word `left` hangs, in this way, from the word `right`. Each word has one such arc:
    a block's head word hangs from the block above, its other words from it, the root from itself.
    """
    packed = view.packed
    head = packed.node_start.take(packed.block_head)
    sizes = packed.core_size.take(packed.block_core)
    block, member = owners(sizes), ranges(packed.core_first.take(packed.block_core), sizes)
    in_junction = packed.block_conjuncts.take(block) > 0
    role = view.symbols(_MEMBERS).take(len(ROLE_NAMES) * in_junction + packed.core_roles[member])
    above, below, kind = _links(view)
    owner = np.append(packed.block_links.parent, block)
    word, governor = np.append(below, view.member_position[member]), np.append(above, head[block])
    kept, root = word != governor, head.take(packed.candidate_block)
    return _parts(
        view,
        with_roots(view),
        np.append(owner[kept], len(head) + np.arange(len(root))),
        np.append(word[kept], root),
        np.append(governor[kept], root),
        np.append(np.append(kind, role)[kept], view.symbols(["root"]).repeat(len(root))),
    )


def junctions(view: BatchAttributes) -> Events:
    """The conjuncts of a junction reach from `left` to `right`."""
    packed, links = view.packed, view.packed.block_links
    rows = np.flatnonzero(packed.block_conjuncts)
    opening, closing = links.child[links.first[rows]], view.last_conjunct[rows]
    first, last = packed.block_start[opening], packed.block_start[closing]
    label = view.symbols(["junction"]).repeat(len(rows))
    return _parts(
        view, packed.block_uses, rows, first, last + packed.block_length[closing] - 1, label
    )


def tags(view: BatchAttributes) -> Events:
    """The word has this tag."""
    packed, links = view.packed, view.packed.node_links
    chosen = np.flatnonzero(packed.node_arity.take(links.child) == 0)
    leaf = links.child.take(chosen)
    word = packed.node_start.take(leaf)
    owner = links.parent.take(chosen)
    return _parts(view, packed.phrase_uses, owner, word, word, view.label.take(leaf))
