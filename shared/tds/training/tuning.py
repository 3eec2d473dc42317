"""Fitting the tuned scorer: each component's learner sees every tuning list once, and then the
components are joined on the last fold."""

from collections import deque
from collections.abc import Sequence
from itertools import product

from ..batch.tables import Tables
from ..events.families import BatchEvents
from ..scoring.contents import Recipe
from ..scoring.generative.factors import Generative
from ..scoring.lists.features import ListFeatures, typical_gap
from ..trees.errors import InputError
from .ablations import ABLATIONS
from .folds import FOLDS, Example, Folds
from .held_lists import SHARPNESS, HeldLists, weighted
from .linear import LinearLearner
from .lstm import LstmLearner
from .progress import Progress

TRUST = (0.0, 0.1, 0.2, 0.4, 0.8)
"""The weights tried for the LSTM, which its families of claims take in these shares."""
CLAIM_SHARES = {"bracket claims": 1.0, "link claims": 0.5, "tag claims": 0.5}


def tune(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    features: str,
    seed: int,
    progress: Progress,
) -> tuple[Recipe, dict[str, float]]:
    """The scorer, and a record of what was picked. `examples` is emptied on the way."""
    if (count := len(examples)) < FOLDS:
        raise InputError(f"tuning needs at least {FOLDS} lists with two or more candidates")
    ablation, folds = ABLATIONS[features], Folds(treebank, whole, examples)
    lists = ListFeatures(typical_gap(kbest.scores for kbest, _ in examples))
    held, learner = HeldLists(), LinearLearner(lists, ablation)
    lstm = LstmLearner(whole.known) if ablation.network else None
    for part in folds:
        progress.step("Scoring the tuning lists by fold", count - len(examples), count)
        batch = BatchEvents(part.tables, part.model.known)
        learner.observe(part, batch)
        if lstm:
            lstm.observe(part, batch)
        if part.fold == FOLDS - 1:
            held.observe(part, batch)
    linear = learner.fit(held, seed, progress)
    network, judged = lstm.fit(held, seed, progress) if lstm else (None, [{}] * len(held.batches))
    parts = [own | other for own, other in zip(linear.held_parts, judged, strict=True)]

    def trusting(trust: float) -> dict[str, float]:
        return {family: trust * share for family, share in CLAIM_SHARES.items() if network}

    trials = {
        (trust, sharpness): held.f1(
            weighted(parts, linear.held_weights | trusting(trust)), sharpness
        )
        for trust, sharpness in product(TRUST if network else (0.0,), SHARPNESS)
    }
    trust, sharpness = max(trials, key=trials.__getitem__)
    components = (lists, whole, linear.sparse, *filter(None, [network]))
    weights = linear.weights | trusting(trust)
    weights |= {
        name: weights.pop(name) for name in linear.sparse.parts
    }  # `--ranked` has them last.
    return Recipe(components, weights, sharpness), {
        "lists": count,
        "lists_in_treebank": folds.overlap,
        **linear.picked,
        "network_weight": trust,
        "sharpness": sharpness,
        "held_out_f1": trials[trust, sharpness],
    }
