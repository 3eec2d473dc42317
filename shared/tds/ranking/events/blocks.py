"""The events of a TDS: arcs between blocks, the words that blocks own, and wider contexts."""

from functools import partial

import numpy as np

from tds.core.arrays import Ints, Mask, Uses, distinct, hash_columns, owners, previous, ranges
from tds.forest.packing import CONJUNCTION, CONTENT, FUNCTIONAL, PUNCTUATION, ROLE_NAMES
from tds.forest.pairs import KINDS, slot, slot_kind, slot_owner

from .columns import Events
from .view import BatchAttributes, bucket, signed_bucket

CONJUNCT, LEFT, INSIDE, RIGHT, ROOT = range(5)
SIDES = ["conjunct", "left", "inside", "right", "root"]


def _own_extent(view: BatchAttributes) -> tuple[Ints, Ints]:
    """Each block's first and last own word. A junction's conjuncts count as its own."""
    packed, links = view.packed, view.packed.block_links
    first, last = (edge.take(packed.block_core) for edge in view.core_extent)
    junctions = np.flatnonzero(packed.block_conjuncts)
    opening, closing = links.child[links.first[junctions]], view.last_conjunct[junctions]
    first[junctions] = np.minimum(first[junctions], packed.block_start[opening])
    end = packed.block_start[closing] + packed.block_length[closing] - 1
    last[junctions] = np.maximum(last[junctions], end)
    return first, last


def _sides(view: BatchAttributes, first: Ints, last: Ints) -> Ints:
    """For each link, where the child stands."""
    packed, links = view.packed, view.packed.block_links
    start = packed.block_start.take(links.child)
    sides: Ints = (
        LEFT + (start > first.take(links.parent)) + (start > last.take(links.parent)).astype(int)
    )
    place = np.arange(len(start)) - links.first.take(links.parent)
    sides[place < packed.block_conjuncts.take(links.parent)] = CONJUNCT
    return sides


def with_roots(view: BatchAttributes) -> Uses:
    """The blocks of each candidate, and one more row for each candidate, which owns its root."""
    uses = view.packed.block_uses
    each = np.arange(uses.candidates)
    candidate, row = np.append(uses.candidate, each), np.append(uses.row, uses.rows + each)
    return Uses(candidate, row, uses.candidates, uses.rows + uses.candidates)


def arcs(view: BatchAttributes) -> Events:
    """The root, each dependent and each conjunct (`dep`), after its left sibling (`sib`) under
    its governor (`gov`); and a stop, which has no `dep`, for each side that can have any.

    `lex` lends the governor's word: a junction's nearest conjunct, or the conjunct before.
    """
    packed, links = view.packed, view.packed.block_links
    first, last = _own_extent(view)
    sides = _sides(view, first, last)
    groups = slot(links.parent, sides)
    possible = np.ones((len(first), KINDS), bool)
    possible[:, CONJUNCT] = packed.block_conjuncts > 0
    possible[:, INSIDE] = last > first
    stops = np.flatnonzero(possible)
    final = np.full(possible.size, -1)
    ends = np.flatnonzero(np.diff(groups, append=-1))
    final[groups[ends]] = links.child[ends]
    none = np.full(packed.candidates, -1)

    gov = np.concatenate([links.parent, slot_owner(stops), none])
    dep = np.concatenate([links.child, np.full(len(stops), -1), packed.candidate_block])
    sib = np.concatenate([previous(links.child, groups), final.take(stops), none])
    side = np.concatenate([sides, slot_kind(stops), np.full(len(none), ROOT)])
    owner = np.concatenate([gov[: len(gov) - len(none)], len(first) + np.arange(len(none))])
    lex = np.where(side == RIGHT, np.append(view.last_conjunct, -1).take(gov), gov)
    lex = np.where(side == CONJUNCT, sib, lex)
    head = np.append(packed.node_start.take(packed.block_head), 0)

    def distance(at: Ints) -> Ints:
        apart = bucket(head[dep[at]] - head[lex[at]])
        return np.where((dep[at] < 0) | (lex[at] < 0), 0, apart)

    return Events(
        with_roots(view),
        owner,
        hash_columns(*(view.identity.take(rows) for rows in (gov, dep, sib)), side),
        lambda at: head[np.where(dep[at] < 0, gov[at], dep[at])],
        {name: (view.blocks, rows) for name, rows in
         {"gov": gov, "dep": dep, "sib": sib, "lex": lex}.items()},
        {
            "side": lambda at: view.symbols(SIDES).take(side[at]),
            "distance": distance,
            "attached": lambda at: side[at] != CONJUNCT,
            "conjoined": lambda at: side[at] == CONJUNCT,
            "present": lambda at: dep[at] >= 0,
            "stop": lambda at: dep[at] < 0,
            "dependent": lambda at: (dep[at] >= 0) & (side[at] != CONJUNCT),
            "filled": lambda at: (dep[at] >= 0) & ((side[at] != CONJUNCT) | (sib[at] >= 0)),
        },
    )  # fmt: skip


