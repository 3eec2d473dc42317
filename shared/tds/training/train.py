"""From a treebank, and tuning lists if there are any, to a model."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..batch.labels import label_tallies
from ..batch.packed_forest import PackedForest
from ..formats.kbest.lists import KBestList, in_batches
from ..formats.treebank import TreeText
from ..scoring.contents import ModelContents, fingerprints
from ..scoring.plugins import find_plugin
from ..trees.errors import InputError
from ..trees.extras import require_extra
from ..trees.forest import Forest
from ..trees.labels import tally_warnings
from ..trees.spelling import sentence_key
from .checkpoints import Checkpoints
from .generative.counting import train_generative
from .generative.folds import FOLDS, sentence_keys, train_excluding
from .progress import SILENT, Progress
from .settings import DEVICES, TrainingSettings

_TREES_A_BATCH = 1000


def train_model(
    trees: Iterable[TreeText],
    tuning: tuple[Iterable[KBestList], Iterable[TreeText]] | None,
    settings: TrainingSettings,
    progress: Progress = SILENT,
    checkpoints: Path | None = None,
) -> ModelContents:
    """Train without function tags, since parsers emit none. Trees with no words are passed over.

    With an encoder, `checkpoints` is a folder for what a killed training can go on from.
    """
    learner = None
    if settings.device not in DEVICES or (settings.epochs is not None and settings.epochs < 1):
        raise InputError(f"epochs must be at least 1, and the device one of {', '.join(DEVICES)}")
    if settings.plugins and not tuning:
        raise InputError("a component is fitted to tuning lists; add --tune KBEST GOLD")
    for plugin in settings.plugins:
        find_plugin(plugin.name, plugin.setup)
    if settings.encoder is not None:
        require_extra("train", "training an encoder")
        from .encoder.learner import EncoderLearner

        learner = EncoderLearner(settings.encoder, settings.device)
    treebank: list[PackedForest] = []
    sentences = 0
    for batch in in_batches((tree for tree in trees if tree.add_to(Forest())), _TREES_A_BATCH):
        treebank.append(PackedForest.from_trees(batch))
        sentences += len(batch)
        progress.step("Converting the treebank", sentences, None)
    if not treebank:
        raise InputError("the treebank has no trees")
    for warning in tally_warnings(sum(map(label_tallies, treebank), Counter[str]()), sentences):
        progress.warn(warning)
    progress.step("Counting events", 0, None)
    generative = train_generative(treebank, [np.ones(packed.candidates) for packed in treebank])
    seen = fingerprints(key for packed in treebank for key in sentence_keys(packed))
    origin = settings.record() | {"labels": sorted({n for each in treebank for n in each.labels})}
    contents = ModelContents(generative, sentences, origin=origin, trained_on=seen)
    if not (tuning or learner):
        return contents
    from .encoder.phases import train_with_encoder
    from .stacking.plugins import with_plugins
    from .tuning import read_examples, tune

    examples = read_examples(*tuning, progress) if tuning else deque()
    keys = [sentence_key(gold.words()) for _, gold in examples]
    contents = replace(contents, tuned_on=fingerprints(keys))
    last_fold = list(examples)[len(examples) * (FOLDS - 1) // FOLDS :] if settings.plugins else []
    if learner:
        kept = Checkpoints(checkpoints, progress)
        contents, out_of_fold = train_with_encoder(
            contents, treebank, examples, learner, settings, kept
        )
    else:
        tuned, picked, out_of_fold = tune(
            treebank, generative, examples, settings.features, settings.seed, progress
        )
        contents = replace(contents, fitted={"tuned": tuned}, tuning=picked)
    if not (out_of_fold and last_fold):
        return contents
    held = set(keys[-out_of_fold.lists :])
    tree_keys = (key for packed in treebank for key in sentence_keys(packed))
    blind = train_excluding(treebank, [place for place, key in enumerate(tree_keys) if key in held])
    return with_plugins(
        contents, out_of_fold, last_fold[-out_of_fold.lists :], blind, settings.plugins, progress
    )
