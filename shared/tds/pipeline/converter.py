"""The converter stage: k-best lists in, a packed forest of trees and their TDS out."""

from ..batch.packed_forest import PackedForest
from .data import Batch, Converted, Parsed


def convert(given: Batch | Parsed) -> Converted:
    """Convert each distinct phrase of each list once."""
    pruned_scores = given.pruned_scores if isinstance(given, Parsed) else None
    return Converted(PackedForest.from_lists(given.lists), pruned_scores)
