"""From a treebank, and tuning lists if there are any, to a model."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from ..batch.tables import Tables
from ..evaluation.alignment import with_gold
from ..formats.kbest.lists import KBestList, in_batches
from ..formats.treebank import TreeText
from ..scoring.contents import Contents
from ..scoring.model import Model
from ..trees.errors import InputError
from ..trees.forest import Forest
from .counting import train_generative
from .folds import Example
from .progress import SILENT, Progress

_TREES_A_BATCH = 1000


def train_model(
    trees: Iterable[TreeText],
    tuning: tuple[Iterable[KBestList], Iterable[TreeText]] | None = None,
    features: str = "all",
    seed: int = 0,
    progress: Progress = SILENT,
) -> Model:
    """Train without function tags, since parsers emit none. Trees with no words are passed over.

    `features` names one of `ABLATIONS`.
    """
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
    if tuning is None:
        return Model(Contents(generative, sentences))
    from .tuning import tune

    examples: deque[Example] = deque()
    for example in with_gold(*tuning):
        if len(example[0].trees) > 1:
            examples.append(example)
            progress.step("Reading the tuning lists", len(examples), None)
    tuned, picked = tune(treebank, generative, examples, features, seed, progress)
    return Model(Contents(generative, sentences, {"tuned": tuned}, picked))
