"""What release 05526cb stored, and a program written against it. `record.py` made the files."""

import json
import re

import pytest

import tds
from support.processes import STAGES
from support.processes import tds as command
from support.releases import RELEASES, as_pinned, outputs_of, restore, run_program, stored

RELEASE = RELEASES / "05526cb"
OUTPUTS, REDIS = stored("05526cb", "outputs"), stored("05526cb", "redis")
LISTS = "rerank dev.kbest --gold dev.gold.mrg -m tuned.model --fuse"
TEXT = "parse dev.txt -m encoder.model -k 4 --to tds --fuse"
NUMBER = re.compile(r"-?[0-9]+\.[0-9]+(?:e-?[0-9]+)?")


@pytest.mark.parametrize("line", OUTPUTS["exact"])
def test_its_models_give_the_same_bytes(line, tmp_path):
    found = outputs_of(command, tmp_path, *line.split(), "-j", 1, cwd=RELEASE)
    assert found == OUTPUTS["exact"][line]


def scores_by_tree(ranked):
    return [
        {each["tree"]: [each["score"], each["total"]] for each in json.loads(line)["candidates"]}
        for line in ranked.splitlines()
    ]


def assert_close(found, expected):
    """The encoder's numbers vary by processor, and a near tie may then fall the other way."""
    separator = "\n\n" if "# sent_id" in expected["output"] else "\n"
    sides = (as_pinned(each["output"]).rstrip().split(separator) for each in (found, expected))
    pairs = list(zip(*sides, strict=True))
    same = [pair for pair in pairs if NUMBER.sub("", pair[0]) == NUMBER.sub("", pair[1])]
    assert len(same) >= len(pairs) - 1
    for ours, theirs in (map(NUMBER.findall, pair) for pair in same):
        assert list(map(float, ours)) == pytest.approx(list(map(float, theirs)), abs=0.02)
    lists = (scores_by_tree(each["ranked"]) for each in (found, expected))
    shared = total = 0
    for ours, theirs in zip(*lists, strict=True):
        shared, total = shared + len(ours.keys() & theirs.keys()), total + len(theirs)
        for tree in ours.keys() & theirs.keys():
            assert ours[tree] == pytest.approx(theirs[tree], abs=0.3, rel=0.03)
    assert shared >= 0.75 * total
    assert json.loads(found["report"]).keys() >= json.loads(expected["report"]).keys()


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


def test_its_program_works(tmp_path):
    run_program(RELEASE / "program.py", tmp_path)
