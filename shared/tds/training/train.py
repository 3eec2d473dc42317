"""From a treebank, and tuning lists if there are any, to a model."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tds.core.errors import InputError, notice
from tds.core.extras import require_extra
from tds.forest.labels import label_tallies
from tds.forest.packed_forest import PackedForest
from tds.ranking.scoring.contents import ModelContents, fingerprints
from tds.ranking.scoring.plugins import find_plugin
from tds.syntax.labels import tally_warnings
from tds.syntax.spelling import sentence_key
from tds.syntax.tree_text import TreeText

from .checkpoints import Checkpoints
from .encoder.gold import GoldTrees
from .generative.counting import train_generative
from .generative.folds import FOLDS, TuningExample, sentence_keys, train_excluding
from .progress import SILENT, Progress
from .settings import TrainingSettings


def _counted(treebank: Sequence[PackedForest], settings: TrainingSettings) -> ModelContents:
    """A model with no fitted scorer. One that goes on from a parser keeps that one's counts."""
    base, sentences = settings.base, sum(packed.candidates for packed in treebank)
    seen = sentence_keys(treebank)
    labels = {name for packed in treebank for name in packed.labels}
    labels.update(base.origin["labels"] if base else ())
    origin = settings.record() | {"labels": sorted(labels)}
    if base:
        trained_on = fingerprints([*seen, *base.trained_on.tolist()])
        origin["files"] = base.origin.get("files", [])
        origin["from"] = base.origin.get("card", {}).get("name") or base.origin.get("from")
        return replace(
            base, sentences=base.sentences + sentences, origin=origin, trained_on=trained_on
        )
    generative = train_generative(treebank, [np.ones(packed.candidates) for packed in treebank])
    return ModelContents(generative, sentences, origin=origin, trained_on=fingerprints(seen))


def train_model(
    trees: Iterable[TreeText],
    tuning: Iterable[TuningExample] | None,
    settings: TrainingSettings,
    progress: Progress = SILENT,
    checkpoints: Path | None = None,
    dev: Iterable[TreeText] | None = None,
) -> ModelContents:
    """Trees with no words are passed over. Only an encoder learns from function tags.

    With an encoder, `checkpoints` is a folder for what a killed training can go on from, and the
    `dev` trees stand in for those that it would hold out.
    """
    learner = None
    if settings.plugins and not tuning:
        raise InputError("a component is fitted to tuning lists; add --tune KBEST GOLD")
    if not settings.has_encoder and (
        dev or settings.silver or settings.adapters or settings.layers
    ):
        raise InputError("dev and silver trees, adapters and layers are about an encoder; name one")
    if settings.base and tuning:
        raise InputError(
            "a parser goes on from trees alone; give the lists to `tds tune` afterwards"
        )
    for plugin in settings.plugins:
        find_plugin(plugin.name, plugin.setup)
    if settings.has_encoder:
        require_extra("train", "training an encoder")
        from .encoder.learner import EncoderLearner

        learner = EncoderLearner(settings)
    if (dev_trees := None if dev is None else GoldTrees.of(dev)) and not dev_trees.texts:
        raise InputError("the dev files have no trees")
    gold = GoldTrees.of(trees, progress)
    treebank, sentences = gold.batches, len(gold.texts)
    if not treebank:
        raise InputError("the treebank has no trees")
    for warning in tally_warnings(sum(map(label_tallies, treebank), Counter[str]()), sentences):
        notice(warning)
    progress.step("Counting events", 0, None)
    contents = _counted(treebank, settings)
    if not (tuning or learner):
        return contents
    from .encoder.phases import train_with_encoder, with_held_out_last
    from .stacking.plugins import with_plugins
    from .tuning import read_examples, tune

    examples = read_examples(tuning, progress) if tuning else deque()
    examples = with_held_out_last(examples) if learner and examples else examples
    keys = [sentence_key(tree.words()) for _, tree in examples]
    contents = replace(contents, tuned_on=fingerprints([*keys, *contents.tuned_on.tolist()]))
    last_fold = list(examples)[len(examples) * (FOLDS - 1) // FOLDS :] if settings.plugins else []
    if learner:
        how = examples, learner, settings, Checkpoints(checkpoints, progress)
        contents, out_of_fold = train_with_encoder(contents, gold, dev_trees, *how)
    else:
        tuned, tuning_record, out_of_fold = tune(
            treebank, contents.generative, examples, settings.features, settings.seed, progress
        )
        contents = replace(contents, fitted={"tuned": tuned}, tuning=tuning_record)
    if not (out_of_fold and last_fold):
        return contents
    held = set(keys[-out_of_fold.lists :])
    places = [place for place, key in enumerate(sentence_keys(treebank)) if key in held]
    blind = train_excluding(treebank, places)
    return with_plugins(
        contents, out_of_fold, last_fold[-out_of_fold.lists :], blind, settings.plugins, progress
    )
