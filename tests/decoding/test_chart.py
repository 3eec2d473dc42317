from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tds.decoding.chart import Chart, write_tree
from tds.formats.nltk_trees import to_nltk

WORDS = 5
SPANS = st.sampled_from(list(combinations(range(WORDS + 1), 2)))
WORTH = st.dictionaries(
    st.tuples(SPANS, st.sampled_from(["A", "B C"])).map(lambda pair: (*pair[0], pair[1])),
    st.integers(-12, 12).map(lambda n: n / 4),
    max_size=9,
)


def every_tree(worth, whole):
    for kept in product([False, True], repeat=len(worth)):
        tree = sorted(phrase for phrase, keep in zip(worth, kept, strict=True) if keep)
        spans = [phrase[:2] for phrase in tree]
        crossing = any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))
        if not crossing and len(set(spans)) == len(spans) and (not whole or (0, WORDS) in spans):
            yield sum(map(worth.get, tree)), tree


@given(WORTH, st.booleans(), st.integers(1, 60))
def test_the_k_best_are_those_of_a_brute_force_search(worth, whole, k):
    worth = {(0, WORDS, "A"): -0.5} | worth
    expected, found = (
        sorted(every_tree(worth, whole), reverse=True),
        Chart(WORDS, worth).best(k, whole),
    )
    assert [score for score, _ in found] == pytest.approx([score for score, _ in expected[:k]])
    assert all(tree in expected for tree in found)
    texts = {write_tree(tree, ["T"] * WORDS, list("abcde")) for _, tree in found}
    assert len(texts) == len(found)
    assert all(to_nltk(text).leaves() == list("abcde") for text in texts)
