"""The converter stage: k-best lists in, a packed forest of trees and their TDS out."""

from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.span_lists import SpanList

from .data import Batch, Converted, Parsed
from .plan import Plan


def convert(given: Batch | Parsed, plan: Plan) -> Converted:
    """Convert each distinct phrase of each list once. Where the parser found only one likely tree
    there is nothing to choose, so its list is left empty here, unless the plan wants all scores."""
    if isinstance(given, Batch):
        return Converted(PackedForest.from_lists(given.lists))
    none = SpanList([], None)
    lists = (each if each.trees[1:] or plan.scores_all else none for each in given.lists)
    return Converted(PackedForest.from_lists(lists), given)
