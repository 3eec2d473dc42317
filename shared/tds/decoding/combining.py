"""One tree from several parsers' votes. A model, if there is one, is one more voter."""

import numpy as np

from ..batch.arrays import Floats
from ..events.items import posterior
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder
from ..scoring.lists.features import ListFeatures
from ..scoring.scorers import BatchScorer, Scorers, Scores
from .choice import Choice
from .decode import DEFAULT_INVERSE_TEMPERATURE, Decision
from .fusion import Fused, SpanPosteriors

_ENCODERS_SHARE = 0.85
"""Of the model's vote. The rest goes to the parsers' trees, by the model's scores."""
THRESHOLD = 0.5
"""A bracket needs more than this share of the vote."""


def model_weight(scorers: Scorers, scorer: str) -> float:
    """The weight of a model's vote, where a parser's is 1. It is 3 with an encoder. Any other model
    only chooses among the parsers' trees, and so breaks ties."""
    linear_model = scorers.linear_model(scorer)
    return (
        3.0
        if linear_model and linear_model.component(Encoder)
        else 0.0
        if scorer == "parser"
        else 0.9
    )


class ParseCombination:
    """A batch of pooled lists. The model scores them without its list features,
    since a pool's ranks and scores are not those of a parser."""

    def __init__(self, batch: BatchScorer, scorer: str) -> None:
        self._packed, linear_model = batch.packed, batch.scorers.linear_model(scorer)
        encoder = linear_model.component(Encoder) if linear_model else None
        self._span_posteriors, self._mix = SpanPosteriors(batch.events, encoder), 0.0
        scores, inverse_temperature = batch.scores(scorer), DEFAULT_INVERSE_TEMPERATURE
        total = scores.total
        if linear_model and linear_model.inverse_temperature:
            lists = linear_model.component(ListFeatures)
            own = lists.features if lists else ()
            total = np.sum([v for name, v in scores.features.items() if name not in own], axis=0)
            inverse_temperature = linear_model.inverse_temperature
            self._mix = _ENCODERS_SHARE if encoder else 0.0
        self._shares = posterior(self._packed, inverse_temperature * np.clip(total, -1e300, 1e300))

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
