"""The parts of `make bench` for a model with an encoder. They need `EXTRAS="[train]"`."""

from statistics import median

from measure import cluster, cost, cpu_so_far, medians, nltk_seconds, table

from support.processes import STAGES


def encoder(data, runs):
    """Whole commands on one core. The last two rows differ only in k."""
    lists, long = data.lists(), data.lists("dev200.1000best")
    jobs = {
        "rerank": ["rerank", lists],
        "rerank --fuse": ["rerank", lists, "--fuse"],
        "rerank --scorer encoder": ["rerank", lists, "--scorer", "encoder"],
        "parse": ["parse", data.text()],
        "dev200, encoder, k=5": ["rerank", long, "--scorer", "encoder", "-k", 5],
        "dev200, encoder, k=1000": ["rerank", long, "--scorer", "encoder"],
    }
    trials, model = {name: [] for name in jobs}, data.model(tuned=True, encoder=True)
    for _ in range(runs):
        reading = nltk_seconds(lists)
        for name, job in jobs.items():
            one = cost(*job, "-m", model, "--jobs", 1)
            trials[name].append([one.cpu, reading / one.cpu, one.memory])
    rows = []
    for name, measured in trials.items():
        cpu, multiple, memory = medians(measured)
        rows.append([name, cpu, multiple if lists in jobs[name] else "", round(memory)])
    table("One core, with the encoder", ["Command", "CPU s", "Multiple", "Peak MB"], *rows)


def _redis_seconds(started):
    """Without the children that rewrite its append-only file, since they run on other cores."""
    info = started.redis.info("cpu")
    return info["used_cpu_user"] + info["used_cpu_sys"]


def _submitted(job, model, started):
    started.redis.flushall()
    return cost("submit", *job, "-m", model, "--redis", started.url).cpu


def _spent(job, model, stages, runs):
    """The CPU of the submitter, Redis and the workers, and then each stage's busy seconds. The
    first is short and varies much, so it is a median."""
    with cluster() as started:
        client = median(_submitted(job, model, started) for _ in range(runs))
    with cluster() as started:
        _submitted(job, model, started)
        workers = started.workers("all", "all")
        (run,) = started.redis.zrange("tds:runs", 0, -1)
        started.tds("fetch", run.decode(), "--wait", timeout=3600)
        done = [event for worker in workers for event in worker.events("finished")]
        busy = [sum(e["seconds"] for e in done if e["stage"] == stage) for stage in stages]
        return [client, _redis_seconds(started), sum(map(cpu_so_far, workers)), *busy]


def sizing(data, runs):
    """Three times dev on two busy workers, and how many that lets the submitter and Redis keep
    busy. What a run of one sentence costs is left out: start-up and the model."""
    model, rows = data.model(tuned=True, encoder=True), []
    (sentence := data.folder / "one.txt").write_text("Dogs bark.\n")
    (tree := data.folder / "one.mrg").write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n")
    for name, stages, large, small in (
        ("lists", STAGES, [data.lists(times=3)], [tree]),
        ("raw text", ("parser", *STAGES), [data.text(3), "--text"], [sentence, "--text"]),
    ):
        pairs = zip(*(_spent(job, model, stages, runs) for job in (small, large)), strict=True)
        client, redis, workers, *busy = (b - a for a, b in pairs)
        mix = " : ".join(f"{100 * seconds / sum(busy):.0f}" for seconds in busy)
        limits = round(workers / client), round(workers / redis)
        rows.append([name, client, redis, workers, mix, *limits])
    titles = "Input", "Submitter s", "Redis s", "Workers s", "Each stage, %"
    limits = "Workers that one submitter feeds", "Workers that one Redis serves"
    table("Sizing, with the encoder", [*titles, *limits], *rows)
