"""The parts of `make bench` for a model with an encoder. They need `EXTRAS="[train]"`."""

from measure import cluster, cost, cpu_so_far, medians, nltk_seconds, peak_memory, table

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


def sizing(data, _):
    """Each process's CPU for three times dev, and how many busy workers that lets the submitter
    and Redis keep. What a run of one sentence costs is left out: start-up and the model."""
    model, rows = data.model(tuned=True, encoder=True), []
    (sentence := data.folder / "one.txt").write_text("Dogs bark.\n")
    (tree := data.folder / "one.mrg").write_text("(S (NP (NNS Dogs)) (VP (VBP bark)))\n")
    for name, stages, large, small in (
        ("lists", STAGES, [data.lists(times=3)], [tree]),
        ("raw text", ("parser", *STAGES), [data.text(3), "--text"], [sentence, "--text"]),
    ):
        spent = []
        for job in small, large:
            with cluster() as started:
                client = cost("submit", *job, "-m", model, "--redis", started.url).cpu
                workers = started.workers(*stages)
                (run,) = started.redis.zrange("tds:runs", 0, -1)
                started.tds("fetch", run.decode(), "--wait", timeout=3600)
                spent.append([client, *map(cpu_so_far, [started.server, *workers])])
                memory = max(map(peak_memory, workers))
        client, redis, *own = (b - a for a, b in zip(*spent, strict=True))
        shown = " : ".join(f"{seconds:.1f}" for seconds in own)
        limits = round(sum(own) / client), round(sum(own) / redis)
        rows.append([name, client, redis, shown, *limits, round(memory)])
    titles = "Input", "Submitter s", "Redis s", "Each stage, s"
    limits = "Workers that one submitter feeds", "Workers that one Redis serves"
    table("Sizing, with the encoder", [*titles, *limits, "Largest worker, MB"], *rows)
