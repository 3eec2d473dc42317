"""Fitting plug-ins' scores into a tuned model, and finding out what each adds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..batch.tables import Tables
from ..formats.kbest.lists import in_batches
from ..scoring.contents import Contents
from ..scoring.generative.factors import Generative
from ..scoring.model import Model
from ..scoring.plugin_score import PluginScore
from ..scoring.scorers import BatchScorer, Scorers
from .few_weights import FewWeights
from .folds import Example
from .held_lists import SHARPNESS, Trial
from .progress import Progress

_REST = "the rest"
_PULL = 1.0


def with_plugins(
    contents: Contents,
    trial: Trial,
    examples: Sequence[Example],
    blind: Generative,
    plugins: Sequence[PluginScore],
    progress: Progress,
) -> Contents:
    """`examples` are the trial's lists, and `blind` is a generative model that has not seen them.

    A plug-in's gain is the cross-validated F1 with all of them, less that with all the others.
    """
    scorers, held = Scorers(Model(Contents(blind, contents.sentences))), trial.held
    scored = []
    for number, group in enumerate(in_batches(examples, 64)):
        progress.step("Scoring the held-out lists with the plug-ins", 64 * number, len(examples))
        batch = BatchScorer(Tables.from_lists(kbest for kbest, _ in group), scorers)
        scored.append(
            {each.part: each.score(batch.events, (), None)[each.part] for each in plugins}
        )
    columns = {each.part: np.concatenate([s[each.part] for s in scored]) for each in plugins}
    parts = [columns | {_REST: np.concatenate(trial.scores)}]

    def fitted(names: Sequence[str]) -> tuple[float, float, dict[str, float]]:
        start = {_REST: 1.0} | dict.fromkeys(names, 0.0)
        problem = FewWeights(held, parts, start)
        scores = held.by_batch(problem.out_of_fold(_PULL))
        f1, sharpness = max((held.f1(scores, each), each) for each in SHARPNESS)
        return f1, sharpness, dict(zip(start, problem.fit(_PULL).tolist(), strict=True))

    (f1, sharpness, weights), old = fitted([*columns]), contents.fitted["tuned"]
    scale, picked = weights.pop(_REST), {"held_out_f1": f1, "sharpness": sharpness}
    for name, weight in weights.items():
        gain = f1 - fitted([other for other in columns if other != name])[0]
        picked |= {f"{name} weight": weight, f"{name} gain": gain}
    weights = {part: scale * weight for part, weight in old.weights.items()} | weights
    tuned = replace(
        old, components=(*old.components, *plugins), weights=weights, sharpness=sharpness
    )
    return replace(
        contents, fitted={**contents.fitted, "tuned": tuned}, tuning=contents.tuning | picked
    )
