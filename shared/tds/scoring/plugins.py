"""Scorers that other packages supply, found through the `tds.scorers` entry points."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..batch.arrays import Floats
from ..batch.tables import Tables
from ..formats.nltk_trees import to_nltk
from ..trees.errors import ScorerError
from ..trees.structure import Structure
from .model import Model

if TYPE_CHECKING:
    import nltk

ENTRY_POINTS = "tds.scorers"


class Candidate:
    """One parse, as a plug-in sees it. Its tree and structure are built when first asked for."""

    def __init__(self, tables: Tables, row: int) -> None:
        self._tables = tables
        self._row = row

    @property
    def rank(self) -> int:
        """Its place in the parser's order, from 0."""
        return int(self._tables.candidate_rank[self._row])

    @property
    def parser_score(self) -> float | None:
        """A natural log, or None if the list has no scores."""
        score = float(self._tables.parser_scores[self._row])
        return None if np.isnan(score) else score

    @cached_property
    def structure(self) -> Structure:
        """Its TDS."""
        return self._tables.structure(self._row)

    @cached_property
    def tree(self) -> "nltk.Tree":
        """Its phrase tree under `ROOT`, without traces or function tags."""
        return to_nltk(self._tables.tree(self._row))


class Scorer:
    """The base of plug-in scorers. Override `score`, or `score_batch` to see many lists at once.

    Each process makes one instance for each model. A list's scores must not depend on the other
    lists of its batch, or results would depend on the batch size.
    """

    def __init__(self, model: Model | None) -> None:
        self.model = model

    def score(self, candidates: Sequence[Candidate]) -> Sequence[float]:
        """A number for each candidate of one sentence. The highest wins, the earliest on a tie."""
        raise ScorerError(f"{type(self).__name__} must define score or score_batch")

    def score_batch(self, lists: Sequence[Sequence[Candidate]]) -> Sequence[Sequence[float]]:
        """The scores of several sentences' lists, none of which is empty."""
        return [self.score(candidates) for candidates in lists]


def installed() -> list[str]:
    """The names of the plug-ins that this Python has."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS).names)


def load_plugin(name: str, model: Model | None) -> Scorer:
    """Start the plug-in that was registered under a name. Nothing is ever imported by name."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            scorer: Scorer = entry.load()(model)
        except Exception as error:
            raise ScorerError(f"the scorer {name!r} failed to start: {error!r}") from error
        return scorer
    raise ScorerError(
        f"the scorer {name!r} is not installed; the built-in ones are parser, pcfg, tds, "
        "tds-tagged, tuned, encoder and parse, and the installed plug-ins are: "
        f"{', '.join(installed()) or 'none'}"
    )


def plugin_scores(name: str, scorer: Scorer, tables: Tables, k: int | None) -> Floats:
    """Ask a plug-in about each list's first `k` candidates, and check its answer."""
    bounds = tables.first_candidate.tolist()
    rows = [range(start, end)[:k] for start, end in pairwise(bounds) if end > start]
    answers = list(scorer.score_batch([[Candidate(tables, r) for r in each] for each in rows]))
    scores = np.full(tables.candidates, -np.inf)
    try:
        for each, answer in zip(rows, answers, strict=True):
            for row, value in zip(each, answer, strict=True):
                scores[row] = value
    except (TypeError, ValueError):
        raise ScorerError(f"the scorer {name!r} must give one number for each candidate") from None
    if np.isnan(scores).any():
        raise ScorerError(f"the scorer {name!r} gave a score that is not a number")
    return scores
