"""Seeded faults, injected into runs whose results must equal an undisturbed run's."""

import random
import signal
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime

import redis

from tds_services.protocol.defaults import LEASE

from .link import Link
from .processes import PLUGINS, Cluster, tds, until

CREW = ("converter", "converter", "scorer", "scorer", "evaluator", "all")
DECK = (
    ["kill"] * 4 + ["freeze"] * 2 + ["drop", "stall", "full"] * 3 + ["restart", "failover", "hang"]
)
OF_A_WORKER = ("kill", "freeze", "stall")


@dataclass
class Record:
    runs: int = 0
    faults: Counter = field(default_factory=Counter)
    recoveries: dict = field(default_factory=lambda: defaultdict(list))
    """By kind of fault, seconds: until another worker took the victim's batch, if it held one;
    for the others, until the next batch was finished."""
    slowest: tuple = (0.0, "", ())
    """The longest of them, with its kind and the faults from a little before it until its end."""


def _answer(server, command):
    with suppress(redis.ConnectionError):
        return [server.execute_command(*command)]


def _when(event):
    return datetime.fromisoformat(event["time"]).timestamp()


class _Chaos:
    """Clients reach Redis through one link, and each worker through its own. The spare server is
    a replica of the one in use."""

    def __init__(self, cluster, crew, seed, stack):
        self.cluster, self.rng = cluster, random.Random(seed)
        (folder := cluster.folder / "spare").mkdir()
        self.servers = [cluster, stack.enter_context(Cluster(folder, *cluster.settings))]
        self.crew = crew
        self.links = [stack.enter_context(Link(cluster.port)) for _ in range(len(crew) + 1)]
        self.env = PLUGINS | {"MOOD": str(cluster.folder / "mood")}
        self.names = {}
        self.workers = [self.start(place) for place in range(len(crew))]
        self.thaws, self.history, self.deck, self.roomy = {}, [], [], None
        self.follow()

    def start(self, place):
        env = self.env | {"TDS_REDIS_URL": self.links[place].url}
        worker = self.cluster.worker(self.crew[place], env=env)
        self.names[worker] = f"{self.crew[place]} {place}"
        return worker

    def ask(self, *command, server=0):
        with redis.Redis.from_url(self.servers[server].url) as own:
            return until(lambda: _answer(own, command))[0]

    def follow(self):
        self.ask("CONFIG SET", "repl-diskless-sync-delay", 0)
        self.ask("REPLICAOF", "127.0.0.1", self.servers[0].port, server=1)

    def tend(self):
        """Replace the dead, thaw the frozen, and give Redis its memory back."""
        for place, worker in enumerate(self.workers):
            if not worker.alive():
                self.workers[place] = self.start(place)
            elif self.thaws.get(worker, float("inf")) < time.time():
                worker.signal(signal.SIGCONT)
                del self.thaws[worker]
        if self.roomy and self.roomy < time.time():
            self.roomy = None
            for server in 0, 1:
                self.ask("CONFIG SET", "maxmemory", 0, server=server)

    def inject(self):
        self.deck = self.deck or self.rng.sample(DECK, len(DECK))
        kind, lease = self.deck.pop(), self.cluster.lease or LEASE
        victim = self.rng.choice([w for w in self.workers if w not in self.thaws] or self.workers)
        moment = time.time()
        if kind == "kill":
            victim.kill()
        elif kind == "freeze":
            victim.signal(signal.SIGSTOP)
            self.thaws[victim] = moment + self.rng.uniform(0.2, 1.5) * lease
        elif kind == "stall":
            self.links[self.workers.index(victim)].stalled_until = (
                moment + self.rng.uniform(0.1, 1.3) * lease
            )
        elif kind == "drop":
            self.ask("CLIENT KILL", "TYPE", "normal")
        elif kind == "full":
            self.ask("CONFIG SET", "maxmemory", 1)
            self.roomy = moment + self.rng.uniform(0.1, 1)
        elif kind == "hang":
            (self.cluster.folder / "mood").touch()
        elif kind == "restart":
            self.servers[0].restart_redis(pause=self.rng.uniform(0, 0.5))
            self.follow()
        else:
            self.fail_over()
        self.history.append((kind, moment, victim))

    def fail_over(self):
        until(lambda: self.ask("INFO", "replication").get("slave0", {}).get("state") == "online")
        self.ask("FAILOVER")
        until(lambda: self.ask("INFO", "replication")["master_failover_state"] == "no-failover")
        self.servers.reverse()
        self.ask("CONFIG SET", "repl-diskless-sync-delay", 0)
        for link in self.links:
            link.target = self.servers[0].port

    def recoveries(self):
        parts, finishes = (
            [e for p in self.cluster.processes for e in p.events(n)]
            for n in ("claimed", "finished")
        )
        for kind, moment, victim in self.history:
            later = [_when(e) for e in finishes if _when(e) > moment]
            if kind in OF_A_WORKER:
                held = [e for e in victim.events("claimed") if _when(e) <= moment][-1:]
                later = [
                    _when(e) for h in held for e in parts if _takes_over(e, h) and _when(e) > moment
                ]
                if any(_same_work(e, h) for h in held for e in victim.events("finished")):
                    continue
            if later:
                yield min(later) - moment, kind, self.trace(moment, min(later))

    def trace(self, start, end):
        """Each fault's seconds since `start`, its kind, and its worker if it has one."""
        return [
            (at - start, kind, self.names[victim] if kind in OF_A_WORKER else "")
            for kind, at, victim in self.history
            if start - 1.5 * LEASE < at < end
        ]


def _same_work(a, b):
    return all(a[key].split()[0] == b[key].split()[0] for key in ("run", "stage", "batch"))


def _takes_over(claim, held):
    """The same work, or a piece of it after a split."""
    (batch, start, end), (whole, first, last) = (
        map(int, e["batch"].split("-")) for e in (claim, held)
    )
    piece = (claim["run"], batch) == (held["run"], whole) and first <= start
    is_part = end <= last and end - start < last - first if last else end > 0
    return _same_work(claim, held) or (piece and is_part)


def run_chaos(cluster, job, faults, seed, pace, deadline):
    """Run `tds *job` again and again, with a fault about every `pace` seconds."""
    files = [cluster.folder / name for name in ("trees", "report")]
    job = [*job, "--scorer", "moody", "-o", files[0], "--report", files[1]]
    tds(*job, env=PLUGINS)
    expected, record = [file.read_bytes() for file in files], Record()
    with ExitStack() as stack:
        crew = ("parser", "parser", *CREW) if job[0] == "parse" else CREW
        chaos = _Chaos(cluster, crew, seed, stack)
        while len(chaos.history) < faults:
            for file in files:
                file.unlink()
            env = PLUGINS | {"TDS_REDIS_URL": chaos.links[-1].url}
            client = cluster.start(*job, "--deadline", deadline, env=env)
            limit, due = time.time() + 900, time.time()
            while client.alive():
                assert time.time() < limit, "the run did not finish"
                if (
                    time.time() > due
                    and len(chaos.history) < faults
                    and "tds: run " in client.output()
                ):
                    chaos.inject()
                    due = time.time() + chaos.rng.uniform(0.3, 1.7) * pace
                chaos.tend()
                time.sleep(0.02)
            assert client.wait() == 0, client.output()
            assert [file.read_bytes() for file in files] == expected, "the result changed"
            record.runs += 1
    record.faults.update(kind for kind, _, _ in chaos.history)
    for recovery in chaos.recoveries():
        record.recoveries[recovery[1]].append(recovery[0])
        record.slowest = max(record.slowest, recovery)
    return record
