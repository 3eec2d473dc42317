"""What release e09f3f4 stored. `record.py` made the files."""

import pytest

import tds
from support.processes import STAGES
from support.processes import tds as command
from support.releases import RELEASES, as_pinned, outputs_of, restore, stored

RELEASE = RELEASES / "e09f3f4"
JOB = [RELEASE / "dev.kbest", "--gold", RELEASE / "dev.gold.mrg"]
OUTPUTS, REDIS = stored("e09f3f4", "outputs"), stored("e09f3f4", "redis")


@pytest.mark.parametrize("case", OUTPUTS)
def test_its_models_give_the_same_bytes(case, tmp_path):
    scorer, aim = case.split()
    model = RELEASE / ("tuned.model" if scorer == "tuned" else "generative.model")
    flags = ["-m", model, "--scorer", scorer, "--aim", aim, "-j", 1]
    assert outputs_of(command, tmp_path, "rerank", *JOB, *flags) == OUTPUTS[case]


def test_its_tuned_model_loses_nothing_when_saved_again(tmp_path):
    model = tds.load_model(RELEASE / "tuned.model")
    assert model.tuning["network_weight"] == 0.4
    model.save(tmp_path / "again")
    found = outputs_of(command, tmp_path, "rerank", *JOB, "-m", tmp_path / "again")
    assert found == OUTPUTS["tuned f1"]


def test_its_runs_are_fetched_finished_and_resumed(cluster, client, tmp_path):
    restore(cluster.redis, REDIS["keys"])
    finished, half, broken = REDIS["runs"].values()
    assert outputs_of(cluster.tds, tmp_path, "fetch", finished) == OUTPUTS["tuned f1"]
    progress = client.status(half).progress
    assert 12 > progress["converter"] > progress["scorer"] > progress["evaluator"] > 0
    workers = cluster.workers()
    cluster.tds("submit", *JOB, "-m", RELEASE / "tuned.model", "--resume", broken)
    for run in half, broken:
        assert outputs_of(cluster.tds, tmp_path, "fetch", run, "--wait") == OUTPUTS["tuned f1"]
        assert client.status(run).progress == dict.fromkeys(STAGES, 12)
    assert not any(worker.events("refused") or worker.events("failed") for worker in workers)


def test_its_structures_are_read_and_written_as_they_were():
    pinned = (RELEASE / "dev.tds.jsonl").read_text()
    for source in "dev.gold.mrg", "dev.tds.jsonl":
        assert as_pinned(command("convert", RELEASE / source).stdout, pinned) == pinned
