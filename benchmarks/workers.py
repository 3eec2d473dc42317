"""The parts of `make bench` for runs in Redis."""

import time
from statistics import median

from measure import cluster, cost, cpu_so_far, medians, table

from support.processes import PLUGINS, STAGES
from tds_services import Client

_WORKERS = 200
_WAIT = 15
"""Seconds that the sleeping scorer takes for a batch."""


def _redis_cpu(started):
    """Without the children that rewrite its append-only file, since they run on other cores."""
    info = started.redis.info()
    return info["used_cpu_user"] + info["used_cpu_sys"]


def _submitted(job, started):
    started.redis.flushall()
    return cost("submit", *job, "--redis", started.url).cpu


def _spent(small, large, stages, runs):
    """What a large run costs on workers that have its model, beyond a submitter's start-up and
    what Redis spends with no client at all."""
    with cluster() as started:
        trials = [[_submitted(job, started) for job in (small, large)] for _ in range(3 * runs)]
        start_up, submitter = medians(trials)
    with cluster() as started:
        before = _redis_cpu(started)
        time.sleep(5)
        at_rest, client = (_redis_cpu(started) - before) / 5, Client(started.url)
        workers = started.workers(*stages)
        client.wait(started.tds("submit", *small).stdout.strip())

        def totals():
            info = started.redis.info()
            moved = info["total_net_input_bytes"] + info["total_net_output_bytes"]
            redis = _redis_cpu(started) - at_rest * time.monotonic()
            return sum(map(cpu_so_far, workers)), redis, moved

        first, run = totals(), started.tds("submit", *large).stdout.strip()
        while (status := client.status(run)).state == "running":
            time.sleep(3)
        started.tds("fetch", run)
        busy, redis, moved = (b - a for a, b in zip(first, totals(), strict=True))
    return busy, max(submitter - start_up, 0.01), redis, moved / status.sentences / 1000


def sizing(data, runs):
    """A long run on busy workers, and how many that lets the submitter and Redis keep busy."""
    (sentence := data.folder / "one.txt").write_text("Dogs bark.\n")
    (tree := data.folder / "one.mrg").write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n")
    lists, model, rows = data.lists(times=5), ["-m", data.model(tuned=False)], []
    gold = [argument for _ in range(5) for argument in ("--gold", data.gold)]
    for name, stages, large, small in (
        ("lists, tds-tagged", ["all"], [lists, *model], [tree, *model]),
        ("the same, with gold", ["all"], [lists, *model, *gold], [tree, *model]),
        ("the same, no gold, a worker a stage", STAGES, [lists, *model], [tree, *model]),
        ("raw text, en", ["all"], [data.text(3)], [sentence]),
    ):
        busy, submitter, redis, _ = spent = _spent(small, large, stages, runs)
        rows.append([name, *spent, round(busy / submitter), round(busy / redis)])
    titles = "Input", "Workers' CPU s", "Submitter's", "Redis's", "kB a sentence"
    limits = "Workers that one submitter feeds", "Workers that one Redis serves"
    table("Sizing", [*titles, *limits], *rows)


def scale(data, _):
    """A scorer that sleeps, timed once from starting the command to its result, against the time
    that one worker would sleep. A short run comes first, in which each worker loads its code."""
    path, env = data.folder / "short.mrg", PLUGINS | {"SCORER_WAIT": f"{_WAIT}"}
    job = "rerank", path, "--format", "trees", "--scorer", "waits", "--batch-size", 1
    with cluster() as started:
        for _ in range(_WORKERS // 10):
            started.workers(*["all"] * 10, env=env)
        for batches in _WORKERS, 12 * _WORKERS:
            path.write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n" * batches)
            seconds = cost(*job, "--redis", started.url, env=PLUGINS).wall
    row = _WORKERS, batches, seconds, _WAIT * batches / seconds
    table("Scale-out", ["Workers", "Batches", "Seconds", "Speed-up"], row)


def latency(data, runs):
    """One sentence, from Python, on a worker that has the model."""
    (path := data.folder / "one.txt").write_text("The dog slept in the garden.\n")
    with cluster() as started:
        started.workers("all")
        client, seconds = Client(started.url), []
        for _ in range(10 * runs):
            start = time.perf_counter()
            assert len(list(client.fetch(client.submit(path)).documents())) == 1
            seconds.append(time.perf_counter() - start)
    table("A run of one sentence", ["First, s", "Later, s"], [seconds[0], median(seconds[1:])])
