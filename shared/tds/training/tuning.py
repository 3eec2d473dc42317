"""Fitting the tuned scorer: each component's learner sees every tuning list once, and then the
components are stacked on the last fold."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tds.core.errors import InputError, notice
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.ranking.scoring.contents import LinearModel
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.generative.factors import Generative
from tds.ranking.scoring.lists.features import ListFeatures, typical_gap
from tds.syntax.labels import OWN_TAGS, is_untagged, retagged, tally_tree, tally_warnings
from tds.syntax.tree_text import TreeText

from .generative.folds import FOLDS, Folds, TuningExample
from .loglinear.ablations import ABLATIONS
from .loglinear.learner import LogLinearLearner, LogLinearModel
from .lstm.learner import LstmLearner
from .progress import Progress
from .stacking.dev_set import DevSet, OutOfFoldScores, weighted
from .stacking.objective import stack_onto

LSTM_PRIOR_WEIGHTS = {"bracket claims": 0.2, "link claims": 0.1, "tag claims": 0.1}
"""The interpolation weights towards which those of the LSTM's features are regularised."""


def read_examples(
    pairs: Iterable[TuningExample], progress: Progress, encoder: Encoder | None = None
) -> deque[TuningExample]:
    """The lists that offer a choice, each with its gold tree. Those with placeholders for tags get
    the `encoder`'s."""
    examples: deque[TuningExample] = deque()
    tallies = Counter[str]()
    for kbest, tree in pairs:
        if len(kbest.trees) > 1:
            first = TreeText(kbest.trees[0], kbest.source, kbest.lines[0]).spans()
            if len(first.words) > 2 and is_untagged(first.tags):
                kbest = _tagged(kbest, first.words, encoder)
                tallies[OWN_TAGS] += 1
            else:
                tallies += tally_tree(first)
            examples.append((kbest, tree))
            progress.step("Reading the tuning lists", len(examples), None)
    if len(examples) < FOLDS:
        raise InputError(f"tuning needs at least {FOLDS} lists with two or more candidates")
    for warning in tally_warnings(tallies, len(examples), "tuning "):
        notice(warning)
    return examples


def _tagged(kbest: KBestList, words: Sequence[str], encoder: Encoder | None) -> KBestList:
    if encoder is None:
        raise InputError(
            "the words have placeholders for tags; tag them, or train a model with --encoder and "
            "give these lists to `tds tune`",
            kbest.source,
            kbest.line,
        )
    tags = encoder.best_tags(encoder.predict([words]))
    return replace(kbest, trees=[retagged(tree, tags) for tree in kbest.trees])


def fit_log_linear(
    treebank: Sequence[PackedForest],
    full_model: Generative,
    examples: deque[TuningExample],
    ablation: str,
    seed: int,
    progress: Progress,
    lstm: LstmLearner | None = None,
) -> tuple[LogLinearModel, DevSet]:
    """The log-linear model, and the lists of the last fold. `examples` is emptied on the way."""
    count, folds = len(examples), Folds(treebank, full_model, examples)
    lists = ListFeatures(typical_gap(kbest.scores for kbest, _ in examples))
    dev, learner = DevSet(), LogLinearLearner(lists, ABLATIONS[ablation])
    for fold_batch in folds:
        progress.step("Scoring the tuning lists by fold", count - len(examples), count)
        learner.observe(fold_batch)
        if lstm:
            lstm.observe(fold_batch)
        if fold_batch.fold == FOLDS - 1:
            dev.observe(fold_batch)
    log_linear = learner.fit(dev, seed, progress)
    tuning_record = {"lists": count, "lists_in_treebank": folds.overlap, **log_linear.tuning_record}
    return replace(log_linear, tuning_record=tuning_record), dev


def tune(
    treebank: Sequence[PackedForest],
    full_model: Generative,
    examples: deque[TuningExample],
    ablation: str,
    seed: int,
    progress: Progress,
) -> tuple[LinearModel, dict[str, float], OutOfFoldScores]:
    """The scorer, and a record of what was picked. `examples` is emptied on the way."""
    lstm = LstmLearner(full_model.known) if ABLATIONS[ablation].network else None
    log_linear, dev = fit_log_linear(treebank, full_model, examples, ablation, seed, progress, lstm)
    network, scored = lstm.fit(dev, seed, progress) if lstm else (None, {})
    base = OutOfFoldScores(
        dev, dev.by_batch(weighted(log_linear.dev_features, log_linear.dev_weights))
    )
    stacked = stack_onto(log_linear.weights, base, scored, LSTM_PRIOR_WEIGHTS if network else {})
    weights = stacked.weights
    for name in log_linear.sparse.features:  # `--ranked` has them last.
        weights[name] = weights.pop(name)
    components = (log_linear.lists, full_model, log_linear.sparse, *filter(None, [network]))
    record = log_linear.tuning_record | {"network_weight": weights.get("bracket claims", 0.0)}
    tuned = LinearModel(components, weights, stacked.inverse_temperature)
    return tuned, record | stacked.record, stacked.out_of_fold
