import csv
import hashlib
import json

import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import tds as command
from tds.conversion.single import convert_tree
from tds.evaluation.error_types import errors_of
from tds.syntax.tree_text import TreeText

SAW = "(VP (VBD saw) (NP (NP (NNS men)) {}))", "(VP (VBD saw) (NP (NNS men)) {})"
CASES = {
    "PP attachment": [each.format("(PP (IN with) (NP (NNS hats)))") for each in SAW],
    "clause attachment": [each.format("(S (VP (TO to) (VP (VB hire))))") for each in SAW],
    "modifier attachment": [each.format("(ADVP (RB here))") for each in SAW],
    "other attachment": [
        "(VP (VBD said) (SBAR (IN that) (S (NP (PRP we)) (VP (VBD left)))) (NP (PRP it)))",
        "(VP (VBD said) (SBAR (IN that) (S (NP (PRP we)) (VP (VBD left) (NP (PRP it))))))",
    ],
    "coordination": [
        "(NP (NP (NN a)) (CC and) (NP (NP (NN b)) (PP (IN of) (NP (NN c)))))",
        "(NP (NP (NN a)) (PP (IN and) (NP (NP (NN b)) (PP (IN of) (NP (NN c))))))",
    ],
    "NP-internal structure": [
        "(NP (NML (NN cell) (NN death)) (NN rate))",
        "(NP (NN cell) (NN death) (NN rate))",
    ],
    "unary": ["(S (VP (VB go)))", "(VP (VB go))"],
    "label": ["(ADJP (RB very) (JJ old))", "(ADVP (RB very) (JJ old))"],
}


@pytest.mark.parametrize("kind", CASES)
def test_each_type_of_error(kind):
    gold, test = (convert_tree(TreeText(tree)) for tree in CASES[kind])
    assert [error.type for error in errors_of(gold, test)] == [kind]
    assert not errors_of(gold, gold)


def test_several_systems(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for scorer in "parser", "tuned":
        command(
            "rerank", corpus.kbest, "-m", corpus.model, "--scorer", scorer, "-o", scorer, "-j", 1
        )
    job = "evaluate", corpus.gold, "parser", "tuned", "--samples", 300
    first, tuned = json.loads(command(*job, "--json", "--errors").stdout)["rows"]
    trial = "experiment", corpus.kbest, "--gold", corpus.gold, "-m", corpus.model, "-k", 6
    row = json.loads(command(*trial, "--scorer", "tuned", "--samples", 300, "--to", "json").stdout)[
        "rows"
    ][1]
    assert tuned["against_baseline"] == row["against_first_best"] and not first["against_baseline"]
    assert sum(tuned["errors"]["counts"].values()) < sum(first["errors"]["counts"].values())
    command(*job, "-o", "t.csv")
    with open("t.csv") as file:
        assert float(list(csv.DictReader(file))[1]["f1_gain"]) == tuned["f1"] - first["f1"]
    for style, mark in (
        ("text", "PP attachment  "),
        ("markdown", "| PP attachment |"),
        ("latex", "PP attachment &"),
    ):
        assert mark in command(*job, "--errors", "--breakdown", "--to", style).stdout


def test_precision_recall_exact_match_and_tags(tmp_path):
    (tmp_path / "gold").write_text("(S (NP (NN a)) (VP (VB b)) (. .))\n(NP (NN c))\n")
    (tmp_path / "test").write_text("(S (JJ a) (VP (VB b)) (. .))\n(NP (NN c))\n")
    record = json.loads(command("evaluate", tmp_path / "gold", tmp_path / "test", "--json").stdout)
    found = [record[key] for key in ("precision", "recall", "exact_match", "tagging_accuracy")]
    assert found == pytest.approx([100, 75, 50, 200 / 3])


def test_an_experiment_with_two_models_and_a_baseline(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tds.load_model(corpus.model).save("a")
    tds.train(list(tds.read_treebank(TREEBANK))[:4]).save("b")
    job = (
        "experiment",
        corpus.kbest,
        "--gold",
        corpus.gold,
        "-m",
        "a",
        "-m",
        "b",
        "--scorer",
        "tds",
        "-k",
        "2,6",
    )
    rows = json.loads(
        command(*job, "--baseline", "b: tds", "--to", "json", "--samples", 100).stdout
    )["rows"]
    assert [row["scorer"] for row in rows[1:5]] == ["a: tds"] * 2 + ["b: tds"] * 2
    for ours, base in zip(rows[1:3], rows[3:5], strict=True):
        assert ours["against_baseline"]["f1"]["gain"] == ours["f1"] - base["f1"] != 0
    assert "'a: tds'" in command(*job, "--baseline", "c", status=1).stderr


def test_info_and_the_warning_about_training_data(tmp_path):
    tune = "--tune", EXAMPLES / "train.kbest", TREEBANK
    done = command(
        "train", TREEBANK, *tune, "--features", "dense", "--seed", 4, "-o", tmp_path / "m"
    )
    record = json.loads(command("info", tmp_path / "m", "--json").stdout)
    held = record["held_out"]["reranking"]
    assert f"F1 {held['model']:.2f}, against {held['first_best']:.2f}" in done.stderr
    assert (record["format_version"], record["seed"], record["release"]) == (5, 4, tds.__version__)
    digest = hashlib.sha256(TREEBANK.read_bytes()).hexdigest()
    assert record["files"][0] == {
        "role": "treebank",
        "name": TREEBANK.name,
        "bytes": TREEBANK.stat().st_size,
        "sha256": digest,
    }
    assert digest in command("info", tmp_path / "m").stdout
    assert (
        "not recorded"
        in command("info", EXAMPLES.parent / "tests/releases/e09f3f4/tuned.model").stdout
    )
    assert (
        "training or tuning data"
        in command("rerank", tune[1], "-m", tmp_path / "m", "--gold", TREEBANK).stderr
    )
    dev = EXAMPLES / "dev.kbest", "--gold", EXAMPLES / "dev.gold.mrg"
    assert "warning" not in command("rerank", *dev, "-m", tmp_path / "m").stderr


def test_gold_with_only_empty_elements_changes_no_figure(tmp_path):
    tree = "(S (NP (NN a)) (VP (VB b)))"
    gold, test = tmp_path / "gold", tmp_path / "test"
    gold.write_text(f"( (NFP (-NONE- ***)))\n{tree}\n")
    test.write_text(f"(())\n{tree}\n")
    assert "100.00" in command("evaluate", gold, test).stdout
    assert "100.00" in command("rerank", test, "--scorer", "parser", "--gold", gold).stderr
    test.write_text(f"{tree}\n{tree}\n")
    assert "gold for sentence 1 has no words" in command("evaluate", gold, test, status=1).stderr
