"""Scoring a batch's candidates, by any scorer."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tds.core.arrays import Floats, Keyed, quantise
from tds.core.errors import ModelError, ScorerError, TdsError, describe_error
from tds.evaluation.metrics import METRICS
from tds.forest.packed_forest import PackedForest
from tds.text.segmenter import Segmenter

from ..events.families import EMPTY_VOCABULARY, BatchEvents
from ..events.part_scores import PrunedScores
from .component import Component
from .contents import FITTED_SCORERS, GENERATIVE_SCORERS, LinearModel, lacking_scorer
from .encoder.component import Encoder
from .lists.features import ListFeatures
from .model import Model, contents_of
from .plugin_score import PluginScore
from .plugin_setup import PluginSetup, installed
from .plugins import Scorer, find_plugin, load_plugin, plugin_scores

BUILT_IN = ("parser", *GENERATIVE_SCORERS, *FITTED_SCORERS)
AIMS = (*METRICS, "none")
"""What a fitted scorer minimises its risk for. With `none` it takes the highest score."""


def default_scorer(model: Model | None) -> str:
    """The first of `tuned`, `encoder` and `tds-tagged` that the model has."""
    fitted = contents_of(model).fitted if model else {}
    return next((name for name in ("tuned", "encoder") if name in fitted), "tds-tagged")


@dataclass(frozen=True)
class Scores:
    """For each candidate, its `total` and the weighted `features` that add up to it."""

    total: Floats
    features: dict[str, Floats]


class Scorers:
    """A model, and the plug-ins that have been started with it."""

    def __init__(self, model: Model | None, setup: PluginSetup | None = None) -> None:
        self.model, self.setup = model, setup or PluginSetup()
        self.contents = None if model is None else contents_of(model)
        self._plugins: dict[tuple[str, PluginSetup], Scorer] = {}

    def plugin(self, name: str, setup: PluginSetup) -> Scorer:
        """A plug-in, started on first use."""
        if (name, setup) not in self._plugins:
            known = replace(setup, classes=self.setup.classes | setup.classes)
            self._plugins[name, setup] = load_plugin(name, self.model, known)
        return self._plugins[name, setup]

    def __reduce__(self) -> tuple[object, ...]:
        """Another process starts its own plug-ins."""
        return Scorers, (self.model, self.setup)

    @property
    def device(self) -> str:
        """Where the model's encoder runs."""
        encoder = self.contents.component(Encoder) if self.contents else None
        return encoder.device if encoder else "cpu"

    def resolve(self, name: str | None, aim: str = "f1", default: str | None = None) -> str:
        """A scorer as the user named it, or the default. Refuses what the model cannot serve."""
        if aim not in AIMS:
            raise ScorerError(f"cannot aim at {aim!r}; choose one of {', '.join(AIMS)}")
        if name in BUILT_IN and name in installed():
            raise ScorerError(f"a plug-in is named {name!r}, as a built-in scorer is; rename it")
        self.linear_model(name := name or default or default_scorer(self.model))
        return name

    def segmenter(self, is_tokenized: bool) -> Segmenter | None:
        """The model's, unless the text needs none."""
        return None if is_tokenized or not self.contents else self.contents.segmenter

    def linear_models(self, names: Sequence[str]) -> list[LinearModel]:
        """Those of some scorers that have one."""
        return list(filter(None, map(self.linear_model, names)))

    def plugin_names(self, names: Sequence[str]) -> list[str]:
        """The plug-ins that some scorers are, or have as components."""
        inside = [each for m in self.linear_models(names) for each in m.components]
        components = [each.name for each in inside if isinstance(each, PluginScore)]
        return sorted({*components, *names} - {*BUILT_IN})

    @contextmanager
    def blaming_plugins(self, names: Sequence[str], where: str = "") -> Iterator[None]:
        """An error that is not ours, even `sys.exit`, is a plug-in's if any is at work."""
        try:
            yield
        except (TdsError, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:
            if not self.plugin_names(names):
                raise
            raise ScorerError(f"the scorer failed{where}: {describe_error(error)}") from error

    def check_runnable(self, names: Sequence[str]) -> None:
        """Refuse, before any input is read, scorers that need what is not installed here."""
        for name in self.plugin_names(names):
            find_plugin(name, self.setup)

    def linear_model(self, name: str) -> LinearModel | None:
        """None for the parser and for a plug-in. Refuses a scorer that the model cannot serve."""
        if name == "parser" or name not in BUILT_IN:
            return None
        if self.contents is None:
            raise ModelError(f"the scorer {name!r} needs a model: en, or one from `tds train`")
        if (linear_model := self.contents.linear_model(name)) is None:
            raise lacking_scorer(name)
        return linear_model

    def encoder(self) -> Encoder:
        """The model's, for parsing."""
        if not (self.contents and (encoder := self.contents.component(Encoder))):
            raise ModelError(
                "parsing needs a ready model, such as en, or one from `tds train TREEBANK "
                "--encoder NAME`"
            )
        return encoder

    def look_ups(self, names: Sequence[str]) -> Iterator[Keyed]:
        """The tables in which some scorers look things up."""
        for linear_model in self.linear_models(names):
            for component, features in linear_model.uses():
                yield from component.look_ups(features)


class BatchScorer:
    """One batch under one model. What several scorers or values of k share is computed once."""

    def __init__(
        self,
        packed: PackedForest,
        scorers: Scorers,
        keeps_names: bool = False,
        pruned_scores: PrunedScores | None = None,
    ) -> None:
        self.packed, self.scorers = packed, scorers
        known = scorers.contents.generative.known if scorers.contents else EMPTY_VOCABULARY
        self.events = BatchEvents(packed, known, keeps_names, pruned_scores, self._plugin_scores)
        self._features: dict[tuple[Component, int | None], dict[str, Floats]] = {}

    def _plugin_scores(self, name: str, setup: PluginSetup, k: int | None) -> Floats:
        @cache
        def built_in(other: str) -> Floats:
            if other not in BUILT_IN or name in self.scorers.plugin_names([other]):
                raise ScorerError(f"the plug-in {name!r} cannot ask for the score {other!r}")
            return self.scores(self.scorers.resolve(other), k).total

        return plugin_scores(name, self.scorers.plugin(name, setup), self.packed, k, built_in)

    def scores(self, name: str, k: int | None = None) -> Scores:
        """Score each list as if it ended after `k` candidates."""
        linear_model = self.scorers.linear_model(name)
        if name not in BUILT_IN:
            return Scores(self._plugin_scores(name, self.scorers.setup, k), {})
        if linear_model is None or not self.packed.candidates:
            return Scores(self.packed.parser_scores, {})
        found = self.features(linear_model, k)
        features = {name: quantise(w * found[name]) for name, w in linear_model.weights.items()}
        return Scores(np.sum(list(features.values()), axis=0), features)

    def features(self, linear_model: LinearModel, k: int | None = None) -> dict[str, Floats]:
        """A scorer's features before their weights."""
        found = {}
        for component, features in linear_model.uses():
            depth = k if component.depends_on_k else None
            known = self._features.setdefault((component, depth), {})
            if missing := [feature for feature in features if feature not in known]:
                known |= component.score(self.events, missing, k)
            relative = component.against_first_best and linear_model.inverse_temperature is not None
            for name in features:
                found[name] = known[name] - (
                    self.packed.of_first_best(known[name]) if relative else 0
                )
        return found

    def spread_counts(self, names: Sequence[str]) -> list[int]:
        """How the lists' scores compare with those that any of these scorers was tuned on."""
        for linear_model in self.scorers.linear_models(names):
            if list_features := linear_model.component(ListFeatures):
                return list_features.spread_counts(self.packed)
        return [0, 0, 0]
