import csv
import json
from pathlib import Path

import openpyxl
import pytest
from PIL import Image

import tds
from support.processes import tds as command
from support.writers import libreoffice

RECORDS = [
    {"id": "007", "source": "Zoë", "stars": 4, "text": "Ann washed and dried the cups."},
    {"id": "=1+1", "source": "<r>x</r>", "stars": 1.5, "text": "Great"},
]
COMMANDS = [["search", "--tree", "NP"], ["stats"], ["extract"], ["split-conjuncts"], ["parse"]]


@pytest.fixture(autouse=True)
def records(en, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.json").write_text(json.dumps(RECORDS))


def read(name, **dialect):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines(), **dialect))


@pytest.mark.parametrize("job", COMMANDS, ids=lambda job: job[0])
def test_every_table_can_be_a_workbook_or_tsv(job):
    for name in "a.csv", "a.tsv", "a.xlsx":
        command(*job, "r.json", "-j", 1, "-o", name)
    header, *rows = openpyxl.load_workbook("a.xlsx").active.values
    assert read("a.csv") == read("a.tsv", delimiter="\t") and list(header) == [*read("a.csv")[0]]
    assert len(rows) == len(read("a.csv")) and rows[0][:4] == ("r.json", "007", "Zoë", 4)


def test_a_workbook_opens_in_libreoffice_with_its_accents_ids_and_numbers():
    command("stats", "r.json", "-j", 1, "--measures", "W", "-o", "a.xlsx")
    libreoffice("a.xlsx", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true")
    assert Path("a.csv").read_text().splitlines() == [
        '"source","id","meta.source","stars","W"',
        '"r.json","007","Zoë",4,6',
        '"r.json","=1+1","<r>x</r>",1.5,1',
    ]


def test_the_users_own_source_can_be_grouped_and_counted():
    assert [row["source"] for row in tds.stats("r.json", by="source")] == ["Zoë", "<r>x</r>"]
    done = command("search", "r.json", "--tree", "NNP", "--count", "source", "--to", "csv")
    assert done.stdout.splitlines()[1] == "Zoë,1"


def test_an_empty_file_gets_its_row():
    Path("empty.txt").touch()
    assert [(row["W"], row["S"]) for row in tds.stats("empty.txt")] == [(0, 0)]


def test_a_document_is_plain_data_too(en):
    document = json.loads(json.dumps(en("Hi. The dog slept.").to_dict()))
    sentence = document["sentences"][1]
    assert (sentence["text"], sentence["tokens"][1]["lemma"]) == ("The dog slept.", "dog")
    verb, subject = sentence["blocks"]
    assert (subject["role"], subject["governor"], subject["start"]) == ("subject", verb["index"], 4)


def test_a_drawing_as_png_and_pdf():
    for name in "a.png", "a.pdf":
        command("draw", "r.json", "--where", "id=007", "-o", name)
    assert Image.open("a.png").convert("L").getextrema()[0] < 100
    assert "washed" in tds.read_text("a.pdf")


def test_a_sentence_with_no_phrase_tree_has_a_row_among_trees(tmp_path):
    (tmp_path / "a.conllu").write_text("1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n")
    [row] = csv.DictReader(command("parse", tmp_path / "a.conllu", "--to", "csv").stdout.split())
    assert (row["sentence_text"], row["tree"]) == ("Go", "")
