"""The converter stage: k-best lists in, a packed forest of trees and their TDS out."""

from ..batch.packed_forest import PackedForest
from .data import Batch, Converted, Parsed


def convert(given: Batch | Parsed) -> Converted:
    """Convert each distinct phrase of each list once."""
    packed = PackedForest.from_lists(given.lists)
    if isinstance(given, Parsed):
        return Converted(packed, given.pruned_scores, given.runtime)
    return Converted(packed)
