"""`make bench`: speed, memory and scale-out on CRAFT and MASC, as Markdown tables."""

import argparse
import time
from itertools import product

from measure import (
    Data,
    cluster,
    cost,
    cpu_so_far,
    machine,
    medians,
    nltk_seconds,
    one_core,
    peak_memory,
    side_by_side,
    table,
)
from neural import encoder, sizing
from parsing import accuracy, parsing
from splitting import splitting
from universal import universal

from support.lists import EXAMPLES
from support.processes import PLUGINS, STAGES
from tds.pipeline.batching import cut_batches
from tds.pipeline.sources import Source
from tds_services.protocol.defaults import BATCH_SIZE

MAIN_SCORERS = ("tds-tagged", "tuned")


def count(path, k=None):
    return sum(len(kbest.trees) for kbest, _ in Source([path]).sentences(k))


def job(data, scorer, lists=None):
    return ["rerank", lists or data.lists(), "-m", data.model(tuned=True), "--scorer", scorer]


def speed(data, runs):
    """The whole command on one core, against NLTK merely reading the same trees."""
    candidates, trials = count(data.lists()), {}
    for _ in range(runs):
        reading = nltk_seconds(data.lists())
        for scorer in "parser", "pcfg", "tds", *MAIN_SCORERS:
            one = cost(*job(data, scorer), "--jobs", 1)
            row = one.cpu, reading, reading / one.cpu, candidates / one.cpu, one.memory
            trials.setdefault(scorer, []).append(row)
    rows = [[scorer, *medians(measured)] for scorer, measured in trials.items()]
    titles = "Scorer", "CPU s", "NLTK s", "Multiple", "Candidates a second", "Peak MB"
    table("One core", titles, *([*row[:4], f"{row[4]:,.0f}", round(row[5])] for row in rows))


def cores(data, runs):
    """Two jobs against one. Two separate runs at once show what the machine's second core gives."""
    rows = []
    for scorer in MAIN_SCORERS:
        trials = []
        for _ in range(runs):
            one, two = (cost(*job(data, scorer), "--jobs", jobs).wall for jobs in (1, 2))
            pair = side_by_side(*job(data, scorer), "--jobs", 1)
            trials.append([one, two, one / two, 2 * one / pair])
        rows.append([scorer, *medians(trials)])
    titles = "Scorer", "1 job, s", "2 jobs, s", "Speed-up", "Speed-up of two separate runs"
    table("Two cores", titles, *rows)


def _through_redis(arguments):
    """Fresh processes, one worker a stage: the client's cost, and the other processes' figures."""
    with cluster() as started:
        workers = started.workers()
        client = cost(*arguments, "--redis", started.url)
        others = [*workers, started.server]
        return (
            client,
            list(map(cpu_so_far, others)),
            list(map(peak_memory, others)),
            started.redis.info(),
        )


def _against_local(arguments):
    """The CPU of each process through Redis, of all, and of the local run; then the ratio."""
    local = cost(*arguments, "--jobs", 1).cpu
    client, cpus, _, info = _through_redis(arguments)
    total = client.cpu + sum(cpus)
    return [client.cpu, *cpus, total, local, total / local], info


def stages(data, runs):
    """Each process's CPU through Redis, start-up included, against the local run's. Cores that
    slow each other inflate only the former, so the ratio is also taken with all on one core."""
    millions, rows, traffic = count(data.lists()) / 1e6, [], []
    for scorer, gold in product(MAIN_SCORERS, ([], ["--gold", data.gold])):
        trials, wire = [], []
        model = data.model(tuned=scorer == "tuned").stat().st_size
        for _ in range(runs):
            seconds, info = _against_local([*job(data, scorer), *gold])
            with one_core():
                trials.append([*seconds, _against_local([*job(data, scorer), *gold])[0][-1]])
            moved = info["total_net_input_bytes"] + info["total_net_output_bytes"] - 2 * model
            peak = info["used_memory_peak"] / 1e6
            wire.append([seconds[4] / millions, moved / 1e6 / millions, peak])
        name = scorer + (", with gold" if gold else "")
        rows.append([name, *medians(trials)])
        traffic.append([name, *medians(wire)])
    processes = "Client", *map(str.title, STAGES), "Redis"
    titles = "Run", *processes, "All", "Local", "Ratio", "Ratio on one core"
    table("CPU seconds through Redis", titles, *rows)
    titles = "CPU s a million candidates", "MB in and out a million, model aside"
    table("Redis", ["Run", *titles, "Peak MB, with the model"], *traffic)


def submitting(data, runs):
    """`tds submit` of ten times the lists, with no worker and no model."""
    lists, millions, trials = data.lists(times=10), 10 * count(data.lists()) / 1e6, []
    for _ in range(runs):
        with cluster() as started:
            spent = cost("submit", lists, "--scorer", "parser", "--redis", started.url)
            held = started.redis.info("memory")["used_memory"] / 1e6
            trials.append([spent.cpu / millions, held / millions])
    table("Submitting a million candidates", ["CPU s", "MB in Redis"], medians(trials))


