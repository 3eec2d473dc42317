"""One event for each word of each candidate: its tag and its chunk tag, among its neighbours."""

import numpy as np

from tds.core.arrays import Ints, Uses, hash_columns, offsets, owners, ranges
from tds.forest.packing import PUNCTUATION

from .columns import Events
from .view import BatchAttributes

CHUNK_TAGS = ["N", "I", "-N", "+I", "C", "O"]
_OPENS, _CONTINUES, _OPENS_INSIDE, _RETURNS, _JUNCTION, _OUTSIDE = range(6)


def _word_members(view: BatchAttributes) -> tuple[Ints, Ints]:
    """For every word of every candidate, end to end, its item of `core_leaves`; and each
    candidate's number of words."""
    packed, uses = view.packed, view.packed.block_uses
    lengths = packed.sentence_words.take(packed.candidate_sentence)
    shift = offsets(lengths)[:-1] - packed.first_word.take(packed.candidate_sentence)
    cores = packed.block_core.take(uses.row)
    sizes = packed.core_size.take(cores)
    member = ranges(packed.core_first.take(cores), sizes)
    ordered = np.empty(len(member), np.int64)
    ordered[np.repeat(shift.take(uses.candidate), sizes) + view.member_position.take(member)] = (
        member
    )
    return ordered, lengths


def _chunk_tags(view: BatchAttributes, member: Ints) -> Ints:
    """Punctuation is passed over: "the previous word" is the last one that is none."""
    packed, core = view.packed, view.member_core
    in_junction = np.zeros(len(packed.core_size), bool)
    in_junction[packed.block_core] = packed.block_conjuncts > 0
    first, last = (edge.take(core) for edge in view.core_extent)
    alone = np.where(view.member_position == first, _OPENS, _CONTINUES)
    alone[in_junction.take(core)] = _JUNCTION
    alone[packed.core_roles == PUNCTUATION] = _OUTSIDE
    unfinished = (view.member_position < last) & (alone <= _CONTINUES)

    tags = alone.take(member)
    words = np.flatnonzero(tags != _OUTSIDE)
    spoken, own = member.take(words), tags.take(words)
    cores = core.take(spoken)
    inside = (own[1:] == _OPENS) & unfinished.take(spoken[:-1])
    returns = (own[1:] == _CONTINUES) & (cores[1:] != cores[:-1])
    tags[words[1:][inside]] = _OPENS_INSIDE
    tags[words[1:][returns]] = _RETURNS
    return tags


def tokens(view: BatchAttributes) -> Events:
    """Each word (`this`) with the two before it (`back1`, `back2`) and the one `ahead`."""
    packed = view.packed
    member, lengths = _word_members(view)
    chunk, leaf = _chunk_tags(view, member), packed.core_leaves.take(member)
    bounds = offsets(lengths)
    back1, ahead = np.roll(leaf, 1), np.roll(leaf, -1)
    back1[bounds[:-1]] = ahead[bounds[1:] - 1] = -1
    back2 = np.roll(back1, 1)
    back2[bounds[:-1]] = -1
    each = np.arange(packed.candidates)
    return Events(
        Uses(each, each, len(each), len(each)),
        owners(lengths),
        hash_columns(leaf, chunk, back1, back2, ahead),
        lambda at: packed.node_start[leaf[at]],
        {name: (view.nodes, rows) for name, rows in
         {"this": leaf, "back1": back1, "back2": back2, "ahead": ahead}.items()},
        {"chunk": lambda at: view.symbols(CHUNK_TAGS).take(chunk[at])},
    )  # fmt: skip
