"""How the files beside this one were written. It runs only under release c81656a:

    PYTHONPATH=tests python tests/releases/c81656a/record.py

The LSTM is made small, to keep the models small.
"""

import base64
import json
import lzma
import os
import shutil
import tempfile
from pathlib import Path

import tds
from support.encoders import make_encoder, with_subjects
from support.lists import EXAMPLES, TREEBANK
from support.processes import Cluster
from support.processes import tds as command
from tds.training.lstm import trainer
from tds_services import Client

HERE = Path(__file__).parent
LISTS = "dev.kbest --gold dev.gold.mrg"
TEXT = (
    "Mary is singing an old and beautiful song. The girl cut the cake\nwith a knife.\n\n"
    'The dog slept (in the garden). We said "the cat left".\n\nTom and Ann left.\n'
)
RECORDS = "id,text\n007,The dog slept. We left.\n8,\n9,Tom and Ann left.\n"
EXACT = [
    f"rerank {LISTS} -m generative.model",
    *(f"rerank {LISTS} -m tuned.model --aim {aim}" for aim in ("f1", "bas", "none")),
    f"rerank {LISTS} -m tuned.model --fuse",
    f"combine dev.gold.mrg {LISTS} -m tuned.model",
]
NEURAL = [
    *(f"rerank {LISTS} -m encoder.model --scorer {s}" for s in ("tuned", "encoder")),
    "parse dev.txt -m encoder.model --keep-function-tags",
    "parse dev.txt -m encoder.model -k 4 --to ud",
    "parse dev.csv -m encoder.model --to tds --keep-function-tags",
]
SAVED = {
    "parsed.tds.jsonl": "parse dev.txt dev.csv -m encoder.model --to tds --keep-function-tags",
    "parsed.conllu": "parse dev.csv -m encoder.model --to conllu",
    "parsed.ud.conllu": "parse dev.csv -m encoder.model --to ud",
}


def write(name, record):
    Path(name).write_bytes(lzma.compress(json.dumps(record, indent=1).encode()))


def record_models(folder):
    trainer.EMBEDDING = trainer.STATE = trainer.HIDDEN = 16
    trees = list(tds.read_treebank(TREEBANK))
    tune = list(tds.read_kbest(EXAMPLES / "train.kbest")), trees
    tds.train(trees).save("generative.model")
    tds.train(trees, tune=tune).save("tuned.model")
    tagged = map(with_subjects, TREEBANK.read_text().splitlines())
    encoder = make_encoder(folder / "encoder")
    tds.train(tagged, tune=tune, encoder=encoder, epochs=300).save("encoder.model")


def record_outputs(folder):
    def outputs(line):
        files = {name: folder / name for name in ("output", "ranked", "report")}
        command(*line.split(), *(word for n, path in files.items() for word in (f"--{n}", path)))
        return {name: path.read_text() for name, path in files.items()}

    kinds = {"exact": EXACT, "neural": NEURAL}
    write("outputs.json.xz", {k: {n: outputs(n) for n in lines} for k, lines in kinds.items()})
    for name, line in SAVED.items():
        command(*line.split(), "-o", name)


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
    """Of lists and of records: a finished run, and one with a batch at every stage. An open run
    has its first half, a cancelled one has not begun, and one has a file for each input."""
    common = "--batch-size 1 --ranked --keep 36500d"
    jobs = {
        "lists": f"{LISTS} -m tuned.model --fuse {common}",
        "text": f"dev.csv --text -m encoder.model --to tds --keep-function-tags {common}",
    }
    with Cluster(folder) as cluster:
        client, runs = Client(cluster.url), {}

        def submit(name, line):
            runs[name] = cluster.tds("submit", *line.split()).stdout.strip()
            return runs[name]

        stages = "parser", "converter", "scorer", "evaluator"
        workers = cluster.workers(*stages)
        for kind, job in jobs.items():
            client.wait(submit(f"finished {kind}", job))
        for worker in workers:
            worker.kill()
        client.cancel(submit("cancelled", jobs["lists"]))
        for kind, job in jobs.items():
            submit(f"half {kind}", job)
        # These do no work, and only widen the window of batches between stages.
        for number in range(9):
            client._runs.store.do("beat", f"idle-{number}", "scorer", 600_000, "")
        for kind in jobs:
            run, route = runs[f"half {kind}"], stages[kind == "lists" :]
            for batch in range(len(route)):
                for stage in route[: len(route) - batch]:
                    step(client._runs.store, f"{run}-{batch}-0-1", stage)
            print(client.status(run).progress)
        submit("open", "dev.kbest --scorer parser --open --keep 36500d")
        submit("files", "dev.txt dev.csv --text -m encoder.model --keep 36500d")
        cluster.redis.delete("tds:workers", "tds:abilities")
        write("redis.json.xz", {"runs": runs, "keys": dump(cluster.redis)})


def step(store, task, stage):
    """What a worker does with one batch at one stage."""
    from tds_services.cluster.models import ModelCache
    from tds_services.cluster.results import run_plan
    from tds_services.cluster.tasks import RedisTask
    from tds_services.protocol.messages import encode
    from tds_services.protocol.task import load_job

    plan, models = run_plan(store, task.split("-")[0]), ModelCache(store, print, 10**9)
    message = load_job(stage)(RedisTask(store, task, stage, plan, models))
    counts = json.dumps([count for row in getattr(message, "counts", ()) for count in row])
    data = encode(message, plan.version)
    assert store.do("finish", stage, task, message.candidates, counts, 1, data) == "ok"


if __name__ == "__main__":
    os.chdir(HERE)
    for name in "dev.kbest", "dev.gold.mrg":
        shutil.copy(EXAMPLES / name, ".")
    Path("dev.txt").write_text(TEXT)
    Path("dev.csv").write_text(RECORDS)
    with tempfile.TemporaryDirectory() as scratch:
        record_models(Path(scratch))
        record_outputs(Path(scratch))
        record_runs(Path(scratch))
