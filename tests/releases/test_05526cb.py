"""What release 05526cb stored. `record.py` made the files."""

import re

import pytest

import tds
from support.processes import STAGES
from support.processes import tds as command
from support.releases import RELEASES, assert_close, outputs_of, restore, stored

RELEASE = RELEASES / "05526cb"
OUTPUTS, REDIS = stored("05526cb", "outputs"), stored("05526cb", "redis")
LISTS = "rerank dev.kbest --gold dev.gold.mrg -m tuned.model --fuse"
TEXT = "parse dev.txt -m encoder.model -k 4 --to tds --fuse"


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


def test_its_parsed_text_opens_as_a_document():
    (document,) = tds.read_documents(RELEASE / "parsed.tds.jsonl")
    assert document.text.split() == (RELEASE / "dev.txt").read_text().split()
    assert document.sentences[1].text == "The girl cut the cake\nwith a knife."
    assert document.sentences[0].phrases("NP")[0].text == "Mary"


def test_its_runs_are_fetched_and_finished(cluster, client, tmp_path):
    restore(cluster.redis, REDIS["keys"])
    runs = REDIS["runs"]
    assert list(client.status(runs["half text"]).progress.values()) == [4, 3, 2, 1]
    assert list(client.status(runs["half lists"]).progress.values()) == [3, 2, 1]
    finished = outputs_of(cluster.tds, tmp_path, "fetch", runs["finished text"])
    assert finished == OUTPUTS["neural"][TEXT]
    assert len(client.fetch(runs["finished text"]).documents()[0].sentences) == 5
    workers = cluster.workers("parser", *STAGES)
    for name in "finished lists", "half lists":
        found = outputs_of(cluster.tds, tmp_path, "fetch", runs[name], "--wait")
        assert found == OUTPUTS["exact"][LISTS]
    found = outputs_of(cluster.tds, tmp_path, "fetch", runs["half text"], "--wait")
    assert_close(found, OUTPUTS["neural"][TEXT])
    assert not any(worker.events("refused") or worker.events("failed") for worker in workers)