def wire(data, _):
    """The size of each message. It does not vary between runs."""
    from tds.pipeline.plan import Plan
    from tds.pipeline.run import run_stages
    from tds.pipeline.writing import write_outcome
    from tds.scoring.scorers import Scorers
    from tds_services.protocol.messages import encode

    sizes, plan = [0, 0, 0, 0], Plan(("parser",))
    for batch in cut_batches(Source([data.lists()]).sentences(None), BATCH_SIZE):
        *between, outcome = run_stages(batch, plan, Scorers(None))
        messages = batch, *between, write_outcome(outcome, plan)
        sizes = [n + len(encode(m, plan.version)) for n, m in zip(sizes, messages, strict=True)]
    row = [size / count(data.lists()) for size in (data.lists().stat().st_size, *sizes)]
    table(
        "Bytes a candidate, without gold",
        ["The file", "Input", "Candidates", "Ranking", "Result"],
        row,
    )


def growth(data, runs):
    """Ten times the lists, which tds does all over again; and the cost of a candidate by k."""
    rows = []
    for times in 1, 10:
        trials = []
        for _ in range(runs if times == 1 else 1):
            local = cost(*job(data, "tuned", data.lists(times=times)), "--jobs", 1)
            client, _, peaks, _ = _through_redis(job(data, "tuned", data.lists(times=times)))
            trials.append([local.wall, client.wall, local.memory, client.memory, *peaks[:3]])
        rows.append(medians(trials))
    ratios = [large / small for small, large in zip(*rows, strict=True)]
    titles = [
        "Lists",
        "Local s",
        "Redis s",
        "Local MB",
        "Client MB",
        *(f"{s.title()} MB" for s in STAGES),
    ]
    table(
        "Growth, tuned",
        titles,
        ["dev", *rows[0]],
        ["10 times dev (one run)", *rows[1]],
        ["ratio", *ratios],
    )
    rows = []
    for name, k in ("dev.50best", 5), ("dev.50best", 50), ("dev200.1000best", 1000):
        lists = data.lists(name)
        spent = medians(
            [cost(*job(data, s, lists), "-k", k, "-j", 1).cpu for s in MAIN_SCORERS]
            for _ in range(runs)
        )
        batches = sum(1 for _ in cut_batches(Source([lists]).sentences(k), BATCH_SIZE))
        rows.append([f"{name}, k={k}", batches, *(1e6 * cpu / count(lists, k) for cpu in spent)])
    table("CPU microseconds a candidate", ["Lists", "Batches", *MAIN_SCORERS], *rows)


def training(data, runs):
    """The generative model; and the time from starting a scorer to its first finished batch."""
    treebank, trials = data.craft / "train", []
    for _ in range(runs):
        spent = cost("train", treebank, "-o", data.folder / "timed.model")
        trials.append([spent.cpu, spent.cpu / nltk_seconds(*treebank.iterdir()), spent.memory])
    table("Generative training", ["CPU s", "NLTK readings", "Peak MB"], medians(trials))
    trials = []
    for _ in range(runs):
        with cluster() as started:
            started.tds("submit", EXAMPLES / "dev.kbest", "-m", data.model(tuned=True))
            started.worker("converter").says('"finished"')
            start, scorer, moments = time.perf_counter(), started.worker("scorer"), []
            for event in "claimed", "finished":
                scorer.says(f'"{event}"')
                moments.append(time.perf_counter() - start)
            trials.append(moments)
    table(
        "Seconds from starting a scorer",
        ["To its first batch", "To that batch done, model loaded"],
        medians(trials),
    )


def scale(data, _):
    """A scorer that waits 1 s a batch, timed once from submission to result."""
    rows, lists = [], [EXAMPLES / "train.kbest"] * 10
    for scorers in 1, 4, 16:
        with cluster() as started:
            workers = started.workers("converter", "evaluator", *["scorer"] * scorers)
            seconds = cost(
                "rerank",
                *lists,
                "--scorer",
                "waits",
                "--batch-size",
                1,
                "--redis",
                started.url,
                env=PLUGINS,
            ).wall
            rows.append([scorers, len(workers[1].events("finished")), seconds])
    table(
        "Scale-out",
        ["Scorers", "Batches", "Seconds", "Speed-up"],
        *([*row, rows[0][2] / row[2]] for row in rows),
    )


# `wire` and `accuracy` load NumPy here, which children would count in their peak memory.
NEURAL = encoder, sizing, parsing
PARTS = {
    part.__name__: part
    for part in (
        speed,
        cores,
        stages,
        submitting,
        growth,
        training,
        scale,
        *NEURAL,
        wire,
        accuracy,
        splitting,
        universal,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, help="how many runs a median is of")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    craft = Data()
    print(f"{machine()}. Medians of {options.runs} runs.")
    for name, part in PARTS.items():
        if name in (options.parts or PARTS):
            part(craft, options.runs)
