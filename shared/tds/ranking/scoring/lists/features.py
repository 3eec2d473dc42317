"""The parser's score and rank, and the support that a candidate's brackets have in its list."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from tds.core.arrays import Floats, quantise
from tds.forest.packed_forest import PackedForest

from ...events.families import BatchEvents
from ...events.items import posterior
from ..archive import Reader, Record, Writer
from ..component import Component
from .scale import TOLERANCE

_COMPARED = 5


def score_gaps(lists: Iterable[Sequence[float] | None]) -> Floats:
    """The scale of each list's scores: how far they fall by the fifth, over the log of its rank."""
    tops = [scores[:_COMPARED] for scores in lists if scores and len(scores) > 1]
    gaps = np.array([(top[0] - top[-1]) / math.log(len(top)) for top in tops])
    finite: Floats = gaps[np.isfinite(gaps)]
    return finite


def typical_gap(lists: Iterable[Sequence[float] | None]) -> float:
    """The median of `score_gaps`, or 0 if the lists have no scores."""
    gaps = score_gaps(lists)
    return float(np.median(gaps)) if len(gaps) else 0.0


@dataclass(frozen=True, eq=False)
class ListFeatures(Component):
    """`typical_gap` is that of the tuning lists. A candidate counts as at most `floor` below the
    first-best, even if its score is -Infinity. Each feature in `consensus` weighs the list by the
    parser's scores times a factor."""

    kind: ClassVar[str] = "list features"
    depends_on_k: ClassVar[bool] = True
    OWN: ClassVar[tuple[str, ...]] = ("parser", "rank", "first-best")

    typical_gap: float
    floor: float = -40.0
    consensus: dict[str, float] = field(
        default_factory=lambda: {"consensus": 1.0, "broad consensus": 0.3}
    )

    @property
    def features(self) -> Sequence[str]:
        return [*self.OWN, *self.consensus]

    def margins(self, packed: PackedForest) -> Floats:
        """Each parser score less its list's best. An unscored list gets the margins that are
        typical of its ranks, which grow as the logarithm of the rank; so does every list if the
        tuning lists had no scores."""
        scores = packed.parser_scores
        best = packed.of_first_best(scores)
        with np.errstate(invalid="ignore", over="ignore"):
            margins = np.where(scores == best, 0.0, np.maximum(scores - best, self.floor))
        imputed = -(self.typical_gap or 1.0) * np.log1p(packed.candidate_rank)
        return quantise(np.where(np.isnan(scores) | (self.typical_gap == 0), imputed, margins))

    def score(
        self, batch: BatchEvents, features: Sequence[str], k: int | None
    ) -> dict[str, Floats]:
        packed = batch.packed
        margins = self.margins(packed)
        return {
            "parser": margins,
            "rank": quantise(np.log1p(packed.candidate_rank)),
            "first-best": (packed.candidate_rank == 0).astype(float),
            **{
                name: batch.items("f1").support(posterior(packed, factor * margins, k))
                for name, factor in self.consensus.items()
            },
        }

    def spread_counts(self, packed: PackedForest) -> list[int]:
        """How many lists have scores to compare, and how many of those are spread much more
        widely, and much more narrowly, than the tuning lists."""
        if not self.typical_gap:
            return [0, 0, 0]
        scores = packed.parser_scores.tolist()
        gaps = score_gaps(scores[start:end] for start, end in pairwise(packed.first_candidate))
        ratios = gaps / self.typical_gap
        wide, narrow = ratios > TOLERANCE, ratios < 1 / TOLERANCE
        return [len(ratios), int(wide.sum()), int(narrow.sum())]

    def save(self, folder: Writer) -> Record:
        return asdict(self)

    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self:
        return cls(record["typical_gap"], record["floor"], record["consensus"])
