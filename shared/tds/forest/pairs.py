"""Two small numbers in one: a row with one of its four roles or sides, or two categories."""

from typing import Final, TypeVar

from tds.core.arrays import Ints

KINDS: Final = 4
N = TypeVar("N", int, Ints)


def slot(owner: Ints, kind: Ints) -> Ints:
    """One number for each row and kind. A row's `KINDS` slots lie together."""
    return KINDS * owner + kind


def slot_owner(slots: Ints) -> Ints:
    """The row of each slot."""
    return slots // KINDS


def slot_kind(slots: Ints) -> Ints:
    """The kind of each slot."""
    return slots % KINDS


def original_category(pair: N) -> N:
    """The first category of a pair, as `packing.category_pair` makes it."""
    return pair // KINDS


def derived_category(pair: N) -> N:
    """The second."""
    return pair % KINDS
