import json

import pytest

import tds
from support.processes import tds as command
from tds.evaluation.gold import BatchGold
from tds.evaluation.metrics import METRICS
from tds.forest.packed_forest import PackedForest
from tds.formats.treebank import read_tree_texts

GOLD = "(S (NP (PRP I)) (VP (VBD ate) (NP (NN rice)) (PP (IN with) (NP (NN glee)))) (. .))"
LOW = "(S (NP (PRP I)) (VP (VBD ate) (NP (NP (NN rice)) (PP (IN with) (NP (NN glee))))) (. .))"


def test_one_wrong_attachment():
    counts = tds.evaluate([GOLD], [LOW])
    assert (counts.f1, counts.uas, counts.bds) == ((6, 7, 6), (5, 5, 4), (4, 4, 4))
    assert (counts.bas, counts.jds) == ((5, 5, 3), (0, 0, 0))
    assert counts.score("jds") is None


def test_evalb_rules():
    gold = "(TOP (S (NP-SBJ (NN a)) (VP (VB b) (PRT (RP c))) (. .)))"
    test = "(S1 (S (NP (NP (NN a))) (VP (VB b) (ADVP (RB c) (NN .)))))"
    assert tds.evaluate([gold], [test]).f1 == (4, 5, 4)


def test_a_bracket_counts_as_often_as_it_comes_and_never_over_punctuation():
    tree = "(S (NP (NP (NN a))) (X (. .)))"
    assert tds.evaluate([tree], [tree]).f1 == (3, 3, 3)


def test_a_blocks_extent_has_its_functional_words():
    gold, test = "(NP (DT a) (JJ b) (NN c))", "(NP (ADJP (DT a) (JJ b)) (NN c))"
    assert tds.evaluate([gold], [test]).bds == (2, 2, 0)


def test_a_conjuncts_governor_is_that_of_its_junction():
    gold, test = (f"(VP (VB go) (NP (NN a) ({tag} and) (NN b)))" for tag in ("CC", "NN"))
    assert tds.evaluate([gold], [test]).bas == (4, 4, 2)


def test_no_parse_counts_against_recall_and_counts_add():
    both = tds.evaluate([GOLD, GOLD], [LOW, None])
    assert both == tds.evaluate([GOLD], [LOW]) + tds.evaluate([GOLD], ["(())"])
    assert (both.f1, both.score("uas"), both.score("bas")) == ((12, 7, 6), 40, 30)


def test_junctions_match_by_their_conjuncts():
    flat = "(NP (NN a) (CC and) (NN b) (CC or) (NN c))"
    nested = "(NP (NP (NN a) (CC and) (NN b)) (CC or) (NP (NN c)))"
    assert tds.evaluate([nested], [flat]).jds == (2, 1, 0)
    assert tds.evaluate([nested], [nested]).jds == (2, 2, 2)


def test_structures_are_enough_for_all_but_f1():
    counts = tds.evaluate([tds.convert(GOLD)], [LOW])
    assert [counts.score(metric) for metric in METRICS] == [None, 80, 100, 60, None]


def test_files_out_of_step_show_both_texts():
    with pytest.raises(tds.InputError, match=r"(?s)sentence 2 differs.*I ate rice.*'other'"):
        tds.evaluate([GOLD, GOLD], [GOLD, "(NN other)"])
    with pytest.raises(tds.InputError, match="sentence 2 has no partner: the test ends"):
        tds.evaluate([GOLD, GOLD], [GOLD])


def test_counts_from_shared_tables_equal_those_of_single_trees(corpus):
    lists, gold = list(tds.read_kbest(corpus.kbest)), list(read_tree_texts([corpus.gold]))
    batch = BatchGold(PackedForest.from_lists(lists), gold)
    for sentence, kbest in enumerate(lists):
        for rank, tree in list(enumerate(kbest.trees)) or [(-1, None)]:
            assert batch.counts(sentence, rank) == tds.evaluate([gold[sentence].text], [tree])


def test_lenient_f1_forgives_conventions(tmp_path):
    gold, test = "(NP (NP (NML (NN a) (NN b)) (NN c)) (. .))", "(NP (NN a) (NN b) (NN c) (. .))"
    assert tds.evaluate([gold], [test]).f1 == (3, 1, 1)
    assert tds.evaluate([gold], [test], lenient=True).f1 == (1, 1, 1)
    (tmp_path / "gold").write_text(gold)
    done = command("evaluate", tmp_path / "gold", "-", "--lenient", "--json", input=test)
    assert json.loads(done.stdout)["f1"] == 100
