"""The part of `make bench` that reranks with an encoder. It needs `EXTRAS="[train]"`."""

from measure import cost, medians, nltk_seconds, table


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
