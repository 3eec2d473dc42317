import numpy as np
import pytest

import tds
from tds.conversion.single import convert_tree
from tds.evaluation.metrics import METRICS, brackets, span_offsets
from tds.forest.packed_forest import PackedForest
from tds.ranking.decoding.decode import decode
from tds.ranking.scoring.scorers import BatchScorer, Scorers
from tds.syntax.tree_text import TreeText


def has_no_bracket_twice(tree):
    """Minimum risk counts such a bracket once."""
    parse = convert_tree(TreeText(tree))
    found = brackets(parse.root(), span_offsets(parse.structure.tags))
    return len(set(found)) == len(found)


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("aim", METRICS)
def test_merit_is_the_expected_score_on_the_metric_aimed_at(model, corpus, aim, k):
    inverse_temperature = model.tuning["sharpness"]
    for kbest in list(tds.read_kbest(corpus.kbest))[:5]:
        trees = list(filter(has_no_bracket_twice, kbest.trees))
        kbest = tds.KBestList(trees, kbest.scores[: len(trees)], kbest.lines[: len(trees)])
        batch = BatchScorer(PackedForest.from_lists([kbest]), Scorers(model))
        decision, trees = decode(batch, "tuned", k, aim), kbest.trees[:k]
        shares = np.exp(inverse_temperature * np.array(tds.score(kbest.top(k), model)))
        expected = []
        for tree in trees:
            counts = [getattr(tds.evaluate([other], [tree]), aim) for other in trees]
            gold, test, matched = shares @ np.array(counts) / shares.sum()
            expected.append((2 * matched + 1) / (gold + test + 1))
        assert decision.expected_gain[:k] == pytest.approx(expected, abs=1e-5)
        assert expected[decision.choices[0].rank] == pytest.approx(max(expected))
