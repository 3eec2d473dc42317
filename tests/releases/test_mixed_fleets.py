"""The pinned releases' own workers, beside today's client and workers."""

import time

from support.processes import STAGES
from support.processes import tds as command
from support.releases import RELEASES, installed

FILES = RELEASES / "05526cb"
KBEST, TEXT = FILES / "dev.kbest", FILES / "dev.txt"
MODEL, NEURAL = FILES / "tuned.model", FILES / "encoder.model"
JOBS = [
    ["rerank", KBEST, "-m", MODEL],
    ["rerank", KBEST, "--scorer", "parser", "--fuse"],
    ["parse", TEXT, "-m", NEURAL],
]
SWEPT = 5.5
"""The seconds after which any worker has looked at a waiting batch."""


def submit(cluster, name, *arguments):
    flags = "--batch-size", 9000, *["--text"] * (name == "parse")
    return cluster.tds("submit", *arguments, *flags).stdout.strip()


def runs_of(workers):
    return {event["run"] for worker in workers for event in worker.events("claimed")}


def assert_finished(cluster, runs, workers):
    for run, job in zip(runs, JOBS, strict=True):
        assert cluster.tds("fetch", run, "--wait").stdout == command(*job, "-j", 1).stdout
    assert all(worker.alive() and not worker.events("failed") for worker in workers)


def test_the_first_releases_workers_get_only_what_they_can_do(cluster, client, tmp_path):
    first, second = (installed(name, tmp_path / name) for name in ("e09f3f4", "05526cb"))
    early = [submit(cluster, *job) for job in JOBS]
    old = [*cluster.workers(env=first), *cluster.workers("all", env=second)]
    late = [submit(cluster, *job) for job in JOBS]
    plain = client.submit(KBEST, scorer="parser")
    assert len(client.fetch(plain).trees) == 12
    time.sleep(SWEPT)
    for run in *early, *late:
        status = client.status(run)
        assert status.state == "running" and "0.3.0 or later" in status.waiting[0]
    new = cluster.workers("all")
    assert {w["release"] for w in client.status(plain).live_workers} == {"0.1.0", "0.2.0", "0.3.0"}
    for runs in early, late:
        assert_finished(cluster, runs, old + new)
    assert runs_of(old) == {plain}


def test_the_second_releases_workers_serve_todays_runs_at_any_stage(cluster, client, tmp_path):
    second = installed("05526cb", tmp_path / "old")
    for own in ("parser", "scorer"), ("converter", "evaluator"):
        others = [stage for stage in ("parser", *STAGES) if stage not in own]
        workers = [*cluster.workers(*own, env=second), *cluster.workers(*others)]
        runs = [submit(cluster, *job) for job in JOBS]
        assert_finished(cluster, runs, workers)
        documents = client.submit(texts=["We left."], model=NEURAL)
        assert "0.3.0 or later" in client.status(documents).waiting[0]
        client.delete(documents)
        for worker in workers:
            worker.signal(15)
        assert [worker.wait() for worker in workers] == [0] * 4
