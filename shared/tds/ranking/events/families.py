"""The families of events by name, each built at most once for a batch."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from tds.core.arrays import Floats, KeyTable
from tds.forest.packed_forest import PackedForest

from . import blocks, parts, phrases, tokens
from .columns import Events
from .items import MetricItems
from .part_scores import PrunedScores
from .view import BatchAttributes

FAMILIES: Mapping[str, Callable[[BatchAttributes], Events]] = {
    "arcs": blocks.arcs,
    "members": blocks.members,
    "lineages": blocks.lineages,
    "conjunct pairs": blocks.conjunct_pairs,
    "frames": blocks.frames,
    "tokens": tokens.tokens,
    "rules": phrases.rules,
    "leaves": phrases.leaves,
    "spans": phrases.spans,
    "children": phrases.children,
    "nestings": phrases.nestings,
    "bracket claims": parts.brackets,
    "link claims": parts.links_between_blocks,
    "tag claims": parts.tags,
    "chain claims": parts.chains,
    "governor claims": parts.governors,
    "junction claims": parts.junctions,
}
"""Models store these names and hash them into keys, so they stay. A "claim" is a part."""
EMPTY_VOCABULARY = KeyTable(np.zeros(0, np.uint64), np.zeros(0))
"""A vocabulary for events that look at no words."""


class BatchEvents:
    """All that happens in a batch's candidates.

    `pruned_scores` are the encoder's for its words, if they are known already. `plugin_scores`
    runs a plug-in on the batch. `keeps_names` keeps the text of every key, for explanations.
    """

    def __init__(
        self,
        packed: PackedForest,
        vocabulary: KeyTable,
        keeps_names: bool = False,
        pruned_scores: PrunedScores | None = None,
        plugin_scores: Callable[..., Floats] | None = None,
    ) -> None:
        self.packed, self._vocabulary, self._keeps_names = packed, vocabulary, keeps_names
        self.pruned_scores, self.plugin_scores = pruned_scores, plugin_scores
        self._built: dict[str, Events] = {}
        self._items: dict[str, MetricItems] = {}

    @cached_property
    def view(self) -> BatchAttributes:
        """Those of its words, nodes and blocks."""
        return BatchAttributes(self.packed, self._vocabulary, self._keeps_names)

    def __getitem__(self, family: str) -> Events:
        if family not in self._built:
            self._built[family] = FAMILIES[family](self.view)
        return self._built[family]

    def items(self, metric: str) -> MetricItems:
        """What a metric matches in each candidate."""
        if metric not in self._items:
            self._items[metric] = (
                MetricItems.brackets(self.view)
                if metric == "f1"
                else MetricItems.of_structures(self.packed, metric)
            )
        return self._items[metric]
