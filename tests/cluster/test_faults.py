"""Each fault that a run must survive, with real processes. Leases are short unless said."""

import json
import os
import pickle
import signal
import zlib

import pytest

from support.chaos import DECK, run_chaos
from support.processes import PLUGINS, STAGES, Cluster, until
from tds_services import RunError

SMALL = 6000


def waiting(seconds):
    return PLUGINS | {"SCORER_WAIT": str(seconds)}


def holding(cluster, seconds=600):
    """A scorer that has claimed a batch and will sit on it."""
    scorer = cluster.worker("scorer", env=waiting(seconds))
    scorer.says('"claimed"')
    return scorer


def assert_whole(cluster, client, run, corpus):
    assert client.fetch(run).trees == corpus.last
    assert [int(cluster.redis.hget("tds:counters", f"sentences:{s}")) for s in STAGES] == [120] * 3


def test_a_killed_workers_batch_goes_to_another_at_the_default_lease(cluster, client, corpus):
    cluster.lease = None
    run = client.submit(corpus.kbest, scorer="waits")
    cluster.workers("converter", "evaluator")
    holding(cluster).kill()
    cluster.worker("scorer", env=waiting(0))
    assert_whole(cluster, client, run, corpus)
    assert client.status(run).retries == 1


def test_a_frozen_workers_late_duplicate_changes_nothing(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="waits", gold=corpus.gold)
    cluster.workers("converter", "evaluator")
    frozen = cluster.worker("scorer", env=waiting(3))
    until(lambda: frozen.events("claimed"))
    frozen.signal(signal.SIGSTOP)
    cluster.worker("scorer", env=waiting(0))
    before = client.fetch(run), client.status(run).results
    frozen.signal(signal.SIGCONT)
    until(lambda: frozen.events("duplicate") or frozen.events("abandoned"))
    assert (client.fetch(run), client.status(run).results) == before
    assert_whole(cluster, client, run, corpus)


def test_a_job_that_was_popped_and_never_started(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="waits")
    assert cluster.redis.lpop("rq:queue:tds:converter").decode().startswith(run)
    cluster.workers(env=waiting(0))
    assert_whole(cluster, client, run, corpus)
    until(lambda: not cluster.redis.keys("rq:job:*"))


@pytest.mark.parametrize("sentences", [1, 20])
def test_a_healthy_batch_survives_five_lost_workers(cluster, client, corpus, tmp_path, sentences):
    path = tmp_path / "lists"
    path.write_text("\n\n".join(corpus.kbest.read_text().split("\n\n")[:sentences]))
    run = client.submit(path, scorer="waits")
    cluster.workers("converter", "evaluator")
    for _ in range(5):
        holding(cluster).kill()
    cluster.worker("scorer", env=waiting(0))
    assert client.fetch(run).trees == corpus.last[:sentences]


def test_a_live_worker_keeps_a_batch_that_outlasts_the_lease(cluster, client, corpus):
    cluster.lease = 2
    workers = cluster.workers("converter", "scorer", "scorer", "evaluator", env=waiting(7))
    run = client.submit(corpus.kbest, scorer="waits")
    assert_whole(cluster, client, run, corpus)
    assert sum(len(scorer.events("claimed")) for scorer in workers[1:3]) == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_worker_returns_its_batch_and_a_client_says_how_to_go_on(
    cluster, client, corpus, stop
):
    cluster.lease = 3000
    idle = cluster.workers("converter", "evaluator")
    caller = cluster.start("rerank", corpus.kbest, "--scorer", "waits")
    busy = holding(cluster)
    (run,) = until(lambda: [status.id for status in client.runs() if status.sealed])
    for process in busy, caller:
        process.signal(stop)
    assert (busy.wait(), caller.wait()) == (0, 130)
    assert f"tds fetch {run} --wait" in caller.output()
    finishing = holding(cluster, 0.5)
    finishing.signal(stop)
    assert finishing.wait() == 0
    assert finishing.events("finished")
    assert_whole(cluster, client, run, corpus)
    for process in idle:
        process.signal(stop)
    assert [process.wait() for process in idle] == [0, 0]
    assert not cluster.redis.exists("rq:workers")


def test_redis_restarts_and_connections_drop(cluster, client, corpus):
    workers = cluster.workers(env=waiting(0.1))
    caller = cluster.start(
        "rerank",
        corpus.kbest,
        "--scorer",
        "waits",
        "--batch-size",
        SMALL,
        "--budget",
        "4kb",
        "--keep",
        99,
    )
    until(lambda: workers[2].events("finished"))
    cluster.restart_redis(pause=2)
    done = len(workers[2].events("finished"))
    until(lambda: len(workers[2].events("finished")) > done + 1)
    cluster.redis.client_kill_filter(_type="normal")
    assert caller.wait() == 0
    assert caller.output().splitlines()[-120:] == corpus.last
    assert all(worker.alive() for worker in workers)
    assert_whole(cluster, client, client.runs()[0].id, corpus)


def test_redis_comes_back_empty(cluster, client, corpus, tmp_path):
    workers = cluster.workers(env=waiting(0.3))
    caller = cluster.start(
        "rerank", corpus.kbest, "--scorer", "waits", "--batch-size", SMALL, "-o", tmp_path / "out"
    )
    until(lambda: workers[2].events("finished"))
    cluster.restart_redis(empty=True)
    assert caller.wait() == 1
    assert "Redis restarted without its data" in caller.output()
    assert not (tmp_path / "out").exists()
    assert_whole(cluster, client, client.submit(corpus.kbest, scorer="waits"), corpus)


