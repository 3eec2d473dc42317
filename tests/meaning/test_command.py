import csv
import json
from pathlib import Path

import pytest

import tds
from support.processes import tds as command

LID = "The lid, which Acme had promised to replace, never closed."


@pytest.fixture(autouse=True)
def reviews(en, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text(f'id,text\n7,"Hi there. {LID}"\n8,Ann said that it may leak.\n')


def test_the_table_for_reading():
    assert command("extract", "-", input=LID).stdout.splitlines() == [
        "agent    lemma      patient             status",
        "Acme     promise    to replace the lid  asserted",
        "Acme     replace    the lid             unrealised",
        "the lid  not close                      asserted",
    ]


@pytest.mark.parametrize("shape", [[], ["--triples"]])
@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv", "tsv", "json", "jsonl"])
def test_every_format_says_how_the_text_holds_a_row(format, shape):
    given = "Ann said that the lid may not fit the box."
    written = command("extract", "-", "-j", 1, "--to", format, *shape, input=given).stdout
    assert all(word in written for word in ("reported", "modal", "attribution"))
    assert "negated" in written or written.split().count("not") == 2  # One is in what Ann said.


def test_a_row_has_its_records_fields_and_null_for_what_is_missing():
    command("extract", "r.csv", "-j", 1, "-o", "facts.jsonl")
    rows = [json.loads(line) for line in Path("facts.jsonl").read_text().splitlines()]
    assert rows == list(tds.extract("r.csv"))
    closed = next(row for row in rows if row["lemma"] == "close")
    assert [closed[key] for key in ("source", "id", "sentence", "sentence_text")] == [
        "r.csv",
        "7",
        2,
        LID,
    ]
    assert closed["patient"] is closed["modal"] is None and closed["adjuncts"] == []
    assert closed["offsets"]["subject"] == [[10, 17]] and 0 < closed["confidence"] <= 1
    command("extract", "r.csv", "-j", 1, "-o", "facts.csv")
    table = list(csv.DictReader(Path("facts.csv").read_text("utf-8-sig").splitlines()))
    assert [row["lemma"] for row in table] == [row["lemma"] for row in rows]


def test_text_its_saved_parses_a_pool_and_workers_give_the_same_bytes(cluster):
    cluster.workers("all")
    command("parse", "r.csv", "-j", 1, "-o", "saved.jsonl")
    job = "extract", "--to", "jsonl", "--batch-size", 1
    local = command(*job, "r.csv", "-j", 1).stdout
    assert local.count("\n") == 5
    for how in ["saved.jsonl"], ["r.csv", "-j", 2], ["r.csv", "--redis", cluster.url]:
        assert command(*job, *how).stdout == local


def test_a_worker_for_each_stage_gives_the_same_bytes(cluster):
    cluster.workers("parser", "converter", "scorer", "evaluator")
    for job in "extract", "entities", "search --block status=asserted", "stats", "split-conjuncts":
        words = *job.split(), "r.csv", "--to", "jsonl"
        assert command(*words, "--redis", cluster.url).stdout == command(*words, "-j", 1).stdout


def test_tokens_and_lines_as_they_are_given():
    for flags in ["--tokenized"], ["--line-breaks", "end"]:
        done = command("extract", "-", "--to", "jsonl", *flags, input="dogs bark\ncats like milk\n")
        assert [json.loads(row)["sentence"] for row in done.stdout.splitlines()] == [1, 2]
