"""A program written against release e09f3f4, which uses every public name, command, flag and route.

It must go on working as it is, so it is never edited. Run it in an empty folder.
"""

import json
import os
import signal
import sys
from pathlib import Path

import tds
import tds_services
from support.lists import EXAMPLES
from support.processes import Cluster, free_port, get, until
from support.processes import tds as command

HERE = Path(__file__).parent
KBEST, GOLD, MODEL = HERE / "dev.kbest", HERE / "dev.gold.mrg", HERE / "tuned.model"
TREEBANK, TUNING = EXAMPLES / "treebank.mrg", EXAMPLES / "train.kbest"
PLUGIN = """
import tds

class Mine(tds.Scorer):
    def score(self, candidates):
        assert self.model is None
        for c in candidates:
            assert isinstance(c, tds.Candidate) and c.parser_score < 0
            assert c.tree.leaves() == list(c.structure.words)
            assert c.structure._repr_svg_().startswith("<svg")
        return [c.rank for c in candidates]

    def score_batch(self, lists):
        return super().score_batch(lists=lists)
"""
OWN_NAMES = """
import dataclasses
import tds

class Last(tds.Scorer):
    def score(self, candidates):
        return range(len(candidates))

class Attributes(tds.Scorer):
    options, files = {"sign": 1}, ["a"]

    def score(self, candidates):
        return [self.options.get("sign", -1) * len(self.files) * c.rank for c in candidates]

class Properties(Attributes):
    options, files = property(lambda self: {"sign": 1}), property(lambda self: ["a"])

@dataclasses.dataclass(frozen=True)
class Frozen(tds.Scorer):
    model: object
    options: int = 1

    def score(self, candidates):
        return [self.options * c.rank for c in candidates]
"""


