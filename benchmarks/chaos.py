"""`make chaos`: seeded faults in runs on CRAFT's lists and MASC's text, with the default lease."""

import argparse
import tempfile
import time
from statistics import median

from measure import Data, machine, table

from support.chaos import run_chaos
from support.processes import STAGES, Cluster, until


def faults(job, count, seed, pace):
    with tempfile.TemporaryDirectory() as folder, Cluster(folder, lease=None) as cluster:
        record = run_chaos(cluster, job, count, seed, pace, deadline=5)
    rows = []
    for kind, times in sorted(record.faults.items()):
        seconds = record.recoveries[kind]
        rows.append(
            [kind, times, len(seconds), *((median(seconds), max(seconds)) if seconds else "--")]
        )
    title = f"{record.faults.total()} faults in {record.runs} runs, all with the undisturbed result"
    table(title, ["Fault", "Injected", "Recoveries timed", "Median s", "Longest s"], *rows)
    seconds, kind, trace = record.slowest
    title = f"Around the slowest recovery, of {seconds:.1f} s after a {kind}"
    table(title, ["Seconds after it", "Fault", "Worker"], *trace)


def kill_all(job):
    """Each time, the run is left until every batch that was lost has been taken again."""
    seconds, outputs, stalls = [], [], []
    for times in 0, 3:
        with tempfile.TemporaryDirectory() as folder, Cluster(folder, lease=None) as cluster:
            workers, start = cluster.workers(), time.perf_counter()
            client = cluster.start("rerank", *job)
            for _ in range(times):
                until(lambda workers=workers: len(workers[2].events("finished")) >= 3)
                for worker in workers:
                    worker.kill()
                killed, dead = time.perf_counter(), _owners(cluster)
                workers = [cluster.worker(stage) for stage in STAGES]
                until(lambda cluster=cluster, dead=dead: not dead & _owners(cluster))
                stalls.append(time.perf_counter() - killed)
            assert client.popen.wait() == 0
            seconds.append(time.perf_counter() - start)
            outputs.append([line for line in client.output().splitlines() if line.startswith("(")])
    assert outputs[0] == outputs[1], "the result changed"
    titles = "Undisturbed s", "With three kills s", "Longest until all batches were freed, s"
    table("Killing all workers three times in one run", titles, [*seconds, max(stalls)])


def _owners(cluster):
    return {cluster.redis.hget(key, "owner") for key in cluster.redis.keys("tds:task:*")} - {
        b"",
        None,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--pace", type=float, default=0.5, help="seconds between faults")
    parser.add_argument("--seed", type=int, default=1)
    options, data = parser.parse_args(), Data()
    print(f"{machine()}. Seed {options.seed}.")
    model = ["-m", data.model(tuned=False)]
    lists = ["rerank", data.lists(), *model, "--gold", data.gold]
    texts = ["parse", data.masc / "dev-text", "--to", "tds"]
    faults(lists, options.faults - options.faults // 4, options.seed, options.pace)
    faults(texts, options.faults // 4, options.seed, options.pace)
    kill_all([data.lists(times=3), *model])
