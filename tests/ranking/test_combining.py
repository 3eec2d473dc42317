import json

import pytest

import tds
from support.lists import EXAMPLES, TREEBANK, write_lists
from support.processes import tds as command

RIGHT = "(S (NP (-LRB- [) (NN b)) (VP (VB c) (NP (NN d))) (ADVP (RB e)))"
A = "(TOP (S (-LRB- [) (NN b) (VP (VB c) (NP (NN d))) (ADVP (RB e))))"
B = "(S1 (S (NP (-LRB- -LSB-) (JJ b)) (VP (VB c) (NP (NN d)) (ADVP (RB e)))))"
C = "( (S (NP-SBJ (-LRB- [) (NN b)) (VP (VB c) (S (NP (NN d)))) (ADVP-TMP (RB e))) )"
JOINED = "(S (NP (NN [b)) (VP (VB c) (NP (NN d))) (ADVP (RB e)))"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**columns):
        for name, trees in columns.items():
            (tmp_path / name).write_text("".join(f"{tree}\n" for tree in trees))
        return list(columns)

    return write


def combine(*arguments, **options):
    return command(
        "combine",
        *arguments,
        "-j",
        1,
        *([] if "b" in arguments[2:] else ["--format", "trees"]),
        **options,
    )


def test_votes_are_fused_under_the_first_files_root(files):
    names = files(a=["(())", A, A], b=[B, B, JOINED], c=[B, C, C])
    files(gold=[RIGHT] * 3)
    done = combine(*names, "--gold", "gold", "--report", "report")
    first, second, _ = done.stdout.splitlines()
    assert (first, second) == (B.replace("S1", "TOP"), f"(TOP {RIGHT})")
    assert (
        "failed on a sentence 1 time(s), and split its words differently 1 time(s)" in done.stderr
    )
    assert [line.split()[0] for line in done.stderr.splitlines()[-5:]] == [
        *"abc",
        "combination",
        "oracle",
    ]
    with open("report") as file:
        members = json.load(file)["members"]
    assert [each["counts"]["f1"]["matched"] for each in members] == [8, 8, 14]


def test_weights_and_lists(files, tmp_path):
    names = files(a=[A], c=[C])
    write_lists(tmp_path / "b", [[(-1.0, B), (-30.0, A)]])
    assert combine(*names, "b").stdout == f"(TOP {RIGHT})\n"
    assert combine(*names, "b", "--weights", "3,1,1").stdout == f"{A}\n"
    for wrong in "1,1", "0,0,0", "1,-1,1", "1,nan,1", "x":
        assert "--weights takes" in combine(*names, "b", "--weights", wrong, status=1).stderr


def test_tuning_finds_the_parser_that_is_right(files):
    names = files(a=[A] * 6, b=[A] * 6, c=[RIGHT] * 6)
    files(gold=[RIGHT] * 3)
    assert combine(*names).stdout == f"{A}\n" * 6
    done = combine(*names, "--tune", "gold")
    assert done.stdout == f"(TOP {RIGHT})\n" * 6 and "first 3 sentences" in done.stderr


def test_tuning_reports_a_score_on_sentences_that_it_did_not_see(files):
    """The one sentence that tells who is right cannot also show that the weights were right."""
    names = files(a=[RIGHT] * 3 + [A], b=[RIGHT] * 3 + [A], c=[RIGHT] * 4)
    files(gold=[RIGHT] * 4, untuned=[RIGHT] * 3 + [A])
    done = combine(*names, "--tune", "gold")
    unseen = tds.evaluate(tds.read_treebank("gold"), tds.read_treebank("untuned")).score("f1")
    assert done.stdout.count(RIGHT) == 4 and unseen < 100
    assert f"{unseen:.2f}" in done.stderr and "100.00" not in done.stderr


def test_files_out_of_step_are_refused_with_the_place(files):
    other = "(S (NN other))"
    files(a=[A, other, A], b=[B, B, B], short=[A, other])
    assert "b:2: sentence 2 is not the one at a:2" in combine("a", "b", status=1).stderr
    assert "a:3: sentence 3 has no partner: short" in combine("a", "short", status=1).stderr


def test_rerank_points_to_combine(files):
    files(a=[A], b=[B], other=["(S (NN other))"])
    done = command("rerank", "a", "b", "--scorer", "parser", "-j", 1)
    assert done.stdout == f"{A}\n{B}\n" and "tds combine" in done.stderr
    assert not command("rerank", "a", "other", "--scorer", "parser", "-j", 1).stderr


def test_a_model_mends_one_parsers_trees_and_workers_agree(neural, cluster, files):
    command("rerank", EXAMPLES / "train.kbest", "--scorer", "parser", "-o", "one", "-j", 1)
    job = "combine", "one", "-m", neural.model, "--gold", TREEBANK, "--report", "-"
    local = command(*job, "-j", 1).stdout
    report = json.loads(local)
    assert report["metrics"]["f1"] != report["members"][0]["f1"] and report["model_say"] == 0.75
    cluster.workers()
    assert cluster.tds(*job, "--batch-size", 9000).stdout == local
