from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tds.formats.nltk_trees import to_nltk
from tds.ranking.decoding.chart import Chart
from tds.syntax.forest import Forest
from tds.syntax.span_tree import SpanTree

WORDS = 5
SPANS = st.sampled_from(list(combinations(range(WORDS + 1), 2)))
SPAN_SCORES = st.dictionaries(
    st.tuples(SPANS, st.sampled_from(["A", "B C"])).map(lambda pair: (*pair[0], pair[1])),
    st.integers(-12, 12).map(lambda n: n / 4),
    max_size=9,
)


def every_tree(span_scores, whole):
    for kept in product([False, True], repeat=len(span_scores)):
        tree = sorted(phrase for phrase, keep in zip(span_scores, kept, strict=True) if keep)
        spans = [phrase[:2] for phrase in tree]
        crossing = any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))
        if not crossing and len(set(spans)) == len(spans) and (not whole or (0, WORDS) in spans):
            yield sum(map(span_scores.get, tree)), tree


@given(SPAN_SCORES, st.booleans(), st.integers(1, 60))
def test_the_k_best_are_those_of_a_brute_force_search(span_scores, whole, k):
    span_scores = {(0, WORDS, "A"): -0.5} | span_scores
    expected, found = (
        sorted(every_tree(span_scores, whole), reverse=True),
        Chart(WORDS, span_scores).best(k, whole),
    )
    assert [score for score, _ in found] == pytest.approx([score for score, _ in expected[:k]])
    assert all(tree in expected for tree in found)
    texts = {SpanTree("abcde", "TTTTT", tree).bracketed() for _, tree in found}
    assert len(texts) == len(found)
    assert all(to_nltk(text).leaves() == list("abcde") for text in texts)


@given(SPAN_SCORES)
def test_trees_as_data_give_the_forest_that_their_text_gives(span_scores):
    trees = [
        SpanTree([*"abcde"], [*"TTUTT"], tree) for _, tree in Chart(WORDS, span_scores).best(9)
    ]
    from_data, from_text = Forest(), Forest()
    for tree in trees:
        assert tree.add_to(from_data).index == (root := from_text.add(tree.bracketed())).index
        assert SpanTree.of(from_text, root) == tree
    assert len(from_data.nodes) == len(from_text.nodes)
