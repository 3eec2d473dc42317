"""How the files beside this one were written. It runs only under release a83dea0:

    PYTHONPATH=tests python tests/releases/a83dea0/record.py

The LSTM is made small, to keep the models small.
"""

import base64
import json
import lzma
import os
import shutil
import signal
import tempfile
from pathlib import Path

import tds
from support.encoders import make_encoder, with_subjects
from support.lists import EXAMPLES, TREEBANK
from support.processes import Cluster, until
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
STORY = (
    "They sent a ladder, which is what I was waiting for. Ann sold her car to Tom in May.\n\n"
    '"The dam is safe," the engineer said. "We replaced every bolt."\n'
)
EXACT = [
    f"rerank {LISTS} -m generative.model",
    *(f"rerank {LISTS} -m tuned.model --aim {aim}" for aim in ("f1", "bas", "none")),
    f"rerank {LISTS} -m tuned.model --fuse",
    f"rerank {LISTS} -m tuned.model --to tds",
    f"combine dev.gold.mrg {LISTS} -m tuned.model",
]
NEURAL = [
    *(f"rerank {LISTS} -m encoder.model --scorer {s}" for s in ("tuned", "encoder")),
    "parse dev.txt -m encoder.model --keep-function-tags",
    "parse dev.txt -m encoder.model -k 4 --to ud",
    "parse dev.csv -m encoder.model --to tds",
]
SAVED = {
    "parsed.tds.jsonl": "parse dev.txt dev.csv -m encoder.model",
    "parsed.conllu": "parse dev.csv -m encoder.model --to conllu",
    "parsed.ud.conllu": "parse dev.csv -m encoder.model --to ud",
    "story.tds.jsonl": "parse story.txt -m en",
}
QUESTIONS = [
    "extract parsed.tds.jsonl --to jsonl",
    "extract dev.gold.mrg --triples --to jsonl",
    "search parsed.tds.jsonl --tree NP<DT --to jsonl",
    "search parsed.tds.jsonl dev.gold.mrg --block role=subject --count lemma --to jsonl",
    "search parsed.tds.jsonl --find coordinations --by source --to jsonl",
    "stats parsed.tds.jsonl dev.gold.mrg --to jsonl",
    "split-conjuncts parsed.tds.jsonl --to jsonl",
]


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

    for name, line in SAVED.items():
        command(*line.split(), "-o", name)
    kinds = {"exact": EXACT, "neural": NEURAL}
    found = {kind: {line: outputs(line) for line in lines} for kind, lines in kinds.items()}
    rows = {line: command(*line.split()).stdout for line in QUESTIONS}
    write("outputs.json.xz", found | {"rows": rows})


def dump(redis):
    """Each key as plain values, since the bytes of DUMP depend on the version of Redis."""

    def text(value):
        return base64.b64encode(value).decode()

    readers = {
        b"hash": lambda key: {text(f): text(v) for f, v in redis.hgetall(key).items()},
        b"list": lambda key: [text(item) for item in redis.lrange(key, 0, -1)],
        b"set": lambda key: [text(item) for item in sorted(redis.smembers(key))],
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
    """Finished runs of lists, of records and of questions; runs whose batches wait for each stage;
    an open run, a cancelled one, one with a file for each input, and a question with no answer."""
    kept = "--keep 36500d"
    jobs = {
        "lists": f"{LISTS} -m tuned.model --fuse --batch-size 1 --ranked {kept}",
        "text": f"dev.csv --text -m encoder.model --to tds --batch-size 1 --ranked {kept}",
    }
    asked = f"dev.txt dev.csv -m encoder.model --batch-size 1 {kept}"
    with Cluster(folder) as cluster:
        client, runs = Client(cluster.url), {}

        def submit(name, line):
            runs[name] = cluster.tds("submit", *line.split()).stdout.strip()
            return runs[name]

        def stop(workers):
            for worker in workers:
                worker.signal(signal.SIGTERM)
                worker.wait()

        stages = "parser", "converter", "scorer", "evaluator"
        workers = cluster.workers(*stages)
        for kind, job in jobs.items():
            client.wait(submit(f"finished {kind}", job))
        for question in "extract", "search --tree NP<DT", "stats":
            said = cluster.tds(*question.split(), *asked.split()).stderr
            runs[f"finished {question.split()[0]}"] = said.split("run ")[1].split()[0]
        stop(workers)
        for done in 3, 2, 1, 0:
            own = [submit(f"{kind} before the {stages[done]}", job) for kind, job in jobs.items()]
            workers = cluster.workers(*stages[:done]) if done else []
            for run in own if done else ():
                until(lambda: client.status(run).progress.get(stages[done - 1], 2) >= 2)  # noqa: B023
            stop(workers)
        client.cancel(submit("cancelled", jobs["lists"]))
        submit("open", f"dev.kbest --scorer parser --open {kept}")
        submit("files", f"dev.txt dev.csv --text -m encoder.model {kept}")
        asking = cluster.start("extract", *asked.split(), "--name", "interrupted")
        [run] = until(lambda: [r for r in client.runs() if r.name == "interrupted" and r.sealed])
        asking.signal(signal.SIGINT)
        asking.wait()
        runs["interrupted extract"] = run.id
        write("redis.json.xz", {"runs": runs, "keys": dump(cluster.redis)})


if __name__ == "__main__":
    os.chdir(HERE)
    for name in "dev.kbest", "dev.gold.mrg":
        shutil.copy(EXAMPLES / name, ".")
    for name, text in ("dev.txt", TEXT), ("dev.csv", RECORDS), ("story.txt", STORY):
        Path(name).write_text(text)
    with tempfile.TemporaryDirectory() as scratch:
        record_models(Path(scratch))
        record_outputs(Path(scratch))
        record_runs(Path(scratch))
