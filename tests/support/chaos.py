"""Seeded faults, injected into runs whose results must equal an undisturbed run's."""

import random
import signal
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

import redis

from tds_services.protocol.defaults import LEASE

from .processes import tds

CREW = ("converter", "converter", "scorer", "scorer", "evaluator")
DECK = ["kill"] * 3 + ["freeze"] * 2 + ["drop"] * 2 + ["restart"]


@dataclass
class Record:
    runs: int = 0
    faults: Counter = field(default_factory=Counter)
    recoveries: dict = field(default_factory=lambda: defaultdict(list))
    """By kind of fault, seconds: until another worker took the victim's batch, if it held one;
    for a dropped connection or a restart, until the next batch was finished."""


def _when(event):
    return datetime.fromisoformat(event["time"]).timestamp()


class _Chaos:
    def __init__(self, cluster, seed):
        self.cluster, self.rng = cluster, random.Random(seed)
        self.workers = cluster.workers(*CREW)
        self.thaws, self.history, self.deck = {}, [], []

    def tend(self):
        """Replace the dead, and thaw the frozen when their time is up."""
        for place, worker in enumerate(self.workers):
            if not worker.alive():
                self.workers[place] = self.cluster.worker(CREW[place])
            elif self.thaws.get(worker, float("inf")) < time.time():
                worker.signal(signal.SIGCONT)
                del self.thaws[worker]

    def inject(self):
        self.deck = self.deck or self.rng.sample(DECK, len(DECK))
        kind = self.deck.pop()
        victim = self.rng.choice([w for w in self.workers if w not in self.thaws] or self.workers)
        self.history.append((kind, time.time(), victim))
        if kind == "kill":
            victim.kill()
        elif kind == "freeze":
            victim.signal(signal.SIGSTOP)
            self.thaws[victim] = time.time() + self.rng.uniform(0.2, 1.5) * (
                self.cluster.lease or LEASE
            )
        elif kind == "drop":
            with redis.Redis.from_url(self.cluster.url) as own:
                own.client_kill_filter(_type="normal")
        else:
            self.cluster.restart_redis(pause=self.rng.uniform(0, 1))

    def recoveries(self):
        claims, finishes = (
            [e for p in self.cluster.processes for e in p.events(n)]
            for n in ("claimed", "finished")
        )
        for kind, moment, victim in self.history:
            later = [_when(e) for e in finishes if _when(e) > moment]
            if kind in ("kill", "freeze"):
                held = [e for e in victim.events("claimed") if _when(e) <= moment][-1:]
                later = [
                    _when(e)
                    for h in held
                    for e in claims
                    if _takes_over(e, h) and _when(e) > moment
                ]
                if any(_same_work(e, h) for h in held for e in victim.events("finished")):
                    continue
            if later:
                yield kind, min(later) - moment


def _same_work(a, b):
    return all(a[key] == b[key] for key in ("run", "stage", "batch"))


def _takes_over(claim, held):
    """The same work, or a piece of it after a split."""
    (batch, start, end), (whole, first, last) = (
        map(int, e["batch"].split("-")) for e in (claim, held)
    )
    piece = (claim["run"], batch) == (held["run"], whole) and first <= start and end <= last
    return _same_work(claim, held) or (piece and end - start < last - first)


def run_chaos(cluster, job, faults, seed, pace):
    """Run `tds rerank *job` again and again, with a fault about every `pace` seconds."""
    files = [cluster.folder / name for name in ("trees", "report")]
    job = ["rerank", *job, "-o", files[0], "--report", files[1]]
    tds(*job)
    expected, record, chaos = [file.read_bytes() for file in files], Record(), _Chaos(cluster, seed)
    while len(chaos.history) < faults:
        for file in files:
            file.unlink()
        client = cluster.start(*job)
        client.says("tds: run ")
        deadline, due = time.time() + 600, time.time()
        while client.alive():
            assert time.time() < deadline, "the run did not finish"
            if time.time() > due and len(chaos.history) < faults:
                chaos.inject()
                due = time.time() + chaos.rng.uniform(0.3, 1.7) * pace
            chaos.tend()
            time.sleep(0.05)
        assert client.wait() == 0, client.output()
        assert [file.read_bytes() for file in files] == expected, "the result changed"
        record.runs += 1
    record.faults.update(kind for kind, _, _ in chaos.history)
    for kind, seconds in chaos.recoveries():
        record.recoveries[kind].append(seconds)
    return record
