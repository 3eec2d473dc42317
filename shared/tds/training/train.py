"""From a treebank, and tuning lists if there are any, to a model."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..batch.tables import Tables
from ..formats.kbest.lists import KBestList, in_batches
from ..formats.treebank import TreeText
from ..scoring.contents import Contents, fingerprints
from ..trees.errors import InputError
from ..trees.extras import require_extra
from ..trees.forest import Forest
from ..trees.spelling import sentence_key
from ..version import __version__
from .checkpoints import Checkpoints
from .counting import train_generative
from .folds import sentence_keys
from .progress import SILENT, Progress
from .settings import DEVICES, TrainingSettings

_TREES_A_BATCH = 1000


def train_model(
    trees: Iterable[TreeText],
    tuning: tuple[Iterable[KBestList], Iterable[TreeText]] | None,
    settings: TrainingSettings,
    progress: Progress = SILENT,
    checkpoints: Path | None = None,
) -> Contents:
    """Train without function tags, since parsers emit none. Trees with no words are passed over.

    With an encoder, `checkpoints` is a folder for what a killed training can go on from.
    """
    learner = None
    if settings.device not in DEVICES or (settings.epochs is not None and settings.epochs < 1):
        raise InputError(f"epochs must be at least 1, and the device one of {', '.join(DEVICES)}")
    if settings.encoder is not None:
        require_extra("train", "training an encoder")
        from .encoder.learner import EncoderLearner

        learner = EncoderLearner(settings.encoder, settings.device)
    treebank: list[Tables] = []
    sentences = 0
    for batch in in_batches((tree for tree in trees if tree.add_to(Forest())), _TREES_A_BATCH):
        treebank.append(Tables.from_trees(batch))
        sentences += len(batch)
        progress.step("Converting the treebank", sentences, None)
    if not treebank:
        raise InputError("the treebank has no trees")
    progress.step("Counting events", 0, None)
    generative = train_generative(treebank, [np.ones(tables.candidates) for tables in treebank])
    seen = fingerprints(key for tables in treebank for key in sentence_keys(tables))
    origin = {"release": __version__, "features": settings.features, "seed": str(settings.seed)}
    origin |= {"epochs": str(settings.epochs or "default")} if learner else {}
    contents = Contents(generative, sentences, origin=origin, trained_on=seen)
    if not (tuning or learner):
        return contents
    from .tuning import read_examples, tune
    from .with_encoder import train_with_encoder

    examples = read_examples(*tuning, progress) if tuning else deque()
    contents = replace(
        contents, tuned_on=fingerprints(sentence_key(g.words()) for _, g in examples)
    )
    if learner:
        kept = Checkpoints(checkpoints, progress)
        return train_with_encoder(contents, treebank, examples, learner, settings, kept)
    tuned, picked = tune(treebank, generative, examples, settings.features, settings.seed, progress)
    return replace(contents, fitted={"tuned": tuned}, tuning=picked)