def test_a_full_redis_finishes_its_runs_and_takes_no_new_one(cluster, client, corpus):
    cluster.workers(env=waiting(0.1))
    run = client.submit(corpus.kbest, scorer="waits", batch_size=SMALL)
    cluster.redis.config_set("maxmemory", 1)
    callers = (
        cluster.start("fetch", run, "--wait"),
        cluster.start("rerank", corpus.kbest, "-m", corpus.model),
    )
    callers[1].says("out of memory")
    assert callers[0].wait() == 0
    cluster.redis.config_set("maxmemory", 0)
    assert [caller.wait() for caller in callers] == [0, 0]
    assert callers[0].output().splitlines()[-120:] == corpus.last


def test_a_result_that_redis_lost_is_never_called_complete(cluster, client, corpus):
    cluster.workers()
    run = client.submit(corpus.kbest, scorer="parser", batch_size=SMALL)
    client.wait(run)
    key = f"tds:run:{run}:results"
    cluster.redis.hdel(key, cluster.redis.hkeys(key)[3])
    done = cluster.tds("fetch", run, status=1)
    assert (done.stdout, "would be short" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [("raises", "ValueError: cannot stomach"), ("kills", "worker died"), ("exits", "sys.exit")],
)
def test_a_poisonous_sentence_is_blamed_alone(cluster, client, corpus, tmp_path, scorer, cause):
    workers = cluster.workers()
    run = client.submit(corpus.kbest, scorer=scorer, gold=corpus.gold, batch_size=30_000)

    def ended():
        if not workers[1].alive():
            workers[1] = cluster.worker("scorer")
        return client.status(run).ended

    until(ended, 200)
    status = client.status(run)
    assert (status.state, status.progress["evaluator"]) == ("incomplete", 119)
    assert [(f.sentence, f.stage, cause in f.cause) for f in status.failures] == [
        (31, "scorer", True)
    ]
    assert "sentence 31 failed in the scorer" in cluster.tds("status", run).stdout
    assert "sentence 31" in cluster.tds("fetch", run, status=1).stderr
    trees = cluster.tds("fetch", run, "--fall-back", "--report", tmp_path / "report").stdout
    assert trees.splitlines() == [*corpus.last[:30], corpus.lists[30][0][1], *corpus.last[31:]]
    report = json.loads((tmp_path / "report").read_text())
    assert (report["fallbacks"], report["metrics"]["sentences"]) == (1, 120)
    workers[1].kill()
    cluster.worker("scorer", env=PLUGINS | {"CURED": "1"})
    client.retry(run)
    assert_whole(cluster, client, run, corpus)


def test_foreign_jobs_are_refused_and_the_worker_goes_on(cluster, client, corpus, tmp_path):
    marker, ours = str(tmp_path / "was-run"), "tds_services.converter.job.run"

    class Payload:
        def __reduce__(self):
            return os.mkdir, (marker,)

    def job(function, arguments=("abc-1-0-1",), **fields):
        return {
            "data": zlib.compress(json.dumps([function, None, arguments, {}]).encode()),
            **fields,
        }

    jobs = [
        job("os.mkdir", [marker]),
        job(ours, success_callback_name="os.mkdir", meta=pickle.dumps(Payload())),
        job(ours, [99, "abc-3-0-1"]),
        {"data": zlib.compress(pickle.dumps(Payload()))},
        {"status": "queued"},
    ]
    for name, fields in zip(["a", "b", "c", "d", b"\xff odd\nname"], jobs, strict=True):
        cluster.redis.hset(
            b"rq:job:" + os.fsencode(name), mapping={"origin": "tds:converter"} | fields
        )
        cluster.redis.rpush("rq:queue:tds:converter", name)
    converter = cluster.workers(env=waiting(0))[0]
    assert_whole(cluster, client, client.submit(corpus.kbest, scorer="waits"), corpus)
    causes = [event["cause"] for event in converter.events("refused")]
    expected = ["os.mkdir", "arguments", "pickle", "malformed"]
    assert [word in cause for word, cause in zip(expected, causes, strict=True)] == [True] * 4
    assert not os.path.exists(marker) and not cluster.redis.keys("rq:job:?")


def test_a_message_of_an_unknown_version_fails_only_its_run(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="waits")
    cluster.worker("converter")
    (key,) = cluster.redis.keys("tds:task:*")
    until(lambda: cluster.redis.hexists(key, "message"))
    cluster.redis.hset(key, "message", '{"version": 99, "kind": "candidates"}')
    scorer, _ = cluster.workers("scorer", "evaluator", env=waiting(0))
    with pytest.raises(RunError, match="version 99"):
        client.fetch(run)
    until(lambda: scorer.events("failed"))
    client.retry(run)
    assert_whole(cluster, client, run, corpus)


def test_a_short_spell_of_chaos(corpus, tmp_path):
    job = ["rerank", corpus.kbest, "-m", corpus.model, "--gold", corpus.gold, "--batch-size", 1]
    with Cluster(tmp_path, lease=1.5) as cluster:
        record = run_chaos(cluster, job, faults=len(DECK), seed=1, pace=0.4, deadline=4)
        assert record.runs >= 1
        assert set(record.faults) == set(DECK)
