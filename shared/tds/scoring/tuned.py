"""The log-linear reranker: dense features, sparse features and their weights."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..batch.arrays import Floats, Keyed, Keys, on_grid
from ..batch.tables import Tables
from ..events.columns import Events
from ..events.families import BatchEvents
from ..events.items import Items, posterior
from .lstm.network import Network
from .scale import TOLERANCE
from .sparse.templates import Template

FLOOR = -40.0
"""A candidate counts as at most this far below the first-best, even if its score is -Infinity."""
_CONSENSUS = {"consensus": 1.0, "broad consensus": 0.3}
_COMPARED = 5


def parser_margins(tables: Tables, typical_gap: float) -> Floats:
    """Each parser score less its list's best. An unscored list gets the margins that are typical
    of its ranks, which grow as the logarithm of the rank; so does every list if the tuning lists
    had no scores."""
    scores = tables.parser_scores
    best = scores.take(tables.first_candidate.take(tables.candidate_sentence))
    with np.errstate(invalid="ignore", over="ignore"):
        margins = np.where(scores == best, 0.0, np.maximum(scores - best, FLOOR))
    imputed = -(typical_gap or 1.0) * np.log1p(tables.candidate_rank)
    return on_grid(np.where(np.isnan(scores) | (typical_gap == 0), imputed, margins))


def score_gaps(lists: Iterable[Sequence[float] | None]) -> Floats:
    """The scale of each list's scores: how far they fall by the fifth, over the log of its rank."""
    tops = [scores[:_COMPARED] for scores in lists if scores and len(scores) > 1]
    gaps = np.array([(top[0] - top[-1]) / math.log(len(top)) for top in tops])
    finite: Floats = gaps[np.isfinite(gaps)]
    return finite


def dense_features(
    brackets: Items, factors: Mapping[str, Floats], typical_gap: float, k: int | None
) -> dict[str, Floats]:
    """The parser's score and rank, each generative factor, and how well the list's first `k`
    support the candidate's brackets."""
    tables = brackets.tables
    margins = parser_margins(tables, typical_gap)
    first = tables.first_candidate.take(tables.candidate_sentence)
    return {
        "parser": margins,
        "rank": on_grid(np.log1p(tables.candidate_rank)),
        "first-best": (tables.candidate_rank == 0).astype(float),
        **{name: logs - logs.take(first) for name, logs in factors.items()},
        **{
            name: brackets.support(posterior(tables, scale * margins, k))
            for name, scale in _CONSENSUS.items()
        },
    }


@dataclass(frozen=True, eq=False)
class Weights(Keyed):
    """The weights of one template's features, by sorted key."""

    template: Template
    keys: Keys
    values: NDArray[np.float32]

    def of(self, events: Events) -> Floats:
        """The weight that each event gets from this template."""
        weights = np.zeros(events.size)
        self.add_to(weights, events)
        return weights

    def add_to(self, totals: Floats, events: Events) -> None:
        """Add those weights to a total for each event."""
        chosen = events.select(self.template.condition)
        hits, values = self.table().find(events.keys("feature", self.template.columns, chosen))
        totals[hits if chosen is None else chosen[hits]] += values


@dataclass(frozen=True, eq=False)
class Tuned:
    """A fitted reranker. A score times `sharpness` is a log-probability within its list.

    `dense` has the weights of `dense_features` and of the network's families of claims.
    `typical_gap` is the median of `score_gaps` over the tuning lists, or 0 if they had no scores.
    """

    dense: dict[str, float]
    sparse: tuple[Weights, ...]
    network: Network | None
    sharpness: float
    typical_gap: float

    def sparse_scores(self, batch: BatchEvents) -> dict[str, Floats]:
        """For each group of templates, each candidate's sum of weights."""
        by_family: dict[tuple[str, str], Floats] = {}
        for weights in self.sparse:
            group, family = weights.template[:2]
            if (group, family) not in by_family:
                by_family[group, family] = np.zeros(batch[family].size)
            weights.add_to(by_family[group, family], batch[family])
        scores: dict[str, Floats] = {}
        for (group, family), values in by_family.items():
            name = f"{group} features"
            scores[name] = scores.get(name, 0) + batch[family].totals(values)
        return scores

    def scale_counts(self, tables: Tables) -> list[int]:
        """How many lists have scores to compare, and how many of those are spread much more
        widely, and much more narrowly, than the tuning lists."""
        if not self.typical_gap:
            return [0, 0, 0]
        scores = tables.parser_scores.tolist()
        gaps = score_gaps(scores[start:end] for start, end in pairwise(tables.first_candidate))
        ratios = gaps / self.typical_gap
        wide, narrow = ratios > TOLERANCE, ratios < 1 / TOLERANCE
        return [len(ratios), int(wide.sum()), int(narrow.sum())]
