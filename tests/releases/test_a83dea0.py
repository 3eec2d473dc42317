"""What release a83dea0 stored, and a program written against it. `record.py` made the files."""

import json

import pytest

import tds
from support.processes import tds as command
from support.releases import (
    RELEASES,
    as_pinned,
    assert_close,
    outputs_of,
    restore,
    run_program,
    stored,
)

RELEASE = RELEASES / "a83dea0"
OUTPUTS, REDIS = stored("a83dea0", "outputs"), stored("a83dea0", "redis")
LISTS = "rerank dev.kbest --gold dev.gold.mrg -m tuned.model --fuse"
TEXT = "parse dev.csv -m encoder.model --to tds"


@pytest.mark.parametrize("line", OUTPUTS["exact"])
def test_its_models_give_the_same_bytes(line, tmp_path):
    found = outputs_of(command, tmp_path, *line.split(), "-j", 1, cwd=RELEASE)
    assert found == OUTPUTS["exact"][line]


@pytest.mark.parametrize("line", OUTPUTS["neural"])
def test_its_encoder_gives_the_same_within_a_tolerance(line, tmp_path):
    found = outputs_of(command, tmp_path, *line.split(), "-j", 1, cwd=RELEASE)
    assert_close(found, OUTPUTS["neural"][line])


@pytest.mark.parametrize("line", OUTPUTS["rows"])
def test_its_parses_give_the_same_rows(line):
    pinned, found = OUTPUTS["rows"][line], command(*line.split(), cwd=RELEASE).stdout
    if line.startswith("extract"):
        pinned = pinned.replace("\\n", " ")
    assert as_pinned(found, pinned) == pinned


def test_its_saved_parses_open_whole():
    text, *records = tds.read_documents(RELEASE / "parsed.tds.jsonl")
    assert text.text == (RELEASE / "dev.txt").read_text()
    assert [each.meta["id"] for each in records] == ["007", "8", "9"]
    pinned = (RELEASE / "parsed.tds.jsonl").read_text()
    assert as_pinned(command("convert", RELEASE / "parsed.tds.jsonl").stdout, pinned) == pinned
    for name in "parsed.conllu", "parsed.ud.conllu":
        found = [s for d in tds.read_documents(RELEASE / name) for s in d.sentences if s.tokens]
        assert [s.text for s in found] == ["The dog slept.", "We left.", "Tom and Ann left."]


def test_a_preposition_that_it_saved_twice_is_read_once():
    rows = list(tds.extract(RELEASE / "story.tds.jsonl"))
    assert "wait for" in [row["lemma"] for row in rows]
    assert (rows[-1]["status"], rows[-1]["attribution"]) == ("reported", "the engineer")


def test_its_runs_are_fetched_finished_and_added_to(cluster, client, tmp_path):
    restore(cluster.redis, REDIS["keys"])
    runs = REDIS["runs"]
    finished = outputs_of(cluster.tds, tmp_path, "fetch", runs["finished text"])
    assert finished == OUTPUTS["neural"][TEXT]
    assert client.status(runs["cancelled"]).state == "cancelled"
    workers = cluster.workers("all")
    for name in (name for name in runs if "lists" in name or "text before" in name):
        found = outputs_of(cluster.tds, tmp_path, "fetch", runs[name], "--wait")
        if "lists" in name:
            assert found == OUTPUTS["exact"][LISTS]
        else:
            assert_close(found, OUTPUTS["neural"][TEXT])

    def table(name):
        fetched = cluster.tds("fetch", runs[name], "--wait", "--to", "json").stdout
        return [
            (row.get("id"), row.get("sentence"), row.get("lemma")) for row in json.loads(fetched)
        ]

    assert table("finished extract") == table("interrupted extract")
    pinned = map(json.loads, OUTPUTS["rows"]["extract parsed.tds.jsonl --to jsonl"].splitlines())
    assert table("finished extract") == [(r.get("id"), r["sentence"], r["lemma"]) for r in pinned]
    assert table("finished search")[0] == (None, 1, "song") and len(table("finished stats")) == 4
    client.add(runs["open"], RELEASE / "dev.kbest")
    client.seal(runs["open"], expect=24)
    first = command("rerank", RELEASE / "dev.kbest", "--scorer", "parser").stdout.splitlines()
    assert client.fetch(runs["open"]).trees == first * 2
    cluster.tds("fetch", runs["files"], "--wait", "-o", f"{tmp_path}/out/")
    assert [len(p.read_text().splitlines()) for p in sorted(tmp_path.glob("out/dev*"))] == [4, 5]
    assert not any(worker.events("refused") or worker.events("failed") for worker in workers)


def test_its_program_works(tmp_path):
    run_program(RELEASE / "program.py", tmp_path)
