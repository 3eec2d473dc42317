"""The families of events by name, each built at most once for a batch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..batch.arrays import KeyTable
from ..batch.tables import Tables
from . import blocks, claims, phrases, tokens
from .columns import Events
from .items import Items
from .view import View

FAMILIES: Mapping[str, Callable[[View], Events]] = {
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
    "bracket claims": claims.bracket_claims,
    "link claims": claims.link_claims,
    "tag claims": claims.tag_claims,
    "chain claims": claims.chain_claims,
    "governor claims": claims.governor_claims,
    "junction claims": claims.junction_claims,
}
NO_WORDS = KeyTable(np.zeros(0, np.uint64), np.zeros(0))
"""A vocabulary for events that look at no words."""


class BatchEvents:
    """All that happens in a batch's candidates."""

    def __init__(self, tables: Tables, vocabulary: KeyTable, naming: bool = False) -> None:
        self.tables = tables
        self.view = View(tables, vocabulary, naming)
        self.notes: dict[str, Any] = {}
        """What a component has worked out about the batch, under its kind."""
        self._built: dict[str, Events] = {}
        self._items: dict[str, Items] = {}

    def __getitem__(self, family: str) -> Events:
        if family not in self._built:
            self._built[family] = FAMILIES[family](self.view)
        return self._built[family]

    def items(self, metric: str) -> Items:
        """What a metric matches in each candidate."""
        if metric not in self._items:
            self._items[metric] = (
                Items.brackets(self.view)
                if metric == "f1"
                else Items.of_structures(self.tables, metric)
            )
        return self._items[metric]
