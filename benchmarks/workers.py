"""The parts of `make bench` for runs in Redis."""

import time
from statistics import median

from measure import cluster, cost, cpu_so_far, table

from support.processes import PLUGINS, STAGES
from tds_services import Client

_WAIT = 5
"""Seconds that the sleeping scorer takes for a batch."""


def _submitted(job, started):
    started.redis.flushall()
    return cost("submit", *job, "--redis", started.url).cpu


def _spent(job, stages, runs):
    """The CPU of the submitter, Redis and the workers, the bytes through Redis, and the sentences.
    The first is short and varies much, so it is a median. Redis's is without the children that
    rewrite its append-only file, since they run on other cores."""
    with cluster() as started:
        client = median(_submitted(job, started) for _ in range(3 * runs))
    with cluster() as started:
        _submitted(job, started)
        workers = started.workers(*stages)
        [run] = Client(started.url).runs()
        sentences = started.tds("fetch", run.id, "--wait", timeout=3600).stdout.count("\n")
        info = started.redis.info()
        moved = info["total_net_input_bytes"] + info["total_net_output_bytes"]
        redis = info["used_cpu_user"] + info["used_cpu_sys"]
        return client, redis, sum(map(cpu_so_far, workers)), moved, sentences


def sizing(data, runs):
    """A long run on busy workers, and how many that lets the submitter and Redis keep busy. What a
    run of one sentence costs is left out: start-up and the model."""
    (sentence := data.folder / "one.txt").write_text("Dogs bark.\n")
    (tree := data.folder / "one.mrg").write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n")
    lists, model, rows = data.lists(times=5), ["-m", data.model(tuned=False)], []
    gold = [argument for _ in range(5) for argument in ("--gold", data.gold)]
    for name, stages, large, small in (
        ("lists, tds-tagged", ["all"] * 2, [lists, *model], [tree, *model]),
        ("the same, with gold", ["all"] * 2, [lists, *model, *gold], [tree, *model]),
        ("the same, no gold, a worker a stage", STAGES, [lists, *model], [tree, *model]),
        ("raw text, en", ["all"] * 2, [data.text(5)], [sentence]),
    ):
        pairs = zip(*(_spent(job, stages, runs) for job in (small, large)), strict=True)
        client, redis, workers, moved, sentences = (b - a for a, b in pairs)
        limits = round(workers / max(client, 0.01)), round(workers / redis)
        rows.append([name, workers, client, redis, moved / sentences / 1000, *limits])
    titles = "Input", "Workers' CPU s", "Submitter's", "Redis's", "kB a sentence"
    limits = "Workers that one submitter feeds", "Workers that one Redis serves"
    table("Sizing", [*titles, *limits], *rows)


def scale(data, _):
    """A scorer that sleeps, timed once from starting the command to its result."""
    rows, path = [], data.folder / "short.mrg"
    for count in 1, 20, 200:
        path.write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n" * (batches := 24 * count))
        with cluster() as started:
            for _ in range(max(1, count // 10)):
                started.workers(
                    *["all"] * min(count, 10), env=PLUGINS | {"SCORER_WAIT": f"{_WAIT}"}
                )
            job = "rerank", path, "--scorer", "waits", "--batch-size", 1, "--redis", started.url
            seconds = cost(*job, env=PLUGINS).wall
            rows.append([count, batches, seconds, batches / seconds])
    titles = "Workers", "Batches", "Seconds", "Speed-up"
    table("Scale-out", titles, *([*row[:3], row[3] / rows[0][3]] for row in rows))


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
