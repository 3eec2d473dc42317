"""The Lua, one operation at a time, with this test in the place of the workers."""

import json
import subprocess
import sys
import time

import pytest

from support.processes import STAGES, environment
from tds.pipeline.options import RunOptions
from tds.pipeline.sources import Source
from tds.scoring.scorers import Scorers
from tds_services import RunError
from tds_services.cluster.abilities import own_abilities
from tds_services.cluster.connection import Connection
from tds_services.cluster.runs import Runs
from tds_services.cluster.status import read_snapshot
from tds_services.protocol.plan import Plan

LONG = 600_000


@pytest.fixture
def runs(cluster):
    return Runs(Connection(cluster.url, "tds"))


def start(runs, *sizes, budget=10**6, keep=60, **plan):
    run = runs.create(
        Plan(("parser",), **plan), Scorers(None), RunOptions(keep=keep, budget=budget)
    )
    assert runs.store.do("begin", run, "me", 0, "", 0) == "ok"
    for number, size in enumerate(sizes):
        assert runs.store.do("add", run, "me", number, size, size, "-", "input") == "ok"
    return run


def tasks(cluster):
    return sorted(name.decode() for name in cluster.redis.zunion(["tds:flights", "tds:tasks"]))


def claim(runs, worker, stage, lease=LONG, abilities=None, models=""):
    abilities = abilities or own_abilities([stage], "cpu")
    return json.loads(runs.store.do("claim", worker, lease, abilities, models)).get("task")


def finish(runs, task, stages=STAGES):
    return [runs.store.do("finish", stage, task, 1, "[]", 5, "data") for stage in stages]


def test_a_task_has_one_owner_and_each_stage_counts_once(runs, client, cluster):
    do, run = runs.store.do, start(runs, 4)
    (task,) = tasks(cluster)
    assert claim(runs, "a", "scorer") is None
    assert claim(runs, "a", "converter") == task
    assert claim(runs, "b", "converter") is None and do("fail", "b", task, 1, "") == "stale"
    assert finish(runs, task, ["converter"] * 2) == ["ok", "stale"]
    client.cancel(run)
    client.retry(run)
    assert finish(runs, task) == ["ok"] * 3
    assert client.status(run).progress == dict.fromkeys(STAGES, 4)
    assert not cluster.redis.exists(f"tds:run:{run}:input")
    assert client.status(run).state == "open"
    do("complete", run, "me", 1, 1)
    assert client.status(run).state == "done"
    assert 0 < cluster.redis.ttl(f"tds:run:{run}:results") <= 60


def test_a_lease_is_renewed_by_its_owner_alone_and_returned_on_leaving(runs, client, cluster):
    do, run = runs.store.do, start(runs, 1)
    (task,) = tasks(cluster)

    def owner():
        return cluster.redis.hget(f"tds:flight:{task}", "owner")

    for renewing, left in ("b", b""), ("a", b"a"):
        claim(runs, "a", "converter", 1)
        time.sleep(0.01)
        do("beat", renewing, "converter", LONG, task)
        assert owner() == left
    do("leave", "a")
    assert (owner(), client.status(run).retries) == (b"", 1)
    assert client.status(run).workers["converter"] == 1


def test_errors_split_a_batch_and_give_up_a_sentence_at_its_third(runs, client, cluster):
    do, run = runs.store.do, start(runs, 5, 2)

    def fail(task):
        assert claim(runs, "a", "converter") == task
        do("fail", "a", task, 0, "oops")

    finish(runs, f"{run}-0-0-5")
    fail(f"{run}-1-0-2")
    assert tasks(cluster) == [f"{run}-1-0-1", f"{run}-1-1-2"]
    finish(runs, f"{run}-1-0-1")
    for failed in 0, 0, 1:
        fail(f"{run}-1-1-2")
        assert client.status(run).failed == failed
    do("complete", run, "me", 2, 1)
    status = client.status(run)
    assert (status.state, status.failures[0].sentence) == ("incomplete", 7)
    client.retry(run)
    assert (client.status(run).failed, tasks(cluster)) == (0, [f"{run}-1-1-2"])


def test_the_second_lost_worker_at_a_stage_splits_a_batch(runs, cluster):
    do, run = runs.store.do, start(runs, 2)
    whole = f"{run}-0-0-2"

    def lose(stage):
        claim(runs, "a", stage, 1)
        time.sleep(0.01)
        do("beat", "b", stage, LONG, "")
        return tasks(cluster)

    assert lose("converter") == [whole]
    finish(runs, whole, ["converter"])
    assert lose("scorer") == [whole]
    assert lose("scorer") == [f"{run}-0-0-1", f"{run}-0-1-2"]


