"""What release c81656a stored, and a program written against it. `record.py` made the files."""

import re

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

RELEASE = RELEASES / "c81656a"
OUTPUTS, REDIS = stored("c81656a", "outputs"), stored("c81656a", "redis")
LISTS = "rerank dev.kbest --gold dev.gold.mrg -m tuned.model --fuse"
TEXT = "parse dev.csv -m encoder.model --to tds --keep-function-tags"


@pytest.mark.parametrize("line", OUTPUTS["exact"])
def test_its_models_give_the_same_bytes(line, tmp_path):
    found = outputs_of(command, tmp_path, *line.split(), "-j", 1, cwd=RELEASE)
    assert found == OUTPUTS["exact"][line]


@pytest.mark.parametrize("line", OUTPUTS["neural"])
def test_its_encoder_gives_the_same_within_a_tolerance(line, tmp_path):
    found = outputs_of(command, tmp_path, *line.split(), "-j", 1, cwd=RELEASE)
    assert_close(found, OUTPUTS["neural"][line])


@pytest.mark.parametrize("line", [LISTS, TEXT])
def test_its_models_lose_nothing_when_saved_again(line, tmp_path):
    (name,) = re.findall(r"\w+\.model", line)
    tds.load_model(RELEASE / name).save(tmp_path / name)
    old, new = (
        outputs_of(command, tmp_path, *line.replace(name, str(path)).split(), cwd=RELEASE)
        for path in (name, tmp_path / name)
    )
    assert new == old


def test_its_saved_parses_open_whole():
    text, *records = tds.read_documents(RELEASE / "parsed.tds.jsonl")
    spaced = (RELEASE / "dev.txt").read_text().rstrip().replace("\n\n", "  ")
    assert text.text == spaced  # It did not store the white space between sentences.
    assert [each.meta["id"] for each in records] == ["007", "8", "9"]
    again = command("convert", RELEASE / "parsed.tds.jsonl").stdout
    pinned = (RELEASE / "parsed.tds.jsonl").read_text()
    assert as_pinned(again, pinned) == pinned
    for name in "parsed.conllu", "parsed.ud.conllu":
        found = [s for d in tds.read_documents(RELEASE / name) for s in d.sentences if s.tokens]
        assert [s.text for s in found] == ["The dog slept.", "We left.", "Tom and Ann left."]


def test_its_runs_are_fetched_finished_and_added_to(cluster, client, tmp_path):
    restore(cluster.redis, REDIS["keys"])
    runs = REDIS["runs"]
    finished = outputs_of(cluster.tds, tmp_path, "fetch", runs["finished text"])
    assert finished == OUTPUTS["neural"][TEXT]
    assert client.status(runs["cancelled"]).state == "cancelled"
    workers = cluster.workers("all")
    for name in "finished lists", "half lists":
        found = outputs_of(cluster.tds, tmp_path, "fetch", runs[name], "--wait")
        assert found == OUTPUTS["exact"][LISTS]
    found = outputs_of(cluster.tds, tmp_path, "fetch", runs["half text"], "--wait")
    assert_close(found, OUTPUTS["neural"][TEXT])
    assert len(client.fetch(runs["half text"]).documents()) == 3

    client.add(runs["open"], RELEASE / "dev.kbest", seal=True)
    first = command("rerank", RELEASE / "dev.kbest", "--scorer", "parser").stdout.splitlines()
    assert client.fetch(runs["open"]).trees == first * 2
    cluster.tds("fetch", runs["files"], "--wait", "-o", f"{tmp_path}/out/")
    assert [len(p.read_text().splitlines()) for p in sorted(tmp_path.glob("out/dev*"))] == [4, 5]
    assert not any(worker.events("refused") or worker.events("failed") for worker in workers)


def test_its_program_works(tmp_path):
    run_program(RELEASE / "program.py", tmp_path)