def members(view: BatchAttributes) -> Events:
    """For each role, a block's words of that role in order (`next` after `last`), then a stop.

    The head word and the first functional word are left out, as the block's arc has them.
    """
    packed = view.packed
    blocks, distinct_row = distinct(view.identity[:-1])
    cores = packed.block_core[blocks]
    member = ranges(packed.core_first[cores], packed.core_size[cores])
    block, role = owners(packed.core_size[cores]), packed.core_roles[member]
    word, groups = view.member_position[member], slot(block, role)
    before = previous(word, groups)
    ends = np.flatnonzero(np.diff(groups, append=-1))
    final = np.full(KINDS * len(blocks), -1)
    final[groups[ends]] = word[ends]

    # A name is spelled out from its head, which is its last word, leftwards.
    after = previous(word[::-1], groups[::-1])[::-1]
    before = np.where(role == CONTENT, after, before)
    opens = np.flatnonzero((np.diff(groups, prepend=-1) != 0) & (role == CONTENT))
    final[groups[opens]] = word[opens]
    spelled = np.flatnonzero((before >= 0) | (role == PUNCTUATION) | (role == CONJUNCTION))
    stopped = (final >= 0).reshape(-1, KINDS)
    stopped[:, PUNCTUATION] = True
    stopped[:, CONJUNCTION] = packed.block_conjuncts[blocks] > 0
    stops = np.flatnonzero(stopped)

    owner = np.append(block[spelled], slot_owner(stops))
    role = np.append(role[spelled], slot_kind(stops))
    following = np.append(word[spelled], np.full(len(stops), -1))
    uses = packed.block_uses
    return Events(
        Uses(uses.candidate, distinct_row.take(uses.row), uses.candidates, len(blocks)),
        owner,
        None,
        lambda at: packed.node_start[packed.block_head[blocks[owner[at]]]],
        {
            "block": (view.blocks, blocks[owner]),
            "next": (view.words, following),
            "last": (view.words, np.append(before[spelled], final[stops])),
        },
        {
            "role": lambda at: view.symbols(ROLE_NAMES).take(role[at]),
            "content": lambda at: role[at] == CONTENT,
            "conjunction": lambda at: role[at] == CONJUNCTION,
            "grammatical": lambda at: (role[at] == FUNCTIONAL) | (role[at] == PUNCTUATION),
        },
    )


def lineages(view: BatchAttributes) -> Events:
    """Each right dependent or conjunct (`dep`) with its governor and grandparent (`top`)."""
    packed, links = view.packed, view.packed.block_links
    sides = _sides(view, *_own_extent(view))
    lower = np.flatnonzero((sides == RIGHT) | (sides == CONJUNCT))
    arity = np.bincount(links.parent[lower], minlength=len(packed.block_core))
    sizes = arity.take(links.child)
    below = lower.take(ranges((np.cumsum(arity) - arity).take(links.child), sizes))
    above = owners(sizes)
    top, gov, dep = links.parent.take(above), links.parent.take(below), links.child.take(below)
    upper, side = sides.take(above), sides.take(below)
    return Events(
        packed.block_uses,
        top,
        hash_columns(*(view.identity.take(rows) for rows in (top, gov, dep)), slot(upper, side)),
        lambda at: packed.node_start[packed.block_head[dep[at]]],
        {"top": (view.blocks, top), "gov": (view.blocks, gov), "dep": (view.blocks, dep)},
        {
            "upper": lambda at: view.symbols(SIDES).take(upper[at]),
            "side": lambda at: view.symbols(SIDES).take(side[at]),
        },
    )


def conjunct_pairs(view: BatchAttributes) -> Events:
    """Each conjunct (`second`) with the one before it (`first`), and how alike they are."""
    packed, links = view.packed, view.packed.block_links
    junctions = np.flatnonzero(packed.block_conjuncts > 1)
    sizes = packed.block_conjuncts[junctions] - 1
    link = ranges(links.first[junctions] + 1, sizes)
    junction, first, second = links.parent[link], links.child[link - 1], links.child[link]
    length = packed.block_length

    def same(name: str, at: Ints) -> Mask:
        return np.equal(view.blocks[name][first[at]], view.blocks[name][second[at]])

    def growth(at: Ints) -> Ints:
        return 1 + signed_bucket(length[second[at]] - length[first[at]])

    roles = {"junction": junction, "first": first, "second": second}
    likeness = ("word", "tag", "shape", "suffix", "marker", "frame")
    return Events(
        packed.block_uses,
        junction,
        hash_columns(view.identity.take(junction), first, second),
        lambda at: packed.block_start[second[at]],
        {name: (view.blocks, rows) for name, rows in roles.items()},
        {"growth": growth, **{f"same_{name}": partial(same, name) for name in likeness}},
    )


def frames(view: BatchAttributes) -> Events:
    """Each block with the sequence of its dependents and its length."""
    packed = view.packed
    rows = np.arange(len(packed.block_core))
    end = packed.block_start + packed.block_length - 1
    return Events(
        packed.block_uses,
        rows,
        hash_columns(view.identity[:-1], view.blocks["frame"][:-1], packed.block_start, end),
        lambda at: packed.node_start[packed.block_head[at]],
        {"block": (view.blocks, rows), "after": (view.words, view.neighbour(end, 1))},
        {"remaining": lambda at: bucket(view.words_after(end[at]))},
    )
