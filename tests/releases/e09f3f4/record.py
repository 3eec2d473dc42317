"""How the files beside this one were written. It runs only under release e09f3f4:

    PYTHONPATH=tests python tests/releases/e09f3f4/record.py

The network is made small, to keep the model small, and is given a weight that is not zero.
"""

import base64
import json
import lzma
import shutil
import tempfile
from pathlib import Path

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import Cluster, until
from support.processes import tds as command
from tds.models import tuning
from tds.network import learning
from tds_services import Client

HERE = Path(__file__).parent
JOB = [HERE / "dev.kbest", "--gold", HERE / "dev.gold.mrg"]
CASES = [(scorer, "f1") for scorer in ("parser", "pcfg", "tds", "tds-tagged")]
CASES += [("tuned", aim) for aim in ("f1", "uas", "bds", "bas", "jds", "none")]


def write(name, record):
    (HERE / name).write_bytes(lzma.compress(json.dumps(record, indent=1).encode()))


def record_models():
    learning.EMBEDDING = learning.STATE = learning.HIDDEN = 16
    tuning.TRUST = (0.4,)
    trees = list(tds.read_treebank(TREEBANK))
    tds.train(trees).save(HERE / "generative.model")
    tune = tds.read_kbest(EXAMPLES / "train.kbest"), trees
    tds.train(trees, tune=tune).save(HERE / "tuned.model")


def record_outputs(folder):
    outputs = {}
    for scorer, aim in CASES:
        files = {name: folder / name for name in ("output", "ranked", "report")}
        flags = [word for name, path in files.items() for word in (f"--{name}", path)]
        command(
            "rerank", *JOB, "-m", HERE / "tuned.model", "--scorer", scorer, "--aim", aim, *flags
        )
        outputs[f"{scorer} {aim}"] = {name: path.read_text() for name, path in files.items()}
    write("outputs.json.xz", outputs)
    command("convert", HERE / "dev.gold.mrg", "-o", HERE / "dev.tds.jsonl")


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
    }


def record_runs(folder):
    """A finished run; one with a batch in every place; and one whose submission broke off."""
    job = ["-m", HERE / "tuned.model", "--batch-size", 1, "--ranked", "--keep", "36500d"]
    with Cluster(folder) as cluster:
        client = Client(cluster.url)
        workers = cluster.workers()
        finished = cluster.tds("submit", *JOB, *job).stdout.strip()
        client.wait(finished)
        text = JOB[0].read_text()
        lists = text.split("\n\n")
        cut = "\n\n".join(lists[:3]) + "\n\n5\t4\n"
        half = cluster.tds("submit", "-", *JOB[1:], *job, input=cut, status=1).stdout.strip()
        broken = cluster.tds("submit", "-", *JOB[1:], *job, input=cut, status=1).stdout.strip()
        until(lambda: all(client.status(run).progress["evaluator"] == 3 for run in (half, broken)))
        workers[2].kill()
        cut = "\n\n".join(lists[:5]) + "\n\n5\t6\n"
        cluster.tds(
            "submit", "-", *JOB[1:], "--resume", half, "--batch-size", 1, input=cut, status=1
        )
        until(lambda: client.status(half).progress["scorer"] == 5)
        workers[1].kill()
        cluster.tds("submit", "-", *JOB[1:], "--resume", half, "--batch-size", 1, input=text)
        until(lambda: client.status(half).progress["converter"] > 5)
        workers[0].kill()
        print(client.status(half).progress)
        runs = {"finished": finished, "half": half, "broken": broken}
        write("redis.json.xz", {"runs": runs, "keys": dump(cluster.redis)})


if __name__ == "__main__":
    for name in "dev.kbest", "dev.gold.mrg":
        shutil.copy(EXAMPLES / name, HERE)
    with tempfile.TemporaryDirectory() as scratch:
        record_models()
        record_outputs(Path(scratch))
        record_runs(Path(scratch))
