"""One tree from several parsers' votes. A model, if there is one, is one more voter."""

import numpy as np

from ..batch.arrays import Floats
from ..events.items import posterior
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder
from ..scoring.lists.features import ListFeatures
from ..scoring.scorers import BatchScorer, Scorers, Scores
from .choice import Choice
from .decode import UNFITTED_SHARPNESS, Decision
from .fusion import Ballot, Fused

_ENCODERS_SHARE = 0.85
"""Of the model's vote. The rest goes to the parsers' trees, by the model's scores."""
THRESHOLD = 0.5
"""A bracket needs more than this share of the vote."""


def model_weight(scorers: Scorers, scorer: str) -> float:
    """A model's say, where a parser's is 1. With an encoder it can outvote two of them. Any other
    only chooses among the parsers' trees, and so breaks ties."""
    recipe = scorers.recipe(scorer)
    return 3.0 if recipe and recipe.component(Encoder) else 0.0 if scorer == "parser" else 0.9


class Election:
    """A batch of pooled lists. The model scores them without its list features,
    since a pool's ranks and scores are not those of a parser."""

    def __init__(self, batch: BatchScorer, scorer: str) -> None:
        self._tables, recipe = batch.tables, batch.scorers.recipe(scorer)
        encoder = recipe.component(Encoder) if recipe else None
        self._ballot, self._mix = Ballot(batch.events, encoder), 0.0
        scores, sharpness = batch.scores(scorer), UNFITTED_SHARPNESS
        total = scores.total
        if recipe and recipe.sharpness:
            lists = recipe.component(ListFeatures)
            own = lists.parts if lists else ()
            total = np.sum([v for name, v in scores.parts.items() if name not in own], axis=0)
            sharpness = recipe.sharpness
            self._mix = _ENCODERS_SHARE if encoder else 0.0
        self._shares = posterior(self._tables, sharpness * np.clip(total, -1e300, 1e300))

    def trees(self, votes: Floats, say: float, threshold: float) -> list[Fused | None]:
        """`votes` are the candidates' logs, and `say` is the model's share of the whole vote."""
        mix = say * self._mix
        shares = ((1 - say) * posterior(self._tables, votes) + (say - mix) * self._shares) / (
            1 - mix
        )
        return self._ballot.fuse(shares, Fusion(mix, threshold))


def combine(batch: BatchScorer, scorer: str, say: float, threshold: float) -> Decision:
    """The tree is always built anew, so that all have the same spelling of labels."""
    tables = batch.tables
    votes = tables.parser_scores
    if not tables.candidates:
        return Decision(Scores(votes, {}), votes, [Choice()] * len(tables.sentence_words))
    trees = Election(batch, scorer).trees(votes, say, threshold)
    choices = [Choice(built=tree.text if tree else None) for tree in trees]
    return Decision(Scores(votes, {}), posterior(tables, votes), choices)
