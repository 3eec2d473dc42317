"""A program written against release 05526cb. It uses every public name, argument, command and flag
that this release added to those of e09f3f4, whose program stands for the rest.

It must go on working as it is, so it is never edited. Run it in an empty folder.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import tds
import tds_services
from support.encoders import make_encoder
from support.lists import EXAMPLES
from support.processes import Cluster, environment, free_port, get, until
from support.processes import tds as command

HERE = Path(__file__).parent
FILES = {
    "KBEST": HERE / "dev.kbest",
    "GOLD": HERE / "dev.gold.mrg",
    "TEXT": HERE / "dev.txt",
    "PARSED": HERE / "parsed.tds.jsonl",
    "MODEL": HERE / "tuned.model",
    "NEURAL": HERE / "encoder.model",
    "TREEBANK": EXAMPLES / "treebank.mrg",
    "TUNING": EXAMPLES / "train.kbest",
}
PLUGIN = """
import tds

class Mine(tds.Scorer):
    def __init__(self, model):
        super().__init__(model)
        self.sign = float(self.options["sign"]) * len(self.files["one"])

    def score(self, candidates):
        return [self.sign * c.score(scorer="pcfg") for c in candidates]
"""
SETUP = "--option sign=1 --file one=one"
ENV = {"PYTHONPATH": os.pathsep.join(filter(None, [".", os.environ.get("PYTHONPATH")]))}


def run(line, **options):
    """A command, in which the capitalised words stand for the files."""
    return command(*(FILES.get(word, word) for word in line.split()), env=ENV, **options).stdout


def install_plugin():
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("[tds.scorers]\nmine = plugin:Mine\n")
    Path("plugin.py").write_text(PLUGIN)
    Path("one").write_text("1")
    sys.path.append(".")


def python_calls():
    from plugin import Mine

    trees, gold = (list(tds.read_treebank(FILES[name])) for name in ("TREEBANK", "GOLD"))
    lists = list(tds.read_kbest(FILES["KBEST"], log_base=2, keep_order=True))
    encoder = make_encoder(Path("tiny"))
    trained = tds.train(trees, encoder=encoder, epochs=1, device="cpu", checkpoints="kept")
    assert tds.parse("Dogs bark.", trained)[0].leaves() == ["Dogs", "bark", "."]
    model = tds.load_model(FILES["NEURAL"], device="cpu")
    parsed = tds.parse(text="We left\n\nGo", model=model, tokenized=True, k=2, fuse=True)
    assert [tree and tree.leaves() for tree in parsed] == [["We", "left"], None, ["Go"]]
    assert len(tds.parse("We left\nGo", model, line_breaks="end")) == 2
    assert tds.tune(model=model, lists=lists, gold=gold, seed=1).tuning["lists"] == 12
    assert len(tds.rerank(lists, model, scorer="encoder", fuse=True)) == 12
    assert len(tds.score(lists[0], model, scorer="parse")) == len(lists[0].trees)
    mine = tds.rerank(lists, model, scorer=Mine, options={"sign": 1}, files={"one": "one"})
    assert mine == tds.rerank(lists, model, scorer="pcfg")

    class Last(tds.Scorer):
        def score(self, candidates):
            assert self.options == self.files == {}
            return range(len(candidates))

    assert tds.rerank(lists, None, scorer=Last(None)) != tds.rerank(lists, None, scorer="parser")
    assert [len(each.words) for each in tds.read_structures(FILES["PARSED"])][:2] == [9, 9]


def training_commands():
    reading = "--log-base 2 --keep-order --format charniak"
    run(
        f"train TREEBANK -o m --tune TUNING TREEBANK --tune KBEST GOLD {reading} --features dense "
        f"--component mine {SETUP}"
    )
    run("train TREEBANK -o small --encoder tiny --epochs 1 --device cpu --seed 1")
    run(
        f"tune MODEL KBEST GOLD --output m {reading} --device cpu --seed 1 --component mine {SETUP}"
    )
    record = json.loads(run("info m --json"))
    assert {"kind": "plug-in", "name": "mine"} in record["components"]
    assert set(record) >= set(
        "format_version release sentences components scorers weights seed settings tuning "
        "held_out files".split()
    )
    assert {"pull", "sharpness", "joined_lists", "plug-in mine gain"} <= set(record["tuning"])
    assert "held-out F1" in run("info NEURAL")


def local_commands():
    reading = "--log-base 2 --keep-order --device cpu"
    pcfg = run("rerank KBEST -m MODEL --scorer pcfg -j 1")
    for name in "mine", "plugin:Mine":
        assert run(f"rerank KBEST -m MODEL --scorer {name} {SETUP} {reading} --follow") == pcfg
    Path("lists").mkdir()
    shutil.copy(FILES["KBEST"], "lists/a")
    run("rerank lists -m MODEL --scorer pcfg -o chosen/ --report report")
    assert Path("chosen/a").read_text() == pcfg
    assert json.loads(Path("report").read_text())["files"][0]["file"] == "a"
    run(
        "parse TEXT --model NEURAL --to tds --line-breaks space -k 3 --fuse --scorer parse "
        "--follow --output parsed --report report --ranked ranked --kbest own --device cpu "
        "--jobs 2 --batch-size 9000"
    )
    first = json.loads(Path("parsed").read_text().splitlines()[0])
    assert {"text", "source", "offsets", "tree", "confidence"} <= set(first)
    assert len(next(tds.read_kbest("own")).trees) == 3
    gold = tds.read_treebank(FILES["GOLD"])
    Path("tokens").write_text("".join(" ".join(tree.leaves()) + "\n" for tree in gold))
    parse = "parse tokens --tokenized -m NEURAL -j 1"
    assert "TokenRange=0:3" in run(f"{parse} --to conllu --gold GOLD --aim uas")
    run(f"{parse} --to trees --scorer mine {SETUP} -o own.mrg")
    run(
        "combine KBEST own.mrg -m NEURAL --tune GOLD --gold GOLD --scorer encoder -k 2 -o combined "
        "--report report --ranked ranked --device cpu -j 1 --batch-size 9000"
    )
    assert {"members", "model_say", "threshold"} <= set(json.loads(Path("report").read_text()))
    assert run("combine GOLD GOLD own.mrg --weights 1,1,1 --format trees").count("\n") == 12
    table = run("evaluate GOLD own.mrg combined --errors --to json --samples 100 --seed 1")
    assert "f1" in json.loads(table)["rows"][1]["against_baseline"]
    Path("own.prm").write_text("DELETE_LABEL ROOT\n")
    run("evaluate GOLD combined --evalb --prm own.prm --output evalb")
    assert "Bracketing FMeasure" in Path("evalb").read_text()
    table = run(
        f"experiment KBEST --gold GOLD -m MODEL -m NEURAL --scorer pcfg --scorer mine {SETUP} -k 2 "
        f"-k 3 --fuse --baseline first-best {reading} --to csv --samples 100 -j 1"
    )
    assert "mine fused" in table
    assert "<svg" in run(f"explain KBEST -m MODEL --scorer mine {SETUP} --fuse {reading} -n 1")


def cluster_commands(cluster):
    at = f"--redis {cluster.url} --prefix lab"
    sizes = "--batch-size 9000 --name trial --keep 1h --budget 5MB --deadline 10m"
    cluster.start(*f"worker parser converter {at} --device cpu --model-cache 1GB".split(), env=ENV)
    cluster.start(*f"worker all {at} --exit-when-idle 600".split(), env=ENV)
    port = free_port()
    cluster.start(*f"monitor {at} --port {port}".split()).says("Monitor:")
    parsed = run("parse TEXT -m NEURAL --to conllu -j 1")
    assert run(f"parse TEXT -m NEURAL --to conllu {at} {sizes} --follow") == parsed
    assert run(f"combine KBEST GOLD {at} {sizes}") == run("combine KBEST GOLD -j 1")
    name = run(
        f"submit TEXT -m NEURAL --text --line-breaks auto --write conllu --kbest --device cpu "
        f"--open {at} {sizes}"
    ).strip()
    run(f"seal {name} --expect {parsed.count('sent_id')} {at}")
    assert run(f"fetch {name} --follow --kbest own {at}") == parsed
    status = json.loads(run(f"status {name} --json {at}"))
    assert status["cpu_seconds"] > 0 and status["waiting"] == [] and not status["interrupted"]
    assert {"name", "stage", "stages", "release", "abilities"} <= set(status["crew"][0])
    name = run(
        f"submit KBEST -m MODEL --scorer mine {SETUP} --fuse --log-base 2 --keep-order {at}"
    ).strip()
    assert run(f"fetch {name} --wait {at}").count("\n") == 12
    assert 'tds_sentences_total{stage="parser"}' in get(f"http://127.0.0.1:{port}/metrics")
    queues = [sys.executable, "-m", "rq.cli", "info", "-Q", "-u", cluster.url]
    shown = subprocess.check_output(
        [*queues, "--queue-class", "tds_services.rq.Queue"], env=environment(), text=True
    )
    assert "parser" in shown


def client_calls(cluster):
    client = tds_services.Client(cluster.url, prefix="lab")
    model = tds.load_model(FILES["NEURAL"])
    name = client.submit(FILES["TEXT"], model, text=True, fuse=True, deadline=600, seal=False)
    client.add(name, FILES["TEXT"])
    trees = tds.parse(FILES["TEXT"].read_text(), model, fuse=True)
    client.seal(name, expect=2 * len(trees))
    assert client.fetch(name).nltk_trees() == 2 * trees
    status = client.status(name)
    assert status.done == 2 * len(trees) and status.cpu_seconds and status.crew
    assert (status.interrupted, status.waiting) == (False, [])
    assert len(client.fetch(client.submit("tokens", model, tokenized=True)).trees) == 12
    setup = {"options": {"sign": "1"}, "files": {"one": "one"}}
    name = client.submit(FILES["KBEST"], model, scorer="mine", **setup)
    assert client.fetch(name).report["scorer"] == "mine"


def up(cluster):
    started = cluster.start(
        *"up --parsers 1 --converters 0 --scorers 0 --evaluators 0 --log-format json".split()
    )
    until(lambda: started.events("started"))
    started.signal(signal.SIGTERM)
    assert started.wait() == 0


if __name__ == "__main__":
    install_plugin()
    python_calls()
    training_commands()
    local_commands()
    with Cluster(Path.cwd()) as started:
        cluster_commands(started)
        client_calls(started)
        up(started)
    sys.stdout.write("all worked\n")
