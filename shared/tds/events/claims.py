"""What a candidate claims about pairs of words: its brackets, its TDS links and its tags.

Each family has the columns `left` and `right`, which are word positions, and `claim`.
"""

import numpy as np

from ..batch.arrays import Ints, Keys, Uses, combine
from ..conversion.words import CATEGORY_NAMES
from .columns import Events
from .view import View

_LINKS = [
    f"{derived}{kind} as {relation}"
    for relation in ("dependent", "dependent of a junction", "conjunct")
    for kind in ("", " junction")
    for derived in CATEGORY_NAMES
]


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


def link_claims(view: View) -> Events:
    """The block headed by `right` hangs, in this way, from the block headed by `left`."""
    tables, links = view.tables, view.tables.block_links
    head, conjuncts = tables.node_start.take(tables.block_head), tables.block_conjuncts
    place = np.arange(len(links.child)) - links.first.take(links.parent)
    above = conjuncts.take(links.parent)
    relation = np.where(place < above, 2, above > 0)
    below = 4 * (conjuncts > 0) + (tables.block_categories & 3)
    claim = view.symbols(_LINKS).take(8 * relation + below.take(links.child))
    ends = head.take(links.parent), head.take(links.child)
    return _claims(view, tables.block_uses, links.parent, *ends, claim)


def tag_claims(view: View) -> Events:
    """The word has this tag."""
    tables, links = view.tables, view.tables.node_links
    chosen = np.flatnonzero(tables.node_arity.take(links.child) == 0)
    leaf = links.child.take(chosen)
    word = tables.node_start.take(leaf)
    owner = links.parent.take(chosen)
    return _claims(view, tables.phrase_uses, owner, word, word, view.label.take(leaf))
