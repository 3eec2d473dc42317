"""Each way in which a run could wait for ever."""

import os
import signal
import time
from contextlib import suppress

import pytest
import redis

from support.link import Link
from support.processes import PLUGINS, Cluster, free_port, program, tds, until
from tds_services import Client
from tds_services.protocol import store
from tds_services.protocol.connection import Connection

SLOW = PLUGINS | {"SCORER_WAIT": "0.05"}


@pytest.mark.parametrize(("way", "options"), [("cancel", {}), ("delete", {"stubborn": "yes"})])
def test_ending_a_run_frees_its_hung_worker(cluster, client, corpus, way, options):
    _, scorer, _ = cluster.workers()
    run = client.submit(corpus.kbest, scorer="hangs", options=options)
    scorer.says('"claimed"')
    getattr(client, way)(run)
    assert client.wait(client.submit(corpus.kbest, scorer="parser"), 60).state == "done"
    assert scorer.events("abandoned") and bool(scorer.events("restarting")) == bool(options)


def test_a_deadline_blames_the_sentence_that_hangs(cluster, client, corpus):
    cluster.workers()
    status = client.wait(client.submit(corpus.kbest, scorer="hangs", deadline=1, batch_size=6000))
    assert [(f.sentence, "deadline of 1 s" in f.cause) for f in status.failures] == [(31, True)]


def test_a_deadline_does_not_count_the_fetching_of_a_model(cluster, client, corpus):
    run = client.submit(corpus.kbest, corpus.model, deadline=2, batch_size=6000)
    with Link(cluster.port) as link:
        cluster.workers("converter", "evaluator")
        link.stall_at = b"tds:model:"
        cluster.worker("scorer", env={"TDS_REDIS_URL": link.url})
        status = client.wait(run)
    assert (status.state, status.retries, link.stall_at) == ("done", 0, None)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_plugin_that_exits_is_an_error_locally(corpus, jobs):
    done = tds("rerank", corpus.kbest, "--scorer", "exits", "-j", jobs, env=PLUGINS, status=1)
    assert "sys.exit" in done.stderr and "tds_test_scorers.py" in done.stderr


def test_tasks_keep_within_a_quarter_of_redis(cluster, client, corpus):
    cluster.redis.config_set("maxmemory", 16_000_000)
    run = client.submit(corpus.kbest, scorer="waits", batch_size=10_000)
    assert int(cluster.redis.hget(f"tds:run:{run}", "room")) == 4_000_000
    cluster.redis.hset(f"tds:run:{run}", "weight", 1_300_000)
    cluster.workers("converter", "converter")
    until(lambda: client.status(run).progress["converter"] and cluster.redis.zcard("tds:due") == 3)
    time.sleep(1.5)
    assert cluster.redis.zcard("tds:due") == 3


def test_with_the_documented_acl_a_full_redis_drains(cluster, corpus):
    cluster.redis.execute_command(
        "ACL SETUSER", "tds", "on", ">pw", "~tds:*", "~rq:*", "+@all", "-@dangerous"
    )
    cluster.url = cluster.url.replace("//", "//tds:pw@")
    with suppress(redis.ResponseError):  # From Redis 7 on, this takes 25 kB for each command.
        cluster.redis.config_set("latency-tracking", "no")
    cluster.redis.config_set("maxmemory", cluster.redis.info("memory")["used_memory"] + 400_000)
    job = "--scorer", "parser", "--batch-size", 50_000, "-o", cluster.folder / "out"
    caller = cluster.start("rerank", *[corpus.kbest] * 60, *job)
    caller.says("Redis is out of memory; waiting for the workers, but there is no converter")
    cluster.redis.config_set("maxmemory", cluster.redis.info("memory")["used_memory"] - 100_000)
    assert "out of memory" in cluster.tds("status", Client(cluster.url).runs()[0].id).stdout
    cluster.redis.config_set("maxmemory", cluster.redis.info("memory")["used_memory"] + 300_000)
    cluster.workers()
    assert caller.wait() == 0
    assert len((cluster.folder / "out").read_text().splitlines()) == 60 * 120


@pytest.fixture
def replica(cluster, tmp_path):
    (tmp_path / "replica").mkdir()
    cluster.redis.config_set("repl-diskless-sync-delay", 0)
    with Cluster(tmp_path / "replica", "--replicaof", "127.0.0.1", cluster.port) as started:
        until(lambda: cluster.redis.info("replication").get("slave0", {}).get("state") == "online")
        yield started


def start_run(cluster, corpus):
    workers = cluster.workers(env=SLOW)
    caller = cluster.start("rerank", corpus.kbest, "--scorer", "waits", "--batch-size", 1)
    until(lambda: workers[2].events("finished"))
    return workers, caller


def assert_finishes(workers, caller, corpus):
    assert caller.wait() == 0, caller.output()
    trees = [line for line in caller.output().splitlines() if not line.startswith("tds: ")]
    assert trees == corpus.last and all(worker.alive() for worker in workers)


def test_a_failover_that_moves_the_endpoint(cluster, replica, corpus):
    with Link(cluster.port) as link:
        cluster.url = link.url
        started = start_run(cluster, corpus)
        cluster.redis.execute_command("FAILOVER")
        link.target = replica.port
        assert_finishes(*started, corpus)
    assert replica.redis.info("replication")["role"] == "master"


