import json

import pytest

import tds
from support.lists import EXAMPLES, write_lists
from support.processes import tds as command
from tds.formats.nltk_trees import to_text

KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"
RIGHT = "(S (NP (DT a) (NN b)) (VP (VB c) (NP (NN d))) (ADVP (RB e)))"
FLAWED = [
    "(S (DT a) (NN b) (VP (VB c) (NP (NN d))) (ADVP (RB e)))",
    "(S (NP (DT a) (JJ b)) (VP (VB c) (NP (NN d)) (ADVP (RB e))))",
    "(S (NP (DT a) (NN b)) (VP (VB c) (S (NP (NN d)))) (ADVP (RB e)))",
]


def fused(trees, scores=(0.0, 0.0, 0.0), **options):
    lists = [list(zip(trees, scores, strict=False))]
    return to_text(tds.rerank(lists, None, scorer="parser", fuse=True, **options)[0]).text


@pytest.mark.parametrize("root", ["(S1 {})", "( {})", "(TOP {})", "{}"])
def test_the_majority_gives_a_tree_that_is_in_no_list(root):
    assert fused([root.format(tree) for tree in FLAWED]) == root.format(RIGHT)


def test_a_phrase_that_all_start_and_end_differently_is_kept():
    ends = ["(VP (VB a)) (RB b) (RB c) (RB d)", "(VP (VB a) (RB b)) (RB c) (RB d)"]
    ends += ["(VP (VB a) (RB b) (RB c)) (RB d)"]
    trees = [f"(S (NN we) {each})" for each in ends]
    assert fused(trees) == trees[2]


def test_scores_and_k_weigh_the_votes():
    assert fused(FLAWED, (0.0, -9.0, -9.0)) == fused(FLAWED, k=1) == FLAWED[0]
    assert fused(FLAWED[::-1], (0.0, float("-inf"), float("-inf"))) == FLAWED[2]


def test_a_fused_tree_that_is_a_candidate_keeps_its_spelling():
    spelt = RIGHT.replace("(NP (DT", "(NP-SBJ (DT").replace("VB c", "AUX c")
    assert fused([spelt, *FLAWED[:1]], (0.0, -1.0)) == spelt
    assert "(AUX c)" in fused([tree.replace("VB c", "AUX c") for tree in FLAWED])


def test_the_report_and_ranked_hold_the_fused_tree(tmp_path):
    kbest = write_lists(tmp_path / "k", [[(-1.0, tree) for tree in FLAWED], []])
    (tmp_path / "gold").write_text(f"{RIGHT}\n{RIGHT}\n")
    job = "rerank", kbest, "--scorer", "parser", "--gold", tmp_path / "gold", "-j", 1, "--ranked"
    command(*job, tmp_path / "plain")
    done = command(*job, tmp_path / "ranked", "--fuse", "--report", tmp_path / "report")
    assert done.stdout == f"{RIGHT}\n(())\n" and "parser fused" in done.stderr
    report = json.loads((tmp_path / "report").read_text())
    assert report["metrics"]["counts"]["f1"] == {"gold": 10, "test": 5, "matched": 5}
    assert report["metrics"]["f1"] > report["oracle"]["f1"] and report["metrics"]["uas"] == 50
    plain, ranked = (
        json.loads((tmp_path / n).read_text().splitlines()[0]) for n in ("plain", "ranked")
    )
    assert ranked == plain | {"fused": RIGHT}


def test_the_encoder_adds_spans_and_tags_that_no_candidate_has(neural):
    gold = next(tds.read_treebank(EXAMPLES / "treebank.mrg"))
    flat = f"(S1 (X {' '.join(f'(FW {word})' for word in gold.leaves())}))"
    model = tds.load_model(neural.model)
    tds.ranking.scoring.model.contents_of(model).fitted["encoder"].__dict__["fusion"] = None
    [tree] = tds.rerank([[flat]], model, scorer="encoder", fuse=True)
    assert tree.label() == "S1" and tds.evaluate([gold], [tree]).score("f1") > 70
    assert sum(a == b for a, b in zip(tree.pos(), gold.pos(), strict=True)) > len(gold.pos()) / 2


def test_an_experiment_has_rows_with_and_without_fusion(neural):
    job = KBEST, "--gold", GOLD, "-m", neural.model, "-k", 5, "--fuse", "-j", 1
    rows = json.loads(command("experiment", *job, "--to", "json").stdout)["rows"]
    f1 = {row["scorer"]: row["f1"] for row in rows}
    assert {"encoder", "encoder fused", "tuned", "tuned fused", "pcfg fused"} < f1.keys()
    report = json.loads(command("rerank", *job, "--report", "-").stdout)
    assert f1["tuned fused"] == report["metrics"]["f1"]
