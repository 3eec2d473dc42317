"""The phases of a training with an encoder: the log-linear model, the encoder, and stacking."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

from tds.core.digests import digest
from tds.core.errors import InputError
from tds.formats.kbest.lists import in_batches
from tds.ranking.decoding.parser import parse_lists
from tds.ranking.scoring.contents import LinearModel, ModelContents
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.generative.factors import Generative
from tds.syntax.spelling import sentence_key
from tds.text.segmenter import learn_segmenter

from ..checkpoints import Checkpoints
from ..generative.folds import (
    FOLDS,
    LISTS_A_BATCH,
    FoldBatch,
    TuningExample,
    sentence_keys,
    train_excluding,
)
from ..loglinear.learner import LogLinearModel
from ..settings import TrainingSettings
from ..stacking.dev_set import OutOfFoldScores
from ..stacking.stacker import Stacker
from ..tuning import fit_log_linear
from .calibration import calibrated
from .gold import GoldTrees
from .held_out import held_out_count, places_of, sample_passages

if TYPE_CHECKING:
    from .learner import EncoderLearner

ENCODER_PRIOR_WEIGHTS = {
    "spans": 0.2, "labels": 0.2, "likely brackets": 0.5, "tags": 0.1, "governors": 0.1,
    "link kinds": 0.05, "likely governors": 0.0, "junctions": 0.05, "likely junctions": 0.0,
}  # fmt: skip
"""The weights towards which those of the encoder's features are regularised."""
_LOG_LINEAR_PRIOR_SCALE = 0.4
MAX_DEV_LISTS = 3000


def _dev_list_count(examples: Sequence[TuningExample]) -> int:
    return min(held_out_count(len(examples)), MAX_DEV_LISTS)


def with_held_out_last(examples: deque[TuningExample]) -> deque[TuningExample]:
    """The last lists are the ones that every component does without, so a sample goes there."""
    held = set(sample_passages([gold.source for _, gold in examples], _dev_list_count(examples)))
    return deque(each for _, each in sorted(enumerate(examples), key=lambda row: row[0] in held))


def _held_out(
    treebank: GoldTrees,
    dev: GoldTrees | None,
    dev_lists: Sequence[TuningExample],
    base: ModelContents | None,
) -> tuple[set[int], GoldTrees]:
    """The treebank's sentences that the encoder does without, and the trees that judge it. The
    `base` that it goes on from must not have seen them either."""
    keys = sentence_keys(treebank.batches)
    held = places_of(keys, [sentence_key(gold.words()) for _, gold in dev_lists])
    if dev:
        return held | places_of(keys, sentence_keys(dev.batches)), dev
    if 2 * len(held) <= len(dev_lists):
        seen = set(base.trained_on.tolist() if base else ())
        unseen = [place for place, key in enumerate(keys) if key not in seen]
        if len(unseen) < min(FOLDS, len(keys)):
            raise InputError(
                "the parser was trained on these trees, so none of them can judge it; add --dev "
                "TREES"
            )
        files = [treebank.texts[place].source for place in unseen]
        held.update(unseen[n] for n in sample_passages(files, held_out_count(len(files))))
    return held, GoldTrees.of(treebank.texts[place] for place in sorted(held))


def train_with_encoder(
    contents: ModelContents,
    gold: GoldTrees,
    dev: GoldTrees | None,
    examples: deque[TuningExample],
    learner: "EncoderLearner",
    settings: TrainingSettings,
    checkpoints: Checkpoints,
) -> tuple[ModelContents, OutOfFoldScores | None]:
    """`contents` has the generative model, and `examples`, which may be none, is emptied."""
    progress, full_model, seed = checkpoints.progress, contents.generative, settings.seed
    dev_lists = list(islice(examples, len(examples) - _dev_list_count(examples), None))
    treebank, (held, dev) = gold.batches, _held_out(gold, dev, dev_lists, settings.base)
    trees, log_linear = digest(text.text for text in gold.texts), None
    if examples:
        lists = ([kbest.trees, kbest.scores, gold.text] for kbest, gold in examples)
        inputs = digest(chain([trees, settings.features, str(seed)], lists))
        how = treebank, full_model, examples, settings.features, seed, progress
        log_linear = checkpoints.once(
            "linear", inputs, LogLinearModel, lambda: fit_log_linear(*how)[0]
        )
        examples.clear()
    judged = [text.text for text in dev.texts]
    inputs = digest([trees, sorted(held), judged, learner.identity, settings.record()])
    state = checkpoints.path("epochs", inputs)
    make = partial(learner.fit, gold, held, dev, state, progress)
    encoder = checkpoints.once("encoder", inputs, Encoder, lambda: calibrated(make(), dev))
    progress.step("Stacking the encoder's features on its own lists", 0, None)
    blind = full_model if settings.base or not held else train_excluding(treebank, held)
    own_lists = stacker_of_own_lists(dev, blind, encoder)
    earlier = contents.with_component(encoder).fitted
    encoder_only = earlier.get("encoder") or LinearModel((encoder,), ENCODER_PRIOR_WEIGHTS, 1.0)
    factors = [name for name in full_model.features if name != "pos"]  # A list has one tagging.
    prior = dict.fromkeys(factors, 0.0) | ENCODER_PRIOR_WEIGHTS
    start = earlier.get("parse") or LinearModel((full_model, encoder), prior)
    parser, parsing, _ = own_lists.fit(start)
    record = {name: value for name, value in contents.tuning.items() if "held_out" not in name}
    record |= {f"parse_{name}": value for name, value in parsing.items()}
    stacker, fitted, out_of_fold = own_lists, dict(earlier), None
    if log_linear:
        progress.step("Stacking the components on the held-out lists", 0, None)
        stacker = Stacker.of_lists(dev_lists, full_model, [encoder], progress)
        prior = {n: _LOG_LINEAR_PRIOR_SCALE * w for n, w in log_linear.dev_weights.items()}
        components = log_linear.lists, full_model, log_linear.sparse, encoder
        start = LinearModel(components, prior | ENCODER_PRIOR_WEIGHTS)
        fitted["tuned"], tuning, out_of_fold = stacker.fit(start, log_linear.dev_features)
        record = log_linear.tuning_record | tuning | record
    fitted |= {"encoder": stacker.fit(encoder_only)[0], "parse": parser}
    progress.step("Learning where tokens and sentences end", 0, None)
    segmenter = learn_segmenter((tree.words for tree in gold.trees), contents.segmenter)
    return replace(contents, fitted=fitted, tuning=record, segmenter=segmenter), out_of_fold


def stacker_of_own_lists(dev: GoldTrees, generative: Generative, encoder: Encoder) -> Stacker:
    """The encoder's own lists for sentences that neither it nor the generative model has seen."""
    gold, stacker = [tree.bare() for tree in dev.trees], Stacker()
    for trees in in_batches(gold[:: 1 + len(gold) // MAX_DEV_LISTS], LISTS_A_BATCH):
        lists, pruned_scores = parse_lists(encoder, [tree.words for tree in trees], None)
        stacker.observe(
            FoldBatch(0, generative, lists, trees, pruned_scores), [generative, encoder]
        )
    return stacker
