"""RQ's own tools, with no option but the URL."""

import re
import subprocess
import sys
import time

from support.processes import PLUGINS, Cluster, environment, free_port, until


def rq(cluster, *words):
    command = [sys.executable, "-m", "rq.cli", *words, "--url", cluster.url]
    return subprocess.check_output(command, env=environment(), text=True)


def test_rq_info_counts_queues_workers_and_busy_jobs_under_the_documented_acl(
    cluster, client, corpus
):
    cluster.redis.execute_command("ACL SETUSER tds on >pw ~tds:* ~rq:* +@all -@dangerous")
    cluster.url = cluster.url.replace("//", "//tds:pw@")
    _, scorer, _ = cluster.workers(env=PLUGINS | {"SCORER_WAIT": "600"})
    run = client.submit(corpus.kbest, scorer="waits", batch_size=1)
    until(lambda: scorer.events("claimed") and client.status(run).progress["converter"] == 4)
    shown = rq(cluster, "info", "--raw")
    assert re.search(r"queue tds:scorer\S* 3, 1 executing", shown)
    assert "queue tds:converter 0, 0 executing" in shown
    states = re.findall(r"^worker \S+ .*?(idle|busy)", shown, re.MULTILINE)
    assert sorted(states) == ["busy", "idle", "idle"]


def test_rq_suspend_pauses_the_workers(cluster, client, corpus):
    cluster.workers("all")
    rq(cluster, "suspend")
    run = client.submit(corpus.kbest, scorer="parser")
    until(lambda: "suspended" in rq(cluster, "info", "--only-workers"))
    time.sleep(1)
    assert client.status(run).progress["converter"] == 0
    rq(cluster, "resume")
    assert client.wait(run, 60).state == "done"


def test_a_clean_run_leaves_no_failed_job(cluster, client, corpus):
    [worker] = cluster.workers("all")
    client.wait(client.submit(corpus.kbest, scorer="parser", batch_size=6000))
    done = len(worker.events("claimed"))
    until(lambda: f"jobs: {done} finished, 0 failed" in rq(cluster, "info", "--only-workers"))
    assert not (
        worker.events("rq") or cluster.redis.keys("rq:job:*") or cluster.redis.keys("rq:failed:*")
    )


def test_redis_cluster_is_named(tmp_path):
    with Cluster(tmp_path, "--cluster-enabled", "yes", "--cluster-port", free_port()) as cluster:
        assert "is a Redis Cluster" in cluster.tds("runs", status=1).stderr
        cluster.redis.execute_command("CLUSTER ADDSLOTS", *range(16384))
        until(lambda: "ok" in str(cluster.redis.execute_command("CLUSTER INFO")))
        assert "is a Redis Cluster" in cluster.tds("runs", status=1).stderr
