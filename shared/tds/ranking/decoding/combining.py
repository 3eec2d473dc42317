"""One tree from several parsers' votes. A model, if there is one, is one more voter."""

import numpy as np

from tds.core.arrays import Floats

from ..events.items import posterior
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder
from ..scoring.lists.features import ListFeatures
from ..scoring.scorers import BatchScorer, Scorers, Scores
from .choice import Choice
from .decode import NO_MODEL, Decision, shares_of
from .fusion import Fused, SpanPosteriors

_ENCODERS_SHARE = 0.85
"""Of the model's vote. The rest goes to the parsers' trees, by the model's scores."""
THRESHOLD = 0.5
"""A bracket needs more than this share of the vote."""


def model_weight(scorers: Scorers, scorer: str) -> float:
    """The weight of a model's vote, where a parser's is 1. It is 3 with an encoder. Any other model
    only chooses among the parsers' trees, and so breaks ties."""
    if (scorers.linear_model(scorer) or NO_MODEL).component(Encoder):
        return 3.0
    return 0.0 if scorer == "parser" else 0.9


class ParseCombination:
    """A batch of pooled lists. The model scores them without its list features,
    since a pool's ranks and scores are not those of a parser."""

    def __init__(self, batch: BatchScorer, scorer: str) -> None:
        model, scores = batch.scorers.linear_model(scorer) or NO_MODEL, batch.scores(scorer)
        encoder = model.component(Encoder)
        lists = model.component(ListFeatures)
        total = scores.total
        if lists:
            total = np.sum([v for n, v in scores.features.items() if n not in lists.features], 0)
        self._packed, self._span_posteriors = batch.packed, SpanPosteriors(batch.events, encoder)
        self._mix = _ENCODERS_SHARE if encoder else 0.0
        self._shares = shares_of(batch, model, total, None)

    def trees(self, votes: Floats, vote_weight: float, threshold: float) -> list[Fused | None]:
        """`votes` are the candidates' logs, and `vote_weight` is the model's share of all."""
        mix = vote_weight * self._mix
        list_posteriors = (
            (1 - vote_weight) * posterior(self._packed, votes) + (vote_weight - mix) * self._shares
        ) / (1 - mix)
        return self._span_posteriors.fuse(list_posteriors, Fusion(mix, threshold))


def combine(batch: BatchScorer, scorer: str, vote_weight: float, threshold: float) -> Decision:
    """The tree is always built anew, so that all have the same spelling of labels."""
    packed = batch.packed
    votes = packed.parser_scores
    if not packed.candidates:
        return Decision(Scores(votes, {}), votes, [Choice()] * len(packed.sentence_words))
    trees = ParseCombination(batch, scorer).trees(votes, vote_weight, threshold)
    choices = [Choice(built=fused.tree if fused else None) for fused in trees]
    return Decision(Scores(votes, {}), posterior(packed, votes), choices)
