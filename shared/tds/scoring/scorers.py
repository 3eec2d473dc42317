"""Scoring a batch's candidates, by any scorer, and choosing among them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..batch.arrays import Floats, Keyed, on_grid
from ..batch.tables import Tables
from ..evaluation.metrics import METRICS
from ..events.families import BatchEvents
from ..events.items import Items, posterior
from ..trees.errors import ModelError, ScorerError
from .generative.steps import FACTORS
from .model import Model
from .plugins import Scorer, load_plugin, plugin_scores
from .tuned import dense_features

GENERATIVE_SCORERS: Mapping[str, tuple[str, ...]] = {
    "pcfg": ("pcfg",),
    "tds": ("generate", "expand", "fill"),
    "tds-tagged": ("generate", "expand", "fill", "pos", "chunk"),
}
_FACTORS_USED = {**GENERATIVE_SCORERS, "tuned": FACTORS}
BUILT_IN = ("parser", *GENERATIVE_SCORERS, "tuned")
AIMS = (*METRICS, "none")
"""What the tuned scorer minimises its risk for. With `none` it takes the highest score."""


def default_scorer(model: Model | None) -> str:
    """`tuned` for a model that has it, else `tds-tagged`."""
    return "tuned" if model and model.is_tuned else "tds-tagged"


def check_scorer(name: str, model: Model | None, aim: str = "f1") -> None:
    """Refuse a built-in scorer that the model cannot serve."""
    if aim not in AIMS:
        raise ScorerError(f"cannot aim at {aim!r}; choose one of {', '.join(AIMS)}")
    if name in BUILT_IN[1:] and model is None:
        raise ModelError(f"the scorer {name!r} needs a model; `tds train` writes one")
    if name == "tuned" and model and not model.is_tuned:
        raise ModelError("this model has no tuned scorer; train it with --tune KBEST GOLD")


@dataclass(frozen=True)
class Scores:
    """For each candidate: its `total`, the `parts` that add up to it, and the `merit` whose
    highest wins. The merit is the total, or for the tuned scorer the expected F-score."""

    total: Floats
    parts: dict[str, Floats]
    merit: Floats


class Scorers:
    """A model, and the plug-ins that have been started with it."""

    def __init__(self, model: Model | None) -> None:
        self.model = model
        self._plugins: dict[str, Scorer] = {}

    def plugin(self, name: str) -> Scorer:
        """A plug-in, started on first use."""
        if name not in self._plugins:
            self._plugins[name] = load_plugin(name, self.model)
        return self._plugins[name]

    def parts_used(self, names: Sequence[str]) -> Iterator[Keyed]:
        """The parts of the model in which some built-in scorers look things up."""
        if self.model is None:
            return
        factors = {factor for name in names for factor in _FACTORS_USED.get(name, ())}
        yield from (d for d in self.model._generative.distributions if d.step.factor in factors)
        if self.model._tuned and "tuned" in names:
            yield from self.model._tuned.sparse


class BatchScorer:
    """One batch under one model. What several scorers or values of k share is computed once."""

    def __init__(self, tables: Tables, scorers: Scorers, naming: bool = False) -> None:
        self._tables = tables
        self._scorers = scorers
        self._naming = naming
        self._factors: dict[str, Floats] = {}
        self._items: dict[str, Items] = {}

    def scores(self, name: str, k: int | None = None, aim: str = "f1") -> Scores:
        """Score each list as if it ended after `k` candidates."""
        tables = self._tables
        check_scorer(name, self._scorers.model, aim)
        if name not in BUILT_IN:
            total = plugin_scores(name, self._scorers.plugin(name), tables, k)
            return Scores(total, {}, total)
        if name == "parser" or not tables.candidates:
            return Scores(tables.parser_scores, {}, -tables.candidate_rank.astype(float))
        if name == "tuned":
            return self._tuned(k, aim)
        parts = self._logs(GENERATIVE_SCORERS[name])
        total = np.sum(list(parts.values()), axis=0)
        return Scores(total, parts, total)

    def scale_counts(self) -> list[int]:
        """How the lists' scores compare with those that the model was tuned on."""
        assert self._model._tuned is not None
        return self._model._tuned.scale_counts(self._tables)

    @property
    def _model(self) -> Model:
        assert self._scorers.model is not None
        return self._scorers.model

    @cached_property
    def events(self) -> BatchEvents:
        """The batch's events under the model's vocabulary."""
        return BatchEvents(self._tables, self._model._generative.known, self._naming)

    def _logs(self, names: Iterable[str]) -> dict[str, Floats]:
        missing = [name for name in names if name not in self._factors]
        self._factors |= self._model._generative.factors(self.events, missing)
        return {name: self._factors[name] for name in names}

    def _items_of(self, metric: str) -> Items:
        if metric not in self._items:
            self._items[metric] = (
                Items.brackets(self.events.view)
                if metric == "f1"
                else Items.of_structures(self._tables, metric)
            )
        return self._items[metric]

    @cached_property
    def _sparse(self) -> dict[str, Floats]:
        assert self._model._tuned is not None
        return self._model._tuned.sparse_scores(self.events)

    @cached_property
    def _claims(self) -> dict[str, Floats]:
        """Like the generative factors, these are given against the first-best's."""
        tuned, tables = self._model._tuned, self._tables
        totals = tuned.network.totals(self.events) if tuned and tuned.network else {}
        first = tables.first_candidate.take(tables.candidate_sentence)
        return {family: values - values.take(first) for family, values in totals.items()}

    def _tuned(self, k: int | None, aim: str) -> Scores:
        tuned = self._model._tuned
        assert tuned is not None
        dense = dense_features(self._items_of("f1"), self._logs(FACTORS), tuned.typical_gap, k)
        dense |= self._claims
        parts = {name: on_grid(weight * dense[name]) for name, weight in tuned.dense.items()}
        parts |= self._sparse
        total = np.sum(list(parts.values()), axis=0)
        if aim == "none":
            return Scores(total, parts, total)
        shares = posterior(self._tables, tuned.sharpness * total, k)
        return Scores(total, parts, self._items_of(aim).gains(shares))
