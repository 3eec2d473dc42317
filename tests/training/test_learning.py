"""Each learner, alone."""

import gc
import weakref
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from tds.forest.packed_forest import PackedForest
from tds.formats.treebank import read_tree_texts
from tds.ranking.events.families import BatchEvents
from tds.ranking.scoring.generative.steps import FACTORS
from tds.ranking.scoring.lists.features import ListFeatures
from tds.ranking.scoring.lstm.layer import Pass, Schedule
from tds.ranking.scoring.lstm.network import PART_FAMILIES
from tds.ranking.scoring.sparse.templates import TEMPLATES
from tds.ranking.scoring.sparse.weights import SparseFeatures, Weights
from tds.training.generative.counting import train_generative
from tds.training.generative.folds import FoldBatch, Folds
from tds.training.loglinear import learner as linear
from tds.training.loglinear.ablations import ABLATIONS
from tds.training.loglinear.adagrad import Hyperparameters, LogLinearWeights, fit
from tds.training.loglinear.design import choose_features, design_matrix
from tds.training.lstm.trainer import LstmExamples, LstmTrainer
from tds.training.progress import SILENT
from tds.training.stacking.dev_set import DevSet
from tds.training.stacking.objective import StackingObjective


@pytest.fixture(scope="module")
def fold_batch():
    gold = list(read_tree_texts([TREEBANK]))
    whole = train_generative([PackedForest.from_trees(gold)], [np.ones(len(gold))])
    return FoldBatch(0, whole, list(tds.read_kbest(EXAMPLES / "train.kbest")), gold)


@pytest.fixture
def batch(fold_batch):
    return BatchEvents(fold_batch.events.packed, fold_batch.model.known)


def test_the_lstms_gradient_is_the_numerical_one():
    random = np.random.default_rng(0)
    shapes = (7, 3), (2, 3, 8), (2, 2, 8), (2, 1, 8), (7, 4)
    *values, weighing = (random.standard_normal(shape, np.float32) for shape in shapes)

    def read(inputs, *weights):
        return Pass(inputs, Schedule.of(np.array([3, 4])), weights, False)

    by_inputs, by_weights = read(*values).backward(weighing)
    for place, gradient in enumerate([by_inputs, *by_weights]):
        step = 0.003 * random.standard_normal(gradient.shape, np.float32)
        up, down = (
            (
                read(*values[:place], values[place] + move, *values[place + 1 :]).output * weighing
            ).sum()
            for move in (step, -step)
        )
        assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.03, abs=1e-5)


def test_the_lstm_learns_which_claims_the_gold_makes(fold_batch, batch):
    gold = BatchEvents(PackedForest.from_trees(fold_batch.gold), fold_batch.model.known)
    trainer = LstmTrainer([LstmExamples.of(batch, gold)], seed=0)
    trainer.learn(len(fold_batch.lists), np.linspace(1, 0, 41), lambda *_: None)
    network = trainer.network()
    for _, family, odds, _ in network.reasons(batch, PART_FAMILIES):
        true = np.isin(*(b[family].keys("", "left right claim") for b in (batch, gold)))
        assert (odds[true] > 0).mean() > 0.9
        assert odds[~true].mean() < odds[true].mean() - 2


def matrix_of(fold_batch, batch, least):
    dense = ListFeatures(1.0).margins(fold_batch.events.packed)[:, None]
    matrix = design_matrix(batch, dense, fold_batch.truth, TEMPLATES)
    return matrix, choose_features([matrix], least)


def test_a_design_matrix_gives_the_scores_of_its_features(fold_batch, batch):
    matrix, keys = matrix_of(fold_batch, batch, 3)
    assert 0 < sum(map(len, keys)) < sum(map(len, matrix_of(fold_batch, batch, 2)[1]))
    assert sum(map(len, matrix_of(fold_batch, batch, len(fold_batch.lists) + 1)[1])) == 0
    values = [np.float32(key % np.uint64(7)) for key in keys]
    sparse = SparseFeatures(tuple(map(Weights, TEMPLATES, keys, values)))
    total = sum(sparse.score(batch, sparse.features, None).values())
    found = LogLinearWeights(np.zeros(1), np.concatenate(values)).scores(matrix)
    assert found.tolist() == (total - fold_batch.events.packed.of_first_best(total)).tolist()


