"""What a model holds: components, and the scorers that are weighted sums of their features."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tds.core.arrays import Keys
from tds.core.errors import ModelError
from tds.text.segmenter import Segmenter

from .component import Component
from .generative.factors import Generative

GENERATIVE_SCORERS: Mapping[str, tuple[str, ...]] = {
    "pcfg": ("pcfg",),
    "tds": ("generate", "expand", "fill"),
    "tds-tagged": ("generate", "expand", "fill", "pos", "chunk"),
}
FITTED_SCORERS = {"tuned": "--tune KBEST GOLD", "encoder": "--encoder", "parse": "--encoder"}
"""The scorers that only some models have, and the option of `tds train` that gives each."""

C = TypeVar("C", bound=Component)


def lacking_scorer(name: str) -> ModelError:
    """The error for a fitted scorer that a model does not have."""
    return ModelError(f"this model has no {name} scorer; train it with {FITTED_SCORERS[name]}")


def fingerprints(keys: Iterable[int]) -> Keys:
    """Some sentences' keys, sorted and each once."""
    return np.array(sorted(set(keys)), np.uint64)


class Fusion(NamedTuple):
    """A bracket's probability is the encoder's times `mix`, plus its share of the list times the
    rest. It is kept if that is above `threshold`."""

    mix: float = 0.7
    threshold: float = 0.45


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A scorer: some components, and a weight for each of their features that it uses.

    A fitted one has an `inverse_temperature`, which makes its scores log-probabilities in a list.
    """

    components: tuple[Component, ...]
    weights: dict[str, float]
    inverse_temperature: float | None = None
    fusion: Fusion | None = None

    def uses(self) -> Iterator[tuple[Component, list[str]]]:
        """Each component with those of its features that have a weight."""
        return ((c, [name for name in c.features if name in self.weights]) for c in self.components)

    def component(self, kind: type[C]) -> C | None:
        """Its component of one kind."""
        return next((each for each in self.components if isinstance(each, kind)), None)

    def with_component(self, new: Component) -> "LinearModel":
        """With that in the place of any of its kind."""
        components = (new if each.kind == new.kind else each for each in self.components)
        return replace(self, components=tuple(components))


@dataclass(frozen=True, eq=False)
class ModelContents:
    """The generative model, which also says what words are rare, and the `fitted` scorers.

    `sentences` is the size of the treebank, and `tuning` records what was picked on held-out lists.
    `origin` says how it was made. `trained_on` and `tuned_on` are sorted fingerprints of sentences.
    """

    generative: Generative
    sentences: int
    fitted: Mapping[str, LinearModel] = field(default_factory=dict)
    tuning: dict[str, float] = field(default_factory=dict)
    origin: dict[str, Any] = field(default_factory=dict)
    trained_on: Keys = field(default_factory=lambda: fingerprints(()))
    tuned_on: Keys = field(default_factory=lambda: fingerprints(()))
    segmenter: Segmenter | None = None

    def linear_model(self, scorer: str) -> LinearModel | None:
        """A built-in scorer, if this model has it."""
        if scorer in GENERATIVE_SCORERS:
            return LinearModel((self.generative,), dict.fromkeys(GENERATIVE_SCORERS[scorer], 1.0))
        return self.fitted.get(scorer)

    @property
    def components(self) -> list[Component]:
        """Each one once, the generative model first."""
        used = (each for linear_model in self.fitted.values() for each in linear_model.components)
        return list(dict.fromkeys([self.generative, *used]))

    def component(self, kind: type[C]) -> C | None:
        """Its component of one kind."""
        return next((each for each in self.components if isinstance(each, kind)), None)

    def with_component(self, new: Component) -> "ModelContents":
        """With that in the place of any of its kind."""
        fitted = {name: each.with_component(new) for name, each in self.fitted.items()}
        generative = new if isinstance(new, Generative) else self.generative
        return replace(self, generative=generative, fitted=fitted)

    def only_for(self, scorers: Collection[str]) -> "ModelContents":
        """Without what these scorers cannot use. A plug-in may use anything."""
        if not set(scorers) <= {"parser", *GENERATIVE_SCORERS, *self.fitted}:
            return self
        fitted = {name: each for name, each in self.fitted.items() if name in scorers}
        segmenter, tuning = (
            self.segmenter if "parse" in fitted else None,
            self.tuning if fitted else {},
        )
        return replace(self, fitted=fitted, tuning=tuning, segmenter=segmenter)