def test_only_an_able_worker_can_claim(runs):
    task = f"{start(runs, 1, fuse=True)}-0-0-1"
    abilities = own_abilities(["converter"], "cpu")
    for lacking in "fusion", "release 0.3.0 or later":
        assert claim(runs, "a", "converter", abilities=abilities.replace(lacking, "")) is None
    assert claim(runs, "a", "converter") == task


def test_a_worker_prefers_its_model_and_a_model_stays_while_a_run_has_it(runs, client, cluster):
    runs.store.do("beat", "a", "converter", LONG, "")
    models = {start(runs, 1): model for model in ("other", "mine", "other")}
    for run, model in models.items():
        runs.store.put_model(model, b"data")
        cluster.redis.hset(f"tds:run:{run}", "model", model)
    first, second, third = models
    assert claim(runs, "a", "converter", models="mine") == f"{second}-0-0-1"
    for run, left in (first, 1), (third, 0):
        client.delete(run)
        assert cluster.redis.exists("tds:model:other") == left


def test_the_window_is_shared_in_turns_and_input_keeps_to_its_budget(runs, cluster):
    do, large, small = runs.store.do, start(runs, *[1] * 9), start(runs, 1, 1, budget=12)
    assert do("add", small, "me", 2, 1, 1, "-", "input") == "full"
    assert len(tasks(cluster)) == 2
    do("beat", "a", "scorer", LONG, "")
    assert sorted(name.split("-")[0] for name in tasks(cluster)) == sorted([large] * 3 + [small])
    stage = read_snapshot(runs.store, 0).stages["converter"]
    assert (stage.queued, stage.ready) == (11, 4)
    finish(runs, f"{small}-0-0-1")
    assert do("add", small, "me", 2, 1, 1, "-", "input") == "ok"


def test_a_submission_is_safe_to_repeat_and_keeps_others_out(runs, client):
    do, run = runs.store.do, start(runs, 3)
    batch = 3, 3, "-", "input"
    assert [do("add", run, "me", number, *batch) for number in (0, 2)] == ["ok", "lost"]
    assert client.status(run).sentences == 3
    assert do("add", run, "other", 1, *batch) == "taken over"
    assert do("begin", run, "other", 1, "", 0) == do("seal", run, 0) == "submitting"
    assert do("complete", run, "me", 2, 1) == "lost"
    assert do("seal", run, 1) == "ok"
    assert do("add", run, "me", 1, *batch) == "sealed"


def test_a_run_follows_the_route_that_it_stored(runs, client, cluster):
    run = start(runs, 2, route=("scorer", "converter"))
    runs.store.do("complete", run, "me", 1, 1)
    assert finish(runs, f"{run}-0-0-2", ["converter", "scorer", "converter"]) == [
        "stale",
        "ok",
        "ok",
    ]
    status = client.status(run)
    assert (status.state, status.done, list(status.progress)) == (
        "done",
        2,
        ["scorer", "converter"],
    )


def test_a_plan_that_needs_more_than_a_worker_has_is_never_run(runs, client, cluster, corpus):
    run = client.submit(corpus.kbest, scorer="parser")
    plan = json.loads(cluster.redis.hget(f"tds:run:{run}", "plan")) | {"needs": ["telepathy"]}
    cluster.redis.hset(f"tds:run:{run}", "plan", json.dumps(plan))
    cluster.worker("converter")
    with pytest.raises(RunError, match=r"needs telepathy.*upgrade"):
        client.fetch(run)
    assert client.status(run).progress["converter"] == 0


def test_rq_info_shows_the_queues(cluster, corpus):
    runs = Runs(Connection(cluster.url, "lab"))
    runs.send(
        runs.create(Plan(("parser",)), Scorers(None), RunOptions(keep=9)),
        Source([corpus.kbest]),
        1,
        seal=True,
    )
    before = cluster.keys()
    command = [sys.executable, "-m", "rq.cli", "info", "-Q", "--raw", "-u", cluster.url]
    command += ["--queue-class", "tds_services.rq.Queue"]
    shown = subprocess.check_output(
        command, env=environment({"TDS_REDIS_PREFIX": "lab"}), text=True
    )
    assert [line.split(",")[0] for line in shown.splitlines()] == [
        f"queue {stage} {2 * (stage == 'converter')}" for stage in ("parser", *STAGES)
    ]
    assert cluster.keys() == before


def test_a_task_that_redis_lost_is_done_after_a_retry(client, cluster, corpus):
    run = client.submit(corpus.kbest, scorer="parser")
    (task,) = tasks(cluster)
    cluster.redis.delete(f"tds:flight:{task}", f"tds:task:{task}")
    cluster.workers()
    assert "lost a batch" in client.wait(run, 60).error
    client.retry(run)
    assert client.wait(run, 60).state == "done"
