import csv
import io
from pathlib import Path

import pytest
from pytregex.tregex import TregexPattern

import tds
from support.processes import tds as command

FINITE = "MD|VBZ|VBP|VBD"
CLAUSE = f"S|SINV|SQ [> ROOT <, (VP <# VB) || <# {FINITE} || < (VP [<# {FINITE} || < CC < (VP <# {FINITE})])]"  # noqa: E501
UNIT = "S|SBARQ|SINV|SQ [> ROOT || [$-- S|SBARQ|SINV|SQ !>> SBAR|VP]]"
LU = {
    "VP": ["VP > S|SINV|SQ", f"{FINITE} > (SQ !< VP)"],
    "C": [CLAUSE, f"FRAG > ROOT !<< ({CLAUSE})"],
    "T": [UNIT, f"FRAG > ROOT !<< ({UNIT})"],
    "DC": [f"SBAR < ({CLAUSE})"],
    "CT": [f"{UNIT} << (SBAR < ({CLAUSE}))"],
    "CP": ["ADJP|ADVP|NP|VP < CC"],
    "CN": [
        "NP !> NP [<< JJ|POS|PP|S|VBG || << (NP $++ NP & !$+ CC)]",
        "SBAR [<# WHNP || <# (IN < That|that|For|for) || <, S] [$+ VP || > VP]",
        "S < (VP <# VBG|TO) $+ VP",
    ],
}
"""Xiaofei Lu's definitions (2010), in Tregex. Without the `&`, pytregex gives the `!$+` to the
second NP."""
TREE = "(S (NP (NNP Ann) (CC and) (NNP Tom)) (VP (VBD said) (SBAR (IN that) (S (NP (PRP it)) (VP (VBD rained))))) (. .))\n"  # noqa: E501


def by_tregex(path):
    [document] = tds.read_documents(path)
    text = "\n".join(each.tree.pformat(1 << 30) for each in document.sentences if each.tree)
    return {
        name: sum(len({*map(id, TregexPattern(each).findall(text))}) for each in patterns)
        for name, patterns in LU.items()
    }


@pytest.mark.parametrize("genre", ["blog", "email"])
def test_the_counts_are_those_of_lus_patterns(data, genre):
    path = min((data / "masc/dev" / genre).iterdir())
    [row] = tds.stats(path)
    assert {name: row[name] for name in LU} == by_tregex(path)


def test_one_sentences_measures(tmp_path):
    (tmp_path / "a.mrg").write_text(TREE)
    [row] = tds.stats(tmp_path / "a.mrg")
    expected = {"W": 7, "S": 1, "C": 2, "T": 1, "DC": 1, "CP": 1, "CN": 1, "MLC": 3.5, "DC/C": 0.5}
    expected |= {"distance": 2.25, "depth": 3, "valency": 1, "junctions": 1, "transferences": 1}
    assert {name: row[name] for name in expected} == expected


def test_groups_and_a_plot_with_odd_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "$a_^$/1", "$a_^$/2", "[b/1":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(TREE)
    job = "stats", "$a_^$", "[b", "--by", "folder", "--measures", "S,C/S"
    rows = list(csv.DictReader(io.StringIO(command(*job, "--to", "csv", "--plot", "p.svg").stdout)))
    found = [[row[key] for key in ("folder", "S", "C/S")] for row in rows]
    assert found == [["$a_^$", "2", "2.0"], ["[b", "1", "2.0"]]
    assert "<svg" in Path("p.svg").read_text()
    assert "{[}b & 1" in command(*job, "--to", "latex").stdout
    assert "nothing has the field" in command("stats", "[b", "--by", "year", status=1).stderr


def test_evaluating_folders_gives_a_row_for_each_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "gold/=a", "gold/b/1", "gold/b/2":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(TREE)
    Path("test").write_text(TREE.replace("(SBAR", "(PP") + TREE * 2)
    shown = command("evaluate", "gold", "test", "--to", "csv", "--sentences", "s.tsv").stdout
    assert "\n'=a,1,85.71," in shown and "\nb,2,100.00," in shown
    assert [line.split("\t")[-1] for line in Path("s.tsv").read_text().splitlines()] == [
        "file",
        "'=a",
        "b/1",
        "b/2",
    ]


@pytest.mark.parametrize(("mark", "clauses"), [("(, ,) ", 1), ("", 0)])
def test_a_verb_after_a_mark_and_a_conjunction_stays_the_head(tmp_path, mark, clauses):
    tree = f"(ROOT (S (NP (PRP I)) (VP (VB go) {mark}(CC and) (VBD went))))"
    (tmp_path / "a.mrg").write_text(tree)
    assert [row["C"] for row in tds.stats(tmp_path / "a.mrg")] == [clauses]
