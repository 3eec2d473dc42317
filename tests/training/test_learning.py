"""Each learner, alone."""

import gc
import weakref
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from tds.batch.tables import Tables
from tds.events.families import BatchEvents
from tds.formats.treebank import read_tree_texts
from tds.scoring.generative.steps import FACTORS
from tds.scoring.lists.features import ListFeatures
from tds.scoring.lstm.layer import Pass, Schedule
from tds.scoring.lstm.network import CLAIMS
from tds.scoring.sparse.templates import TEMPLATES
from tds.scoring.sparse.weights import SparseFeatures, Weights
from tds.training import linear
from tds.training.ablations import ABLATIONS
from tds.training.counting import train_generative
from tds.training.design import choose_features, design_matrix
from tds.training.few_weights import FewWeights
from tds.training.fitting import Fitted, Settings, fit
from tds.training.folds import FoldBatch, Folds
from tds.training.held_lists import HeldLists
from tds.training.lstm_trainer import Examples, Trainer
from tds.training.progress import SILENT


@pytest.fixture(scope="module")
def part():
    gold = list(read_tree_texts([TREEBANK]))
    whole = train_generative([Tables.from_trees(gold)], [np.ones(len(gold))])
    return FoldBatch(0, whole, list(tds.read_kbest(EXAMPLES / "train.kbest")), gold)


@pytest.fixture
def batch(part):
    return BatchEvents(part.tables, part.model.known)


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


def test_the_lstm_learns_which_claims_the_gold_makes(part, batch):
    gold = BatchEvents(Tables.from_trees(part.gold), part.model.known)
    trainer = Trainer([Examples.of(batch, gold)], seed=0)
    trainer.learn(len(part.lists), np.linspace(1, 0, 41), lambda *_: None)
    network = trainer.network()
    for _, family, odds, _ in network.reasons(batch, CLAIMS):
        true = np.isin(*(b[family].keys("", "left right claim") for b in (batch, gold)))
        assert (odds[true] > 0).mean() > 0.9
        assert odds[~true].mean() < odds[true].mean() - 2


def matrix_of(part, batch, least):
    dense = ListFeatures(1.0).margins(part.tables)[:, None]
    matrix = design_matrix(batch, dense, part.truth, TEMPLATES)
    return matrix, choose_features([matrix], least)


def test_a_design_matrix_gives_the_scores_of_its_features(part, batch):
    matrix, keys = matrix_of(part, batch, 3)
    assert 0 < sum(map(len, keys)) < sum(map(len, matrix_of(part, batch, 2)[1]))
    assert sum(map(len, matrix_of(part, batch, len(part.lists) + 1)[1])) == 0
    values = [np.float32(key % np.uint64(7)) for key in keys]
    sparse = SparseFeatures(tuple(map(Weights, TEMPLATES, keys, values)))
    total = sum(sparse.score(batch, sparse.parts, None).values())
    found = Fitted(np.zeros(1), np.concatenate(values)).scores(matrix)
    # An event that some candidates have twice and others never can pass for one that all share.
    assert (found == total - part.tables.of_first_best(total)).mean() > 0.95


def test_fitting_finds_the_best_trees_within_its_penalty_and_margin(part, batch):
    matrix, keys = matrix_of(part, batch, 1)
    held = HeldLists()
    held.observe(part, batch)
    plain, tight, wide = (
        fit([matrix], sum(map(len, keys)), settings, 0)
        for settings in (Settings(1, 0), Settings(100, 0), Settings(1, 2))
    )
    assert held.f1([matrix.dense[:, 0]], 1) < 99 < held.f1([plain.scores(matrix)], 1)
    assert plain.dense[0] > 0
    sizes = [np.linalg.norm(each.sparse) for each in (tight, plain, wide)]
    assert sizes[0] < 0.8 * sizes[1] < 0.8 * sizes[2]


def test_a_fold_is_scored_by_a_model_that_has_not_seen_it(part):
    examples = deque(zip(part.lists, part.gold, strict=True))
    folds = list(Folds([Tables.from_trees(part.gold)], part.model, examples))
    assert [(fold.fold, len(fold.lists)) for fold in folds] == [(n, 8) for n in range(5)]
    others = part.gold[:16] + part.gold[24:]
    unseen = train_generative([Tables.from_trees(others)], [np.ones(32)])
    ours, theirs = (
        model.score(BatchEvents(replace(part.tables), model.known), FACTORS, None)
        for model in (folds[2].model, unseen)
    )
    assert all(ours[name].tolist() == theirs[name].tolist() for name in FACTORS)


def test_the_events_of_finished_folds_are_freed_although_the_collector_is_idle(part):
    examples, views = deque(zip(part.lists, part.gold, strict=True)), weakref.WeakSet()
    gc.disable()
    try:
        for fold in Folds([Tables.from_trees(part.gold)], part.model, examples):
            views.add(BatchEvents(fold.tables, fold.model.known).view)
            assert len(views) == 1
    finally:
        gc.enable()


def test_settings_are_picked_on_lists_that_the_weights_have_not_seen(part, monkeypatch):
    learner, held = linear.LinearLearner(ListFeatures(1.0), ABLATIONS["linear"]), HeldLists()
    for rows in slice(30), slice(30, None):
        some = FoldBatch(0, part.model, part.lists[rows], part.gold[rows])
        learner.observe(some, events := BatchEvents(some.tables, part.model.known))
    held.observe(some, events)
    sizes = []
    monkeypatch.setattr(linear, "fit", lambda m, *rest: sizes.append(len(m)) or fit(m, *rest))
    monkeypatch.setattr(linear, "GRID", (Settings(7, rate=0), Settings(8)))  # One learns nothing.
    assert learner.fit(held, 0, SILENT).picked["penalty"] == 8
    assert sizes == [1, 1, 2]


def test_few_weights_are_pulled_to_their_start_and_tried_on_unseen_lists(part, batch):
    held = HeldLists()
    held.observe(part, batch)
    # This column knows the answer, but only in the first of the five folds.
    first = part.tables.candidate_sentence < 8
    column = (2.0 * held.batches[0].matched - held.batches[0].size) * first
    problem = FewWeights(held, [{"oracle": column}], {"oracle": 0.0})
    free, pulled = (problem.fit(pull)[0] for pull in (0.0, 10.0))
    assert free == pytest.approx(2.5, abs=0.1)  # The target's focus, and the margin.
    assert 0 < pulled < 0.8 * free
    assert np.abs(problem.out_of_fold(10.0)[first]).max() < 1e-6
