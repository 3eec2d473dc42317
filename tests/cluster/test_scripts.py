"""The Lua, one operation at a time, with this test in the place of the workers."""

import json

import pytest

from support.processes import STAGES
from tds.pipeline.plan import Plan
from tds.pipeline.sources import Source
from tds.ranking.scoring.scorers import Scorers
from tds_services.client.runs import Runs
from tds_services.client.status import read_snapshot
from tds_services.protocol.abilities import own_abilities
from tds_services.protocol.connection import Connection
from tds_services.protocol.defaults import RunOptions

LONG = 600_000


@pytest.fixture
def runs(cluster):
    return Runs(Connection(cluster.url, "tds"))


def start(runs, *sizes, budget=10**6, keep=60, **plan):
    options = RunOptions(keep=keep, budget=budget)
    run = runs.create(Plan(("parser",), **plan), Scorers(None), options, Source([]))
    assert runs.store.do("begin", run, "me", 0, "", 0) == "ok"
    for number, size in enumerate(sizes):
        assert add(runs, run, number, size) == "ok"
    return run


def add(runs, run, number, size=1, token="me"):
    return runs.store.do("add", run, token, number, f"{size} {size} - {size}", size, "input")


def tasks(cluster):
    return sorted(name.decode() for name in cluster.redis.zrange("tds:due", 0, -1))


def claim(runs, worker, stage, task, abilities=None):
    """The stages that the worker is to do."""
    job, queue = runs.store.connection.redis.hmget(f"tds:task:{task}", "job", "queue")
    own = worker, LONG, task, queue, job + b":1", abilities or own_abilities([stage], "cpu")
    return json.loads(runs.store.do("start", *own)).get("stages")


def finish(runs, task, stages=STAGES):
    return [runs.store.do("finish", "a", task, stage, 1, "[]", 5, "data") for stage in stages]


def test_a_task_has_one_owner_and_each_stage_counts_once(runs, client, cluster):
    do, run = runs.store.do, start(runs, 4)
    (task,) = tasks(cluster)
    assert claim(runs, "a", "scorer", task) is None
    assert claim(runs, "a", "converter", task) == ["converter"]
    assert do("fail", "b", task, "fatal", "converter", "") == "stale"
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


def test_errors_split_a_batch_and_give_up_a_sentence_at_its_third(runs, client, cluster):
    do, run = runs.store.do, start(runs, 5, 2)

    def fail(task):
        assert claim(runs, "a", "converter", task)
        do("fail", "a", task, "errors", "converter", "oops")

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
    run = start(runs, 2)
    whole = f"{run}-0-0-2"

    def taken_by(stage, *workers):
        for worker in workers:
            claim(runs, worker, stage, whole)
        return tasks(cluster)

    assert taken_by("converter", "a", "b") == [whole]
    finish(runs, whole, ["converter"])
    assert taken_by("scorer", "c", "d") == [whole]
    assert taken_by("scorer", "e") == [f"{run}-0-0-1", f"{run}-0-1-2"]


def test_a_task_has_one_job_whose_record_goes_with_it(runs, client, cluster):
    for end in client.cancel, client.delete, lambda run: finish(runs, f"{run}-0-0-1", STAGES[1:]):
        finish(runs, f"{(run := start(runs, 1))}-0-0-1", ["converter"])
        assert len(cluster.redis.keys("rq:job:*")) == len(cluster.redis.keys("rq:queue:*")) == 1
        end(run)
        assert not cluster.redis.keys("rq:job:*") and not cluster.redis.keys("rq:queue:*")


def test_each_run_has_a_window_and_input_keeps_to_its_budget(runs, cluster):
    large, small = start(runs, *[1] * 9), start(runs, 1, 1, budget=12)
    assert add(runs, small, 2) == "full"
    assert sorted(name.split("-")[0] for name in tasks(cluster)) == sorted([large, small] * 2)
    stage = read_snapshot(runs.store, 0).stages["converter"]
    assert (stage.queued, stage.ready) == (11, 4)
    finish(runs, f"{small}-0-0-1")
    assert add(runs, small, 2) == "ok"


def test_a_submission_is_safe_to_repeat_and_keeps_others_out(runs, client):
    do, run = runs.store.do, start(runs, 3)
    assert [add(runs, run, number, 3) for number in (0, 2)] == ["ok", "lost"]
    assert client.status(run).sentences == 3
    assert add(runs, run, 1, token="other") == "taken over"
    assert do("begin", run, "other", 1, "", 0) == do("seal", run, 0) == "submitting"
    assert do("complete", run, "me", 2, 1) == "lost"
    assert do("seal", run, 1) == "ok"
    assert add(runs, run, 1) == "sealed"


def test_a_job_or_a_heartbeat_costs_the_same_with_many_workers_and_tasks(runs, cluster):
    def commands(workers):
        abilities = own_abilities(STAGES, "cpu")
        for name in range(workers):
            runs.store.do("beat", name, LONG, "", "", "", "scorer", abilities, "{}", 0)
        task = f"{start(runs, *[1] * (3 * workers + 9))}-0-0-1"
        cluster.redis.set("tds:swept", 1)
        cluster.redis.config_resetstat()
        runs.store.do("beat", 0, LONG, "", "", "", "scorer", abilities, "{}", 0)
        assert claim(runs, 0, None, task, abilities) and finish(runs, task, [" ".join(STAGES)])
        return sum(each["calls"] for each in cluster.redis.info("commandstats").values())

    assert commands(2) == commands(100)


def test_a_task_that_redis_lost_is_done_after_a_retry(client, cluster, corpus):
    run = client.submit(corpus.kbest, scorer="parser")
    (task,) = tasks(cluster)
    cluster.redis.delete(f"tds:task:{task}")
    cluster.workers()
    assert "lost a batch" in client.wait(run, 60).error
    client.retry(run)
    assert client.wait(run, 60).state == "done"
