import math
import random
from itertools import combinations

import numpy as np
import pytest

from tds.ranking.decoding.chart import Chart
from tds.ranking.decoding.grammar import Grammar, count_productions
from tds.ranking.decoding.grammar_chart import FAULT_COST, GrammarChart
from tds.ranking.decoding.parser import _Decoder
from tds.ranking.events.part_scores import PartScores
from tds.syntax.span_tree import SpanTree

TAGS = ["VB", "IN", "NN"]
WELL_FORMED = [(0, 3, "S VP"), (1, 3, "PP"), (2, 3, "NP")]
NO_PP = [(0, 3, "S VP"), (2, 3, "NP")]


def grammar(right, wrong):
    trees = [SpanTree(TAGS, TAGS, WELL_FORMED)] * right + [SpanTree(TAGS, TAGS, NO_PP)] * wrong
    return Grammar(count_productions(trees) | {"S NP VP": right})


def test_only_what_a_treebank_has_often_and_elsewhere_is_forbidden():
    large = grammar(5000, 2)
    assert large.faults(TAGS, WELL_FORMED) == 0 < large.faults(TAGS, NO_PP)
    assert large.faults(["VB"], [(0, 1, "S")]) == 1 and not large.faults(["UH"], [(0, 1, "S")])
    assert grammar(50, 0).faults(TAGS, NO_PP) == grammar(5000, 500).faults(TAGS, NO_PP) == 0


def test_a_rare_parent_keeps_its_usual_children():
    rules = Grammar({"NP DT JJ": 160_000, "WHADJP WRB JJ": 80})
    assert not rules.faults(["WRB", "JJ"], [(0, 2, "WHADJP")])


@pytest.mark.parametrize("seed", range(40))
def test_the_search_is_exact(seed):
    chance, rules = random.Random(seed), grammar(5000, 0)
    tags = chance.choices(TAGS, k=chance.randint(1, 5))
    spans = list(combinations(range(len(tags) + 1), 2))
    scores = {
        (*span, chance.choice(["S VP", "VP", "PP", "NP", "S"])): chance.uniform(-3, 3)
        for span in [(0, len(tags))] * 2 + chance.choices(spans, k=8)
    }
    every = Chart(len(tags), scores).best(10**6, True)
    costed = [(score - FAULT_COST * rules.faults(tags, tree), tree) for score, tree in every]
    found = GrammarChart(tags, scores, rules).best(10**6)
    assert {tuple(tree): score for score, tree in found} == pytest.approx(
        {tuple(tree): score for score, tree in costed}
    )
    ranked = sorted((score for score, _ in costed), reverse=True)
    assert [score for score, _ in found] == pytest.approx(ranked)
    near = GrammarChart(tags, scores, rules).best(10**6, 2.0)
    assert len(near) == sum(score >= ranked[0] - 2 for score in ranked)


@pytest.mark.parametrize("beam", [2.0, math.inf])
def test_a_doubtful_phrase_gets_its_bracket(beam):
    rows = PartScores(*np.array([[0, 1, 2], [2, 2, 2], [0, 1, 2]]), np.array([-7.0, -2.5, 6.0]))
    for rules, expected in (Grammar({}), NO_PP), (grammar(5000, 0), WELL_FORMED):
        trees = _Decoder(rows, ["S VP", "PP", "NP"], TAGS, rules).best(0, 3, 20, beam)
        assert trees[0][1] == expected
    assert NO_PP not in [phrases for _, phrases in trees]
