"""What release e09f3f4 stored, and a program written against it. `record.py` made the files."""

import base64
import json
import lzma
import subprocess
import sys
from pathlib import Path

import pytest

import tds
from support.processes import STAGES, environment
from support.processes import tds as command

RELEASE = Path(__file__).parent / "e09f3f4"
JOB = [RELEASE / "dev.kbest", "--gold", RELEASE / "dev.gold.mrg"]
OUTPUTS, REDIS = (
    json.loads(lzma.decompress((RELEASE / f"{name}.json.xz").read_bytes()))
    for name in ("outputs", "redis")
)


def outputs_of(run, folder, *arguments):
    files = {name: folder / name for name in ("output", "ranked", "report")}
    run(*arguments, *(word for name, path in files.items() for word in (f"--{name}", path)))
    return {name: path.read_text() for name, path in files.items()}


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


def restore(redis):
    raw = base64.b64decode
    for key, stored in REDIS["keys"].items():
        value = stored["value"]
        if stored["type"] == "hash":
            redis.hset(key, mapping={raw(field): raw(item) for field, item in value.items()})
        elif stored["type"] == "list":
            redis.rpush(key, *map(raw, value))
        else:
            redis.zadd(key, {raw(member): float(score) for member, score in value.items()})


def test_its_runs_are_fetched_finished_and_resumed(cluster, client, tmp_path):
    restore(cluster.redis)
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


def test_its_program_works(tmp_path):
    env = environment({"PYTHONPATH": str(RELEASE.parents[1])})
    done = subprocess.run(
        [sys.executable, RELEASE / "program.py"], cwd=tmp_path, env=env, capture_output=True
    )
    assert done.stdout.endswith(b"all worked\n"), done.stderr.decode()