def raised(kind, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except kind as error:
        assert isinstance(error, tds.TdsError)
        return error
    raise AssertionError(f"no {kind.__name__}")


def structures():
    structure = tds.convert(tree="(S (NP (NNS Dogs) (CC and) (NNS cats)) (VP (VBP play)) (. .))")
    assert structure._repr_svg_() == tds.draw_svg(structure=structure)
    assert "play" in tds.draw_text(structure=structure, width=80)
    assert structure == tds.Structure(structure.words, structure.tags, root=structure.root)
    root, junction, dogs, _ = structure.blocks()
    assert structure.head_words()[id(root)] == 3
    assert (root.content, root.punctuation, root.dependents) == ((3,), (4,), (junction,))
    assert junction.is_junction and junction.conjunctions == (1,) and not junction.functional
    assert list(junction.walk())[1] == junction.conjuncts[0] == dogs
    assert dogs == tds.Block(original=tds.Category.NOUN, derived=tds.Category("noun"), content=(0,))
    assert not dogs.is_transferred
    assert [c.name for c in tds.Category] == ["NOUN", "ADJECTIVE", "VERB", "ADVERB"]
    assert list(tds.read_structures(HERE / "dev.tds.jsonl")) == list(tds.read_structures(GOLD))


def models():
    trees = list(tds.read_treebank(TREEBANK))
    lists = list(tds.read_kbest(path=KBEST, format="charniak"))
    model = tds.train(trees=trees, tune=(lists, tds.read_treebank(GOLD)), seed=1)
    model.save(path="saved.model")
    model = tds.load_model(path="saved.model")
    assert isinstance(model, tds.Model) and model.is_tuned and model.sentences == len(trees)
    assert set(model.tuning) >= set(tds.load_model(MODEL).tuning)
    first = lists[0]
    same = tds.KBestList(first.trees, first.scores, first.lines, first.source, first.line, first.id)
    assert same == first and same.top(k=1).trees == [first.first_best().text]
    assert len(tds.score(candidates=first, model=model, scorer="tds")) == len(first.trees)
    best = tds.rerank(lists=lists, model=model, scorer="tuned", k=3, aim="uas")
    counts = tds.evaluate(gold=tds.read_treebank(GOLD), test=best) + tds.Counts()
    assert tds.Counts.from_row(counts.to_row()) == counts and counts.sentences == 12
    assert counts.score(metric="f1") == counts.scores()["f1"] == counts.f1.f_score
    for match in counts.f1, counts.uas, counts.bds, counts.bas, counts.jds:
        assert match.plus(match) == (2 * match.gold, 2 * match.test, 2 * match.matched)
    assert counts.uas.recall == counts.score("uas")
    error = raised(tds.InputError, tds.evaluate, ["(NN a)"], ["(NN"])
    assert (error.source, error.line) == ("<test>", 1) and error.cause
    raised(tds.ModelError, tds.load_model, KBEST)
    raised(tds.ScorerError, tds.rerank, lists, None, scorer="absent")


def plugins():
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("[tds.scorers]\nmine = mine:Mine\n")
    Path("mine.py").write_text(PLUGIN)
    path = os.pathsep.join(filter(None, [".", os.environ.get("PYTHONPATH")]))
    trees = command("rerank", KBEST, "--scorer", "mine", env={"PYTHONPATH": path}).stdout
    assert trees.splitlines() == [kbest.trees[-1] for kbest in tds.read_kbest(KBEST)]
    assert tds.Scorer(model=None).model is None


def plugins_with_names_of_their_own(cluster):
    """Attributes and names that later releases have a use for. Each picks the last candidate."""
    classes = {"attributes": "Attributes", "properties": "Properties", "frozen": "Frozen"}
    classes |= dict.fromkeys(["my:last", "encoder", "parse"], "Last")
    entries = "".join(f"{name} = own_names:{kind}\n" for name, kind in classes.items())
    Path("own-1.dist-info").mkdir()
    Path("own-1.dist-info/METADATA").write_text("Name: own\nVersion: 1\n")
    Path("own-1.dist-info/entry_points.txt").write_text(f"[tds.scorers]\n{entries}")
    Path("own_names.py").write_text(OWN_NAMES)
    env = {"PYTHONPATH": os.pathsep.join(filter(None, [".", os.environ.get("PYTHONPATH")]))}
    cluster.workers(env=env)
    client, lists = tds_services.Client(cluster.url, prefix="tds"), list(tds.read_kbest(KBEST))
    last = [kbest.trees[-1] for kbest in lists]
    for name in classes:
        result = client.fetch(client.submit(KBEST, MODEL, scorer=name))
        assert (result.trees, result.report["scorer"]) == (last, name)
    for flags in ["--scorer", "my:last"], ["--scorer", "encoder", "-m", MODEL]:
        assert command("rerank", KBEST, *flags, env=env).stdout.splitlines() == last
    sys.path.append(".")
    for name in classes:
        assert tds.score(lists[0], None, scorer=name) == list(range(len(lists[0].trees)))


def run(line, **options):
    """A command, in which the capitalised words stand for the files."""
    files = {"KBEST": KBEST, "GOLD": GOLD, "MODEL": MODEL, "TREEBANK": TREEBANK, "TUNING": TUNING}
    return command(*(files.get(word, word) for word in line.split()), **options).stdout


def local_commands():
    assert tds.__version__ in run("--version")
    assert "rerank" in run("-h")
    run("train TREEBANK -o m")
    run(
        "train TREEBANK --output m --tune TUNING TREEBANK --format charniak --features tds --seed 2"
    )
    run("rerank KBEST -m m -o best -j 2 --report report --ranked ranked --gold GOLD -k 3 --aim bas")
    assert run("rerank ranked --model m --jobs 1 --format jsonl --aim bas --output -") == (
        Path("best").read_text()
    )
    record = json.loads(run("evaluate GOLD best --json --breakdown --sentences counts"))
    assert record["f1"] == json.loads(Path("report").read_text())["metrics"]["f1"]
    assert Path("counts").read_text().startswith("sentence\twords\tf1_gold")
    run("experiment KBEST --gold GOLD -m m --scorers tds,pcfg -k 2,3 -j 1 -o t.md --plot p.svg")
    assert Path("t.md").read_text().startswith("| Scorer") and Path("p.svg").exists()
    assert run("convert GOLD --to jsonl --function-tags") == (HERE / "dev.tds.jsonl").read_text()
    run("convert GOLD --to conllu --no-function-tags -o c")
    assert run("convert GOLD --to conllu --output -") == Path("c").read_text()
    run("draw GOLD -n 2 --to svg -o d")
    assert run("draw GOLD --sentence 2 --to text --output -") not in Path("d").read_text()
    run("explain KBEST -m MODEL -n 2 -o page")
    run("explain KBEST --model MODEL --sentence 2 --output page --format charniak")
    assert "<svg" in run("explain KBEST -m MODEL --gold GOLD --top 2 --scorer tuned -k 4 --aim bds")


def cluster_commands(cluster):
    at = f"--redis {cluster.url} --prefix lab"
    sizes = "--batch-size 9000 --name trial --keep 1h --budget 5MB"
    metrics, port = free_port(), free_port()
    for stage in "converter", "evaluator":
        cluster.start("worker", stage, *at.split(), "--lease", 20, "--log-format", "text")
    cluster.start(*f"worker scorer {at} --metrics-port {metrics} --metrics-host 127.0.0.1".split())
    cluster.start(*f"monitor {at} --host 127.0.0.1 --port {port}".split()).says("Monitor:")
    expected = run("rerank KBEST -m MODEL --scorer tuned")
    assert run(f"rerank KBEST -m MODEL {at} {sizes}") == expected
    table = run(
        f"experiment KBEST --gold GOLD --model MODEL --scorer tuned --aim none --format charniak "
        f"--output - --to json --samples 100 --seed 3 --jobs 1 {at} {sizes}"
    )
    assert json.loads(table)["rows"][1]["against_first_best"]["f1"]["p"] > 0
    name = run(
        f"submit KBEST -m MODEL --gold GOLD --scorer tuned -k 9 --aim f1 --format charniak "
        f"--ranked --open {at} {sizes}"
    ).strip()
    run(f"submit KBEST --gold GOLD --model MODEL --to {name} --open {at}")
    run(f"submit KBEST --gold GOLD --resume {name} --open {at}")
    for line in "cancel", "retry", "seal --force", "status --watch":
        run(f"{line} {name} {at}")
    assert json.loads(run(f"status {name} --json {at}"))["state"] == "done"
    assert name in [each["id"] for each in json.loads(run(f"runs --json {at}"))]
    run(f"fetch {name} --wait --fall-back -o best --report report --ranked ranked {at}")
    assert run(f"fetch {name} --output - {at}") == Path("best").read_text() == 2 * expected
    site = f"http://127.0.0.1:{port}"
    assert "tds monitor" in get(site) and get(f"{site}/page.js") and get(f"{site}/page.css")
    assert 'tds_sentences_total{stage="evaluator"} 48' in get(f"{site}/metrics")
    assert json.loads(get(f"{site}/state"))["stages"]["scorer"]["sentences"] == 48
    assert "tds_worker_model_loads_total" in get(f"http://127.0.0.1:{metrics}/metrics")
    run(f"delete {name} {at}")
    return expected.splitlines()


def client_calls(cluster, expected):
    client = tds_services.Client(url=cluster.url, prefix="lab", notify=print)
    settings = {"scorer": "tuned", "k": 9, "aim": "f1", "name": "n", "keep": 99, "budget": 10**6}
    reading = {"gold": GOLD, "format": "charniak", "batch_size": 9000, "seal": False}
    name = client.submit(kbest=KBEST, model=MODEL, **settings, **reading)
    client.add(run=name, kbest=[KBEST], resume=False, **reading)
    for change in client.cancel, client.retry, client.seal:
        change(run=name)
    status = client.wait(run=name, timeout=200)
    assert isinstance(status, tds_services.RunStatus) and status.ended and not status.idle_stages
    fields = (
        "id name state sealed submitting scorer sentences candidates batches progress workers "
        "retries failed failures error results created expires sentences_per_second seconds_left"
    )
    assert tds_services.RunStatus(*(getattr(status, f) for f in fields.split())).id == name
    assert status.progress == {"converter": 24, "scorer": 24, "evaluator": 24}
    assert client.runs()[0].id == client.status(run=name).id
    result = client.fetch(run=name, wait=True, fall_back=False)
    assert result == tds_services.RunResult(trees=2 * expected, report=result.report)
    assert result.nltk_trees()[0].leaves()[0] == "The"
    assert tds_services.Failure(sentence=1, stage="scorer", cause="none").sentence == 1
    client.delete(run=name)
    raised(tds_services.RunError, client.status, name)
    raised(tds_services.ClusterError, tds_services.Client, "no URL")


def up(cluster):
    flags = (
        "--converters 0 --scorers 1 --evaluators 0 --prefix p --host 127.0.0.1 --port 0 --lease 9"
    )
    for redis in f"--redis {cluster.url}", f"--redis-port {free_port()} --data kept":
        started = cluster.start("up", *f"{flags} --log-format json {redis}".split())
        until(lambda started=started: started.events("started"))
        started.signal(signal.SIGTERM)
        assert started.wait() == 0


if __name__ == "__main__":
    structures()
    models()
    plugins()
    local_commands()
    with Cluster(Path.cwd()) as started:
        client_calls(started, cluster_commands(started))
        up(started)
        plugins_with_names_of_their_own(started)
    sys.stdout.write("all worked\n")
