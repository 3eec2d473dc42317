"""How the files beside this one were written. It runs only under release 05526cb:

    PYTHONPATH=tests python tests/releases/05526cb/record.py

The networks are made small, to keep the models small. The LSTM is given a weight that is not zero.
"""

import base64
import json
import lzma
import os
import shutil
import tempfile
from pathlib import Path

import tds
from support.encoders import make_encoder
from support.lists import EXAMPLES, TREEBANK
from support.processes import Cluster, until
from support.processes import tds as command
from tds.training import lstm_trainer, tuning
from tds.training.encoder import network
from tds_services import Client

HERE = Path(__file__).parent
LISTS = "dev.kbest --gold dev.gold.mrg"
TEXT = (
    "Mary is singing an old and beautiful song. The girl cut the cake\nwith a knife.\n\n"
    'The dog slept (in the garden). We said "the cat left".\n\nTom and Ann left.\n'
)
EXACT = [
    *(f"rerank {LISTS} -m tuned.model --scorer {s}" for s in ("parser", "pcfg", "tds-tagged")),
    *(f"rerank {LISTS} -m tuned.model --aim {aim}" for aim in ("f1", "bas", "none")),
    f"rerank {LISTS} -m tuned.model --fuse",
    f"rerank {LISTS} -m encoder.model --scorer tds --fuse -k 3",
    f"combine dev.gold.mrg {LISTS} --weights 1,2",
    f"combine dev.gold.mrg {LISTS} -m tuned.model",
]
NEURAL = [
    *(f"rerank {LISTS} -m encoder.model --scorer {s}" for s in ("tuned", "encoder", "parse")),
    f"rerank {LISTS} -m encoder.model --fuse",
    *(f"parse dev.txt -m encoder.model -k 4 --to {to}" for to in ("trees", "tds", "conllu")),
    "parse dev.txt -m encoder.model -k 4 --to tds --fuse",
]


def write(name, record):
    Path(name).write_bytes(lzma.compress(json.dumps(record, indent=1).encode()))


def record_models(folder):
    lstm_trainer.EMBEDDING = lstm_trainer.STATE = lstm_trainer.HIDDEN = 16
    tuning.TRUST = (0.4,)
    pairing, labeller = network._Pairing, network._Labeller
    network._Pairing = lambda inputs, size: pairing(inputs, 48)
    network._Labeller = lambda inputs, size, labels: labeller(inputs, 48, labels)
    trees = list(tds.read_treebank(TREEBANK))
    tune = list(tds.read_kbest(EXAMPLES / "train.kbest")), trees
    tds.train(trees, tune=tune).save("tuned.model")
    encoder = make_encoder(folder / "encoder")
    tds.train(trees, tune=tune, encoder=encoder, epochs=300).save("encoder.model")


def record_outputs(folder):
    def outputs(line):
        files = {name: folder / name for name in ("output", "ranked", "report")}
        command(*line.split(), *(word for n, path in files.items() for word in (f"--{n}", path)))
        return {name: path.read_text() for name, path in files.items()}

    kinds = {"exact": EXACT, "neural": NEURAL}
    write("outputs.json.xz", {k: {n: outputs(n) for n in lines} for k, lines in kinds.items()})
    command("parse", "dev.txt", "-m", "encoder.model", "--to", "tds", "-o", "parsed.tds.jsonl")


def dump(redis):
    """Each key as plain values, since the bytes of DUMP depend on the version of Redis."""

    def text(value):
        return base64.b64encode(value).decode()

    readers = {
        b"hash": lambda key: {text(f): text(v) for f, v in redis.hgetall(key).items()},
        b"list": lambda key: [text(item) for item in redis.lrange(key, 0, -1)],
        b"zset": lambda key: {
            text(m): str(s) for m, s in redis.zrange(key, 0, -1, withscores=True)
        },
    }
    return {
        key.decode(): {"type": redis.type(key).decode(), "value": readers[redis.type(key)](key)}
        for key in sorted(redis.scan_iter())
        if redis.type(key) in readers
    }


def record_runs(folder):
    """Of lists and of text: a finished run, and one with a batch at every stage."""
    common = "--batch-size 1 --ranked --keep 36500d"
    jobs = {
        "lists": f"{LISTS} -m tuned.model --fuse {common}",
        "text": f"dev.txt --text -m encoder.model -k 4 --write tds --fuse {common}",
    }
    with Cluster(folder) as cluster:
        client, runs = Client(cluster.url), {}
        stages = "parser", "converter", "scorer", "evaluator"
        workers = cluster.workers(*stages)
        for kind, job in jobs.items():
            runs[f"finished {kind}"] = cluster.tds("submit", *job.split()).stdout.strip()
            client.wait(runs[f"finished {kind}"])
        for worker in workers:
            worker.kill()
        for kind, job in jobs.items():
            runs[f"half {kind}"] = cluster.tds("submit", *job.split()).stdout.strip()
        # These do no work, and only widen the window of batches between stages.
        for number in range(9):
            client._runs.store.do("beat", f"idle-{number}", "scorer", 600_000, "")
        for kind in jobs:
            run = runs[f"half {kind}"]
            route = stages[kind == "lists" :]
            for batch in range(len(route)):
                for stage in route[: len(route) - batch]:
                    step(client._runs.store, f"{run}-{batch}-0-1", stage)
            until(lambda run=run: client.status(run).done)
            print(client.status(run).progress)
        cluster.redis.delete("tds:workers", "tds:abilities")
        write("redis.json.xz", {"runs": runs, "keys": dump(cluster.redis)})


def step(store, flight, stage):
    """What a worker does with one batch at one stage."""
    from tds_services.cluster.models import ModelCache
    from tds_services.cluster.results import run_plan
    from tds_services.cluster.tasks import FlightTask
    from tds_services.protocol.task import load_job

    plan, models = run_plan(store, flight.split("-")[0]), ModelCache(store, print, 10**9)
    message = load_job(stage)(FlightTask(store, flight, stage, plan, models))
    counts = json.dumps([count for row in getattr(message, "counts", ()) for count in row])
    data = message.encode(plan.version)
    assert store.do("finish", stage, flight, message.candidates, counts, 1, data) == "ok"


if __name__ == "__main__":
    os.chdir(HERE)
    for name in "dev.kbest", "dev.gold.mrg":
        shutil.copy(EXAMPLES / name, ".")
    Path("dev.txt").write_text(TEXT)
    with tempfile.TemporaryDirectory() as scratch:
        record_models(Path(scratch))
        record_outputs(Path(scratch))
        record_runs(Path(scratch))