def test_fitting_finds_the_best_trees_within_its_penalty_and_margin(fold_batch, batch):
    matrix, keys = matrix_of(fold_batch, batch, 1)
    dev = DevSet()
    dev.observe(fold_batch)
    plain, tight, wide = (
        fit([matrix], sum(map(len, keys)), settings, 0)
        for settings in (Hyperparameters(1, 0), Hyperparameters(100, 0), Hyperparameters(1, 2))
    )
    assert dev.f1([matrix.dense[:, 0]], 1) < 99 < dev.f1([plain.scores(matrix)], 1)
    assert plain.dense[0] > 0
    sizes = [np.linalg.norm(each.sparse) for each in (tight, plain, wide)]
    assert sizes[0] < 0.8 * sizes[1] < 0.8 * sizes[2]


def test_a_fold_is_scored_by_a_model_that_has_not_seen_it(fold_batch):
    examples = deque(zip(fold_batch.lists, fold_batch.gold, strict=True))
    folds = list(Folds([PackedForest.from_trees(fold_batch.gold)], fold_batch.model, examples))
    assert [(fold.fold, len(fold.lists)) for fold in folds] == [(n, 8) for n in range(5)]
    others = fold_batch.gold[:16] + fold_batch.gold[24:]
    unseen = train_generative([PackedForest.from_trees(others)], [np.ones(32)])
    ours, theirs = (
        model.score(BatchEvents(replace(fold_batch.events.packed), model.known), FACTORS, None)
        for model in (folds[2].model, unseen)
    )
    assert all(ours[name].tolist() == theirs[name].tolist() for name in FACTORS)


def test_the_events_of_finished_folds_are_freed_although_the_collector_is_idle(fold_batch):
    examples, views = deque(zip(fold_batch.lists, fold_batch.gold, strict=True)), weakref.WeakSet()
    gc.disable()
    try:
        for fold in Folds([PackedForest.from_trees(fold_batch.gold)], fold_batch.model, examples):
            views.add(BatchEvents(fold.events.packed, fold.model.known).view)
            assert len(views) == 1
    finally:
        gc.enable()


def test_settings_are_picked_on_lists_that_the_weights_have_not_seen(fold_batch, monkeypatch):
    learner, dev = linear.LogLinearLearner(ListFeatures(1.0), ABLATIONS["linear"]), DevSet()
    for rows in slice(30), slice(30, None):
        some = FoldBatch(0, fold_batch.model, fold_batch.lists[rows], fold_batch.gold[rows])
        learner.observe(some)
    dev.observe(some)
    sizes = []
    monkeypatch.setattr(linear, "fit", lambda m, *rest: sizes.append(len(m)) or fit(m, *rest))
    monkeypatch.setattr(
        linear, "GRID", (Hyperparameters(7, rate=0), Hyperparameters(8))
    )  # One learns nothing.
    assert learner.fit(dev, 0, SILENT).tuning_record["penalty"] == 8
    assert sizes == [1, 1, 2]


def test_few_weights_are_pulled_to_their_start_and_tried_on_unseen_lists(fold_batch):
    dev = DevSet()
    dev.observe(fold_batch)
    # This column knows the answer, but only in the first of the five folds.
    first = fold_batch.events.packed.candidate_sentence < 8
    column = (2.0 * dev.batches[0].matched - dev.batches[0].size) * first
    problem = StackingObjective(dev, {"oracle": column}, {"oracle": 0.0})
    free, pulled = (problem.fit(l2_strength)[0] for l2_strength in (0.0, 10.0))
    assert free == pytest.approx(2.5, abs=0.1)  # The target's focus, and the margin.
    assert 0 < pulled < 0.8 * free
    assert np.abs(problem.out_of_fold(10.0)[first]).max() < 1e-6
