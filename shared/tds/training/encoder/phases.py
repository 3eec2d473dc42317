"""The phases of a training with an encoder: the log-linear model, the encoder, and stacking."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from ...batch.packed_forest import PackedForest
from ...decoding.parser import parse_lists
from ...events.families import BatchEvents
from ...formats.kbest.lists import KBestList, in_batches
from ...scoring.contents import LinearModel, ModelContents
from ...scoring.encoder.component import Encoder
from ...text.segmenter import learn_segmenter
from ...trees.limits import DEFAULT_K
from ...trees.spelling import sentence_key
from ..checkpoints import Checkpoints, digest
from ..generative.folds import FoldBatch, TuningExample, sentence_keys, train_excluding
from ..loglinear.learner import LogLinearModel
from ..settings import TrainingSettings
from ..stacking.dev_set import OutOfFoldScores
from ..stacking.stacker import Stacker
from ..tuning import fit_log_linear
from .held_out import held_out_count, held_out_places

if TYPE_CHECKING:
    from .learner import EncoderLearner

ENCODER_PRIOR_WEIGHTS = {
    "spans": 0.2, "labels": 0.2, "likely brackets": 0.5, "tags": 0.1, "governors": 0.1,
    "link kinds": 0.05, "likely governors": 0.0, "junctions": 0.05, "likely junctions": 0.0,
}  # fmt: skip
"""The weights towards which those of the encoder's features are regularised."""
_LOG_LINEAR_PRIOR_SCALE = 0.4
LISTS_A_BATCH = 64
MAX_DEV_LISTS = 3000


def train_with_encoder(
    contents: ModelContents,
    treebank: Sequence[PackedForest],
    examples: deque[TuningExample],
    learner: "EncoderLearner",
    settings: TrainingSettings,
    checkpoints: Checkpoints,
) -> tuple[ModelContents, OutOfFoldScores | None]:
    """`contents` has the generative model, and `examples`, which may be none, is emptied."""
    progress, full_model, seed = checkpoints.progress, contents.generative, settings.seed
    dev_lists = list(islice(reversed(examples), min(held_out_count(len(examples)), MAX_DEV_LISTS)))[
        ::-1
    ]
    held = held_out_places(
        list(chain.from_iterable(map(sentence_keys, treebank))),
        [sentence_key(gold.words()) for _, gold in dev_lists],
    )
    trees, log_linear = digest(packed.to_record() for packed in treebank), None
    if examples:
        lists = ([kbest.trees, kbest.scores, gold.text] for kbest, gold in examples)
        log_linear = checkpoints.once(
            "linear",
            digest(chain([trees, settings.features, str(seed)], lists)),
            LogLinearModel,
            lambda: fit_log_linear(
                treebank, full_model, examples, settings.features, seed, progress
            )[0],
        )
        examples.clear()
    inputs = digest([trees, sorted(held), learner.identity, settings.epochs, str(seed)])
    state = checkpoints.path("epochs", inputs)
    encoder = checkpoints.once(
        "encoder",
        inputs,
        Encoder,
        lambda: learner.fit(treebank, held, settings.epochs, seed, state, progress),
    )
    progress.step("Stacking the encoder's features on its own lists", 0, None)
    own = _own_lists(treebank, held, encoder)
    alone = LinearModel((encoder,), ENCODER_PRIOR_WEIGHTS, 1.0)
    parser = LinearModel(
        (full_model, encoder), dict.fromkeys(full_model.features, 0.0) | ENCODER_PRIOR_WEIGHTS, 1.0
    )
    parser, parsing, _ = own.fit(parser)
    picked = {f"parse_{name}": value for name, value in parsing.items()}
    if log_linear:
        progress.step("Stacking the components on the held-out lists", 0, None)
        stacker = Stacker()
        for group in in_batches(dev_lists, LISTS_A_BATCH):
            fold_batch = FoldBatch(0, full_model, *zip(*group, strict=True))
            stacker.observe(fold_batch, BatchEvents(fold_batch.packed, full_model.known), [encoder])
        stacker.add_features(log_linear.last_fold())
        start = {
            name: _LOG_LINEAR_PRIOR_SCALE * weight
            for name, weight in log_linear.dev_weights.items()
        }
        components = log_linear.lists, full_model, log_linear.sparse, encoder
        tuned, tuning, out_of_fold = stacker.fit(
            LinearModel(components, start | ENCODER_PRIOR_WEIGHTS)
        )
        fitted, picked = (
            {"tuned": tuned, "encoder": stacker.fit(alone)[0]},
            log_linear.picked | tuning | picked,
        )
    else:
        fitted, out_of_fold = {"encoder": own.fit(alone)[0]}, None
    progress.step("Learning where tokens and sentences end", 0, None)
    sentences = (t.words[start:end] for t in treebank for start, end in pairwise(t.first_word))
    segmenter = learn_segmenter(sentences)
    return replace(
        contents, fitted=fitted | {"parse": parser}, tuning=picked, segmenter=segmenter
    ), out_of_fold


def _own_lists(treebank: Sequence[PackedForest], held: set[int], encoder: Encoder) -> Stacker:
    """The encoder's own lists for the sentences that it held out."""
    rows = [(packed, row) for packed in treebank for row in range(packed.candidates)]
    gold = [rows[place][0].tree(rows[place][1]) for place in sorted(held)[-MAX_DEV_LISTS:]]
    stacker, generative = Stacker(), train_excluding(treebank, held)
    for trees in in_batches(gold, LISTS_A_BATCH):
        sentences = [(KBestList([], None, []), tree.words) for tree in trees]
        lists, pruned_scores = parse_lists(encoder, sentences, DEFAULT_K)
        fold_batch = FoldBatch(0, generative, lists, trees)
        batch = BatchEvents(fold_batch.packed, generative.known, pruned_scores=pruned_scores)
        stacker.observe(fold_batch, batch, [generative, encoder])
    return stacker
