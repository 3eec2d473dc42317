"""How the ready models' gold is made. The trees are model-labelled."""
# ruff: noqa: E501

from collections import Counter

import pytest
from guidelines import RULES, normalised, read_normalised
from nltk import Tree
from variants import variants

import tds


@pytest.mark.parametrize(
    ("rule", "given", "expected"),
    [
        ("numbers", "(PP (IN in) (NP (NN 1987)))", "(PP (IN in) (NP (CD 1987)))"),
        ("which", "(WHNP (WP which))", "(WHNP (WDT which))"),
        ("time_of_day", "(NP (CD 4) (FW PM))", "(NP (CD 4) (NN PM))"),
        ("flat_adjective_phrase", "(ADJP-PRD (ADJP (JJ eager)) (S (VP (TO to) (VP (VB start)))))", "(ADJP-PRD (JJ eager) (S (VP (TO to) (VP (VB start)))))"),
    ],
)  # fmt: skip
def test_a_rule_mends_its_slip_and_counts_it(rule, given, expected):
    counts = Counter()
    assert normalised(Tree.fromstring(given), counts) == Tree.fromstring(expected)
    assert +counts == {rule: 1}


def test_the_rules_apply_to_masc_and_the_made_trees_have_their_speakers(data):
    counts = Counter()
    trees = list(read_normalised(data / "masc/dev", counts))
    assert len(+counts) > 0.8 * len({*RULES})
    inverted = [
        tree for tree in variants(trees) if tree[0].label() == "SINV" and "TPC" in str(tree)
    ]
    assert len(inverted) > 20
    for tree in inverted:
        assert "subject" in [block.role for block in tds.convert(tree).root.dependents]
