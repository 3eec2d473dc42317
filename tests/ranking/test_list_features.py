import math

import pytest

import tds
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.families import EMPTY_VOCABULARY, BatchEvents
from tds.ranking.scoring.lists.features import ListFeatures

TREES = ["(S (NP (NN a)) (VP (VB b)))", "(S (NN a) (VB b))"]


def features(scores):
    batch = BatchEvents(
        PackedForest.from_lists([tds.KBestList(TREES, scores, [1, 2])]), EMPTY_VOCABULARY
    )
    return ListFeatures(typical_gap=3.0).score(batch, (), None)


@pytest.mark.parametrize(("feature", "factor"), [("consensus", 1), ("broad consensus", 0.3)])
def test_consensus_sums_each_brackets_probability_less_a_half(feature, factor):
    first = 1 / (1 + math.exp(-2 * factor))
    assert features([-1.0, -3.0])[feature] == pytest.approx([0.5 + 2 * (first - 0.5), 0.5])


def test_a_list_with_no_scores_gets_margins_that_fall_with_its_ranks():
    assert features(None)["parser"] == pytest.approx([0, -3 * math.log(2)])
