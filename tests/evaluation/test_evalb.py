import lzma

import pytest

import tds
from support.processes import tds as command
from tds.evaluation.evalb import ERROR, SKIPPED, compare
from tds.evaluation.evalb_settings import collins, read_settings

GOLD = "(TOP (S (NP-SBJ (NN a) (NN b)) (VP (VB c) (PRT (RP d)) (NP (-NONE- *))) (. .)))"
TEST = "(TOP (S (NN a) (X (JJ b) (VB c)) (ADVP (RP d) (. .))))"


@pytest.fixture
def settings(tmp_path):
    def read(text):
        (tmp_path / "prm").write_text(f"# A comment\n\nDELETE_LABEL TOP\n{text}\n")
        return read_settings(tmp_path / "prm")

    return read


@pytest.mark.parametrize("name", ["collins", "quotes"])
def test_the_report_is_evalbs(data, name, tmp_path):
    lists = tds.read_kbest(data / "craft/dev.50best.xz")
    (tmp_path / "first").write_text("".join(f"{k.trees[0]}\n" for k in lists), "utf-8")
    flags = ["--prm", data / "reference/evalb.quotes.prm"] * (name == "quotes")
    done = command("evaluate", data / "craft/dev.gold.mrg", tmp_path / "first", "--evalb", *flags)
    assert done.stdout.encode() == lzma.decompress(
        (data / f"reference/evalb.{name}.out.xz").read_bytes()
    )
    assert ("root label S1 is counted" in done.stderr) == (name == "collins")


def test_one_sentence():
    row = compare(GOLD, TEST, collins())
    assert (row.length, row.matched, row.gold, row.test) == (5, 2, 4, 3)
    assert (row.crossing, row.words, row.right_tags) == (1, 4, 3)
    assert compare(GOLD, "(())", collins()).status == SKIPPED
    assert compare(GOLD, TEST.replace("(. .)", "(NN .)"), collins()).error == "Length unmatch (4|5)"


def test_each_key(settings):
    gold, test = "(TOP (A (N x) (B (N y) (POS '))))", "(TOP (C (N z) (B (N y) ('' '))))"
    assert compare(gold, test, settings("")).error == "Words unmatch (x|z)"
    same = "EQ_WORD z x\n"
    assert compare(gold, test, settings(same)).matched == 1
    for key in "LABELED 0", "EQ_LABEL C A":
        assert compare(gold, test, settings(same + key)).matched == 2
    assert compare(gold, test, settings(same + "DELETE_LABEL_FOR_LENGTH N")).length == 1
    deleting = same + "DELETE_LABEL ''\n"
    assert compare(gold, test, settings(deleting)).status == ERROR
    assert compare(gold, test, settings(deleting + "QUOTE_LABEL ''\nQUOTE_LABEL POS")).words == 3
    with pytest.raises(tds.InputError, match="prm:4: cannot read 'LABELLED 1'"):
        settings("LABELLED 1")


def test_the_cutoff_debugging_blank_lines_and_the_limit_on_errors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    long = f"(S {'(NN a) ' * 900})"
    files = {"gold": f"{long}\n(S (NN b))\n(S (NN c))\n", "test": f"{long}\n\n(S (NN c))\n"}
    files |= {"wrong": "(S (NN z))\n" * 3, "prm": "CUTOFF_LEN 5\nMAX_ERROR 1\nDEBUG 1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = command("evaluate", "gold", "test", "--evalb", "--prm", "prm").stdout
    assert "-- len<=5 --\nNumber of sentence        =      2" in report and "  0 : NN c" in report
    assert "   2    1    2    0.00" in report
    assert (
        "wrong:3: more sentences"
        in command("evaluate", "gold", "wrong", "--prm", "prm", status=1).stderr
    )


def test_a_line_is_a_sentence(tmp_path):
    tree = "(S (NP (NN a)) (VP (VB b)))"
    (tmp_path / "gold").write_text(f"{tree}\n" * 3)
    (tmp_path / "test").write_text(f"\n{tree}\n(NP (NN a)) (VP (VB b))\n")
    report = command("evaluate", tmp_path / "gold", tmp_path / "test", "--evalb").stdout
    rows = [line.split()[2:5] for line in report.splitlines()[3:6]]
    assert rows == [["2", "0.00", "0.00"], ["0", "100.00", "100.00"], ["0", "66.67", "100.00"]]
