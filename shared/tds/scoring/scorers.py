"""Scoring a batch's candidates, by any scorer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..batch.arrays import Floats, Keyed, on_grid
from ..batch.tables import Tables
from ..events.families import NO_WORDS, BatchEvents
from ..trees.errors import ModelError, ScorerError
from ..trees.extras import require_extra
from .component import Component
from .contents import FITTED_SCORERS, GENERATIVE_SCORERS, Recipe
from .encoder.component import Encoder
from .lists.features import ListFeatures
from .model import Model, contents_of
from .plugin_score import PluginScore
from .plugins import Scorer, find_plugin, load_plugin, plugin_scores
from .setup import Setup

BUILT_IN = ("parser", *GENERATIVE_SCORERS, *FITTED_SCORERS)


def default_scorer(model: Model | None) -> str:
    """The first of `tuned`, `encoder` and `tds-tagged` that the model has."""
    fitted = contents_of(model).fitted if model else {}
    return next((name for name in ("tuned", "encoder") if name in fitted), "tds-tagged")


@dataclass(frozen=True)
class Scores:
    """For each candidate, its `total` and the `parts` that add up to it."""

    total: Floats
    parts: dict[str, Floats]


class Scorers:
    """A model, and the plug-ins that have been started with it."""

    def __init__(self, model: Model | None, setup: Setup | None = None) -> None:
        self.model, self.setup = model, setup or Setup()
        self.contents = None if model is None else contents_of(model)
        self._plugins: dict[tuple[str, Setup], Scorer] = {}

    def plugin(self, name: str, setup: Setup) -> Scorer:
        """A plug-in, started on first use."""
        if (name, setup) not in self._plugins:
            known = replace(setup, classes=self.setup.classes | setup.classes)
            self._plugins[name, setup] = load_plugin(name, self.model, known)
        return self._plugins[name, setup]

    def plugin_names(self, names: Sequence[str]) -> list[str]:
        """The plug-ins that some scorers are, or have as components."""
        inside = [each for r in map(self.recipe, names) if r for each in r.components]
        components = [each.name for each in inside if isinstance(each, PluginScore)]
        return sorted({*components, *(name for name in names if name not in BUILT_IN)})

    def check_runnable(self, names: Sequence[str]) -> None:
        """Refuse, before any input is read, scorers that need what is not installed here."""
        for name in self.plugin_names(names):
            find_plugin(name, self.setup)
        if any(recipe.component(Encoder) for recipe in filter(None, map(self.recipe, names))):
            require_extra("neural", "a model with an encoder")

    def recipe(self, name: str) -> Recipe | None:
        """None for the parser and for a plug-in. Refuses a scorer that the model cannot serve."""
        if name not in BUILT_IN[1:]:
            return None
        if self.contents is None:
            raise ModelError(f"the scorer {name!r} needs a model; `tds train` writes one")
        if (recipe := self.contents.recipe(name)) is None:
            raise ModelError(
                f"this model has no {name} scorer; train it with {FITTED_SCORERS[name]}"
            )
        return recipe

    def encoder(self) -> Encoder:
        """The model's, for parsing."""
        if not (self.contents and (encoder := self.contents.component(Encoder))):
            raise ModelError("parsing needs a model from `tds train TREEBANK --encoder NAME`")
        return encoder

    def look_ups(self, names: Sequence[str]) -> Iterator[Keyed]:
        """The tables in which some scorers look things up."""
        for recipe in filter(None, map(self.recipe, names)):
            for component, parts in recipe.uses():
                yield from component.look_ups(parts)


class BatchScorer:
    """One batch under one model. What several scorers or values of k share is computed once."""

    def __init__(self, tables: Tables, scorers: Scorers, naming: bool = False) -> None:
        self.tables = tables
        self.scorers = scorers
        self._naming = naming
        self._parts: dict[tuple[Component, int | None], dict[str, Floats]] = {}

    @cached_property
    def events(self) -> BatchEvents:
        """The batch's events under the model's vocabulary."""
        contents = self.scorers.contents
        known = contents.generative.known if contents else NO_WORDS
        events = BatchEvents(self.tables, known, self._naming)
        events.notes[PluginScore.kind] = self._plugin_scores
        return events

    def _plugin_scores(self, name: str, setup: Setup, k: int | None) -> Floats:
        @cache
        def built_in(other: str) -> Floats:
            if other not in BUILT_IN or name in self.scorers.plugin_names([other]):
                raise ScorerError(f"the plug-in {name!r} cannot ask for the score {other!r}")
            return self.scores(other, k).total

        return plugin_scores(name, self.scorers.plugin(name, setup), self.tables, k, built_in)

    def scores(self, name: str, k: int | None = None) -> Scores:
        """Score each list as if it ended after `k` candidates."""
        recipe = self.scorers.recipe(name)
        if name not in BUILT_IN:
            return Scores(self._plugin_scores(name, self.scorers.setup, k), {})
        if recipe is None or not self.tables.candidates:
            return Scores(self.tables.parser_scores, {})
        found = self.parts(recipe, k)
        parts = {part: on_grid(weight * found[part]) for part, weight in recipe.weights.items()}
        return Scores(np.sum(list(parts.values()), axis=0), parts)

    def parts(self, recipe: Recipe, k: int | None = None) -> dict[str, Floats]:
        """A scorer's parts before their weights."""
        found = {}
        for component, parts in recipe.uses():
            known = self._parts.setdefault((component, k if component.depends_on_k else None), {})
            if missing := [part for part in parts if part not in known]:
                known |= component.score(self.events, missing, k)
            relative = component.against_first_best and recipe.sharpness is not None
            for part in parts:
                found[part] = known[part] - (
                    self.tables.of_first_best(known[part]) if relative else 0
                )
        return found

    def scale_counts(self, names: Sequence[str]) -> list[int]:
        """How the lists' scores compare with those that any of these scorers was tuned on."""
        for recipe in filter(None, map(self.scorers.recipe, names)):
            if features := recipe.component(ListFeatures):
                return features.scale_counts(self.tables)
        return [0, 0, 0]