def test_sentinel(cluster, replica, corpus, tmp_path):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(
        f"bind 127.0.0.1\nport {port}\nsentinel monitor main 127.0.0.1 {cluster.port} 1\n"
        "sentinel down-after-milliseconds main 1000\n"
    )
    sentinel = cluster.spawn([program("redis-server"), settings, "--sentinel"])
    sentinel.says("+slave")
    cluster.url = f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{port}/main"
    started = start_run(cluster, corpus)
    # Input that the replica has not got would be lost, and the client would rightly say so.
    [run] = cluster.redis.zrange("tds:runs", 0, -1)
    until(lambda: replica.redis.hget(b"tds:run:" + run, "sealed") == b"1")
    for worker in started[0]:
        worker.signal(signal.SIGSTOP)
    cluster.server.kill()
    assert int(replica.redis.hget(b"tds:run:" + run, "evaluator") or 0) < 120
    for worker in started[0]:
        worker.signal(signal.SIGCONT)
    assert_finishes(*started, corpus)
    assert "+switch-master" in sentinel.output()
    assert int(replica.redis.hget("tds:counters", "sentences:evaluator")) == 120


@pytest.mark.parametrize("refusal", ["READONLY", "NOREPLICAS"])
def test_workers_wait_while_redis_takes_no_writes(cluster, corpus, refusal):
    started = start_run(cluster, corpus)
    refuse, accept = {
        "READONLY": (["REPLICAOF", "127.0.0.1", free_port()], ["REPLICAOF", "NO", "ONE"]),
        "NOREPLICAS": (["CONFIG SET", "min-replicas-to-write", n] for n in (1, 0)),
    }[refusal]
    cluster.redis.execute_command(*refuse)
    for worker in started[0]:
        worker.says('"waiting"')
    cluster.redis.execute_command(*accept)
    assert_finishes(*started, corpus)


def test_large_values_pass_a_slow_link_and_a_small_bulk_limit(cluster, monkeypatch):
    cluster.redis.config_set("proto-max-bulk-len", "1mb")
    data, direct = os.urandom(2_500_000), store.Store(Connection(cluster.url, "tds"))
    direct.do("upload", "whole", 0, 1, data)
    assert direct.get_model("whole") == data
    monkeypatch.setattr("tds_services.protocol.connection._SOCKET_TIMEOUT", 0.6)
    with Link(cluster.port, rate=800_000) as link:
        store.Store(Connection(link.url, "tds")).put_model("slow", data[:2_000_000])
    assert direct.get_model("slow") == data[:2_000_000]


def test_a_run_that_was_cancelled_in_mid_submission_says_to_resume(cluster, client, corpus):
    job = corpus.kbest, "--scorer", "waits", "--batch-size", 6000
    submitter = cluster.start("submit", *job, "--budget", "2kb")
    submitter.says("budget")
    run = client.runs()[0].id
    client.cancel(run)
    assert submitter.wait() == 1
    assert f"tds submit --resume {run}" in cluster.tds("retry", run).stderr
    assert f"tds submit --resume {run}" in cluster.tds("fetch", run, "--wait", status=1).stderr
    cluster.workers(env=SLOW)
    cluster.tds("submit", *job, "--resume", run)
    assert client.fetch(run).trees == corpus.last


def test_a_killed_submitter_is_noticed(cluster, client, corpus):
    submitter = cluster.start(
        "submit", corpus.kbest, "--scorer", "parser", "--batch-size", 1, "--budget", "2kb"
    )
    submitter.says("budget")
    run = client.runs()[0].id
    assert not client.status(run).interrupted
    submitter.kill()
    cluster.start("fetch", run, "--wait").says(f"tds submit --resume {run}")


def test_seal_checks_the_expected_count(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="parser", seal=False)
    assert "has 120 sentences" in cluster.tds("seal", run, "--expect", 240, status=1).stderr
    assert not client.status(run).sealed
    cluster.tds("seal", run, "--expect", 120)
    assert client.status(run).sealed


def test_sentinels_own_login(cluster, tmp_path):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(
        f"bind 127.0.0.1\nport {port}\nsentinel monitor main 127.0.0.1 {cluster.port} 1\n"
        "user default off\nuser ann on >se+cret ~* +@all\n"
    )
    cluster.spawn([program("redis-server"), settings, "--sentinel"]).says("+monitor")
    url = f"redis+sentinel://127.0.0.1:{port}/main?sentinel_username=ann&sentinel_password="
    tds("runs", "--redis", f"{url}se+cret")
    refused = tds("runs", "--redis", f"{url}wrong1", status=1).stderr
    assert (
        "refused the sentinel_username or sentinel_password" in refused and "wrong1" not in refused
    )


def test_a_worker_names_the_keys_that_its_user_lacks(cluster):
    cluster.redis.execute_command("ACL SETUSER tds on >pw ~tds:* +@all -@dangerous")
    cluster.url = cluster.url.replace("//", "//tds:pw@")
    assert "~rq:*" in cluster.tds("worker", "scorer", status=1).stderr


def test_time_with_no_worker_does_not_slow_the_pace(cluster, client, corpus):
    run = client.submit(corpus.kbest, scorer="parser", seal=False)
    cluster.workers("all")
    until(lambda: client.status(run).done == 120)
    for mark in "started", "worked":  # As if the last worker had left ten minutes ago.
        cluster.redis.hincrby(f"tds:run:{run}", mark, -600_000)
    assert client.status(run).sentences_per_second < 0.2
    client.add(run, corpus.kbest, seal=True)
    assert client.wait(run).sentences_per_second > 1
