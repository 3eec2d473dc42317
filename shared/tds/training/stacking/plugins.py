"""Fitting plug-ins' scores into a tuned model, and finding out what each adds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import in_batches
from tds.ranking.scoring.contents import LinearModel, ModelContents
from tds.ranking.scoring.generative.factors import Generative
from tds.ranking.scoring.model import Model
from tds.ranking.scoring.plugin_score import PluginScore
from tds.ranking.scoring.scorers import BatchScorer, Scorers

from ..generative.folds import LISTS_A_BATCH, TuningExample
from ..progress import Progress
from .dev_set import OutOfFoldScores, joined
from .objective import Stacked, stack_onto


def with_plugins(
    contents: ModelContents,
    out_of_fold: OutOfFoldScores,
    examples: Sequence[TuningExample],
    blind: Generative,
    plugins: Sequence[PluginScore],
    progress: Progress,
) -> ModelContents:
    """`examples` are the dev set, and `blind` is a generative model that has not seen them.

    A plug-in's gain is the cross-validated F1 with all of them, less that with all the others.
    """
    scorers = Scorers(Model(ModelContents(blind, contents.sentences)))
    scored = []
    for number, group in enumerate(in_batches(examples, LISTS_A_BATCH)):
        done = number * LISTS_A_BATCH
        progress.step("Scoring the held-out lists with the plug-ins", done, len(examples))
        batch = BatchScorer(PackedForest.from_lists(kbest for kbest, _ in group), scorers)
        scored.append({n: v for p in plugins for n, v in p.score(batch.events, (), None).items()})
    columns, old = joined(scored), contents.fitted["tuned"]

    def with_features(names: Iterable[str]) -> Stacked:
        return stack_onto(old.weights, out_of_fold, columns, dict.fromkeys(names, 0.0))

    stacked = with_features(columns)
    tuning_record = stacked.record
    for name in columns:
        gain = stacked.f1 - with_features(other for other in columns if other != name).f1
        tuning_record |= {f"{name} weight": stacked.weights[name], f"{name} gain": gain}
    components = *old.components, *plugins
    tuned = LinearModel(components, stacked.weights, stacked.inverse_temperature, old.fusion)
    return replace(
        contents, fitted={**contents.fitted, "tuned": tuned}, tuning=contents.tuning | tuning_record
    )
