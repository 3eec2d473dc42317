"""A program written against release c81656a, with only what its manual shows.

It must go on working as it is, so it is never edited. Run it in an empty folder.
"""

import csv
import json
import pickle
import shutil
import sys
from pathlib import Path

import tds
import tds_services
from support.lists import EXAMPLES
from support.processes import Cluster, free_port, get
from support.processes import tds as command

HERE = Path(__file__).parent
FILES = {
    "KBEST": HERE / "dev.kbest",
    "GOLD": HERE / "dev.gold.mrg",
    "TEXT": HERE / "dev.txt",
    "RECORDS": HERE / "dev.csv",
    "PARSED": HERE / "parsed.tds.jsonl",
    "MODEL": HERE / "tuned.model",
    "NEURAL": HERE / "encoder.model",
    "TREEBANK": EXAMPLES / "treebank.mrg",
    "TUNING": EXAMPLES / "train.kbest",
}
SONG = "Mary is singing an old and beautiful song."


def run(line, *more, **options):
    """A command, in which the capitalised words stand for the files."""
    return command(*(FILES.get(word, word) for word in line.split()), *more, **options).stdout


def table(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class FewBlocks(tds.Scorer):
    def score(self, candidates):
        assert all(
            c.tree and c.rank >= 0 and c.score("tds") < 0 > c.parser_score for c in candidates
        )
        return [-len(list(candidate.structure.blocks())) for candidate in candidates]


def documents():
    parser = pickle.loads(pickle.dumps(tds.Parser(FILES["NEURAL"], k=3, line_breaks="space")))
    document = parser(f"{SONG} The dog slept.")
    assert (document.source, document.meta, document.error) == ("<text>", None, None)
    sentence = document.sentences[0]
    assert (sentence.text, sentence.start, sentence.end) == (SONG, 0, 42)
    assert 0 < sentence.confidence <= 1 and sentence.tree.label() == "ROOT"
    token = sentence.tokens[2]
    assert (token.text, token.form, token.index, token.tag) == ("singing", "singing", 2, "VBG")
    assert token.lemma == "sing"
    mary = sentence.phrases("NP")[0]
    assert (mary.label, mary.function_tags, mary.parent.label) == ("NP", ("SBJ",), "S")
    assert mary.head == mary.tokens[0] and mary.children[0].label == "NNP"
    singing, subject, song, junction, old, _ = sentence.blocks()
    assert singing.frame.subject == subject and list(singing.frame.objects) == [song]
    assert (song.role, song.original, song.derived) == (tds.Role.OBJECT, "noun", "noun")
    assert song.governor == singing and song.dependents == [junction] and song.block.content
    assert junction.is_junction and junction.kind == tds.JunctionKind.COORDINATION
    assert junction.conjuncts[0] == old and old.junction == junction
    pairs = tds.read_records(FILES["RECORDS"], text_field="text", encoding="utf-8", skip_bad=True)
    piped = parser.pipe(pairs, jobs=2, errors="report")
    assert [(d.meta["id"], len(d.sentences)) for d in piped] == [("007", 2), ("8", 0), ("9", 1)]
    assert parser.tokens([["Rex", "(", "a", "dog", ")"]]).sentences[0].tokens[1].form == "-LRB-"
    assert len(list(tds.read_documents(FILES["PARSED"]))) == 4
    [row] = tds.search(document, block="role=object governor.lemma=sing")
    assert (row["text"], row["start"], row["sentence"]) == ("an old and beautiful song", 16, 1)
    found = tds.search(FILES["RECORDS"], tree="NP < DT", parser=parser, text_field="text")
    assert [(row["id"], row["text"]) for row in found][:1] == [("007", "The dog")]
    assert [row["S"] for row in tds.stats(FILES["TREEBANK"], by="source")] == [40]
    assert next(tds.split_conjuncts(document))["text"] == "Mary is singing an old song."


def trees_and_models():
    structure = tds.convert("(S (NP (NNS Dogs)) (VP (VBP bark) (PP (IN at) (NP (NNS cats)))))")
    assert [block.role for block in structure.blocks()] == [None, "subject", "adverbial"]
    assert structure.frame(structure.root).subject.content == (0,) and structure.frames()
    assert structure.lemmas[0] == "dog" and structure.root.original == tds.Category.VERB
    assert "bark" in tds.draw_text(structure) and tds.draw_svg(structure).startswith("<svg")
    assert len(list(tds.read_structures(FILES["GOLD"]))) == 12
    tuning = tds.read_kbest(FILES["TUNING"]), tds.read_treebank(FILES["TREEBANK"])
    tds.train(tds.read_treebank(FILES["TREEBANK"]), tune=tuning).save("my.model")
    model, gold = tds.load_model("my.model", device="cpu"), list(tds.read_treebank(FILES["GOLD"]))
    lists = list(tds.read_kbest(FILES["KBEST"], "charniak", log_base=2, keep_order=True))
    best = tds.rerank(lists, model, scorer="tuned", k=5, aim="bas", fuse=False)
    counts = tds.evaluate(gold, best, lenient=True)
    assert (counts + counts).sentences == 24 and counts.f1.gold == 82 and counts.score("f1") > 85
    assert len(tds.rerank(lists, tds.tune(model, lists, gold), scorer=FewBlocks)) == 12
    assert len(tds.score(lists[0].trees, model, scorer="tds-tagged")) == len(lists[0].trees)
    parser = tds.load_model(FILES["NEURAL"])
    assert [
        tree and len(tree.leaves()) for tree in tds.parse("We left\n\nGo", parser, tokenized=True)
    ] == [2, None, 1]
    further = tds.train(
        gold,
        base=parser,
        dev=gold[:3],
        silver=FILES["PARSED"],
        min_confidence=0.1,
        silver_ratio=1,
        epochs=1,
    )
    assert tds.parse("We left.", further, line_breaks="end", k=2, fuse=True)[0].leaves()[0] == "We"
    for error, call in (
        (tds.InputError, lambda: tds.convert("(S")),
        (tds.ModelError, lambda: tds.load_model(FILES["GOLD"])),
        (tds.ScorerError, lambda: tds.rerank(lists, model, scorer="nobody")),
    ):
        try:
            call()
        except error as raised:
            assert isinstance(raised, tds.TdsError)
        else:
            raise AssertionError(error)


def commands():
    assert run("parse - -m NEURAL -j 1", input=SONG).startswith("(ROOT (S (NP (NNP Mary))")
    run("parse TEXT -m NEURAL --to tds --keep-function-tags -o novels.jsonl --kbest own -j 1")
    assert "NP-SBJ" in json.loads(Path("novels.jsonl").read_text().split("\n")[0])["tree"]
    Path("texts").mkdir()
    shutil.copy(FILES["TEXT"], "texts/a.txt")
    run("parse texts/ -m NEURAL --to ud -o parsed/ --suffix .conllu -j 1")
    assert "\tnsubj\t" in Path("parsed/a.conllu").read_text() and "Mary" in run(
        "draw parsed/a.conllu"
    )
    run("parse RECORDS -m NEURAL --to tds -o reviews.jsonl --skip-bad --encoding cp1252 -j 1")
    run("stats novels.jsonl -o complexity.csv --measures W,MLS,depth --plot complexity.png")
    assert float(table("complexity.csv")[0]["MLS"]) > 4
    run("search reviews.jsonl --find noun-phrases -o found.csv")
    assert table("found.csv")[0].items() >= {"id": "007", "text": "The dog", "end": "7"}.items()
    assert "mary" in run("search novels.jsonl --block role=subject --count lemma").lower()
    assert "--block" in run("search --find passives --show-pattern")
    run("draw novels.jsonl --sentence 1 --tree -o figure.tex")
    run("draw -m NEURAL -o mary.svg --text", SONG)
    run("split-conjuncts novels.jsonl --or --limit 4 -o statements.txt")
    assert "Mary is singing a beautiful song.\n" in Path("statements.txt").read_text()
    run("convert GOLD -o gold.jsonl")
    assert "Block=" in run("convert gold.jsonl --to conllu") and run("convert GOLD --to jsonl")
    run("rerank KBEST -m MODEL --gold GOLD -o best.mrg --report report.json --ranked ranked.jsonl")
    assert json.loads(Path("report.json").read_text())["metrics"]["f1"] > 85
    assert run("rerank ranked.jsonl --scorer parser --keep-order -j 1").count("\n") == 12
    run("combine best.mrg KBEST -m MODEL --tune GOLD -o tuned.mrg -j 1")
    run("combine best.mrg tuned.mrg KBEST --weights 2,1,1 --threshold 0.5 --gold GOLD -o all.mrg")
    assert json.loads(run("evaluate GOLD gold.jsonl --json"))["bas"] == 100
    run("evaluate GOLD best.mrg all.mrg --errors --samples 100 -o table.md")
    assert "Bracketing FMeasure" in run("evaluate GOLD best.mrg --evalb")
    run("experiment KBEST --gold GOLD -m MODEL -k 2,5 --samples 100 -o dev.md --plot dev.png -j 1")
    run("explain KBEST -m MODEL --gold GOLD -o why.html")
    run("train TREEBANK --tune TUNING TREEBANK --tune KBEST GOLD --features dense -o two.model")
    run("tune two.model KBEST GOLD -o again.model")
    assert json.loads(run("info again.model --json"))["sentences"] == 40 and "en-large" in run(
        "models"
    )


def runs(cluster):
    at = {"env": {"TDS_REDIS_URL": cluster.url}}
    cluster.start("worker", "all", "--exit-when-idle", 600, "--lease", 20, "--model-cache", "1GB")
    cluster.start("monitor", "--port", port := free_port()).says("Monitor:")
    name = run(
        "submit KBEST -m MODEL --gold GOLD --name trial --keep 1h --budget 5MB", **at
    ).strip()
    assert "trial" in run("runs", **at) and "done" in run(f"status {name} --watch", **at)
    assert run(f"fetch {name} --wait", **at) == Path("best.mrg").read_text()
    run(f"delete {name}", **at)
    name = run("submit - -m MODEL --open", input=FILES["TUNING"].read_text(), **at).strip()
    run(f"submit KBEST --to {name} --open", **at)
    run(f"seal {name} --expect 52", **at)
    assert run(f"fetch {name} --follow", **at).count("\n") == 52
    assert run("parse TEXT -m NEURAL --runtime here", **at) == run("parse TEXT -m NEURAL -j 1")
    name = run("submit TEXT --text -m NEURAL --write tds --deadline 10m", **at).strip()
    assert json.loads(run(f"fetch {name} --wait --fall-back", **at).split("\n")[0])["text"] == SONG
    assert 'tds_sentences_total{stage="parser"}' in get(f"http://127.0.0.1:{port}/metrics")

    client, model = tds_services.Client(cluster.url), tds.load_model(FILES["MODEL"])
    name = client.submit(FILES["KBEST"], model, gold=FILES["GOLD"])
    result = client.fetch(name)
    assert (client.status(name).state, result.report["sentences"]) == ("done", 12)
    assert result.nltk_trees() == tds.rerank(tds.read_kbest(FILES["KBEST"]), model)
    name = client.submit(texts={"first": ("We left.", 7)}, model=FILES["NEURAL"], seal=False)
    client.cancel(name)
    client.retry(name)
    client.add(name, texts=["The dog slept. We left."])
    client.seal(name, expect=3)
    assert client.wait(name).state == "done" and len(client.runs()) >= 3
    first, second = client.fetch(name).documents()
    assert (first.source, first.meta, second.text) == ("first", 7, "The dog slept. We left.")
    name = client.submit(FILES["TEXT"], FILES["NEURAL"], text=True)
    assert client.fetch(name).documents()[0].text == FILES["TEXT"].read_text()
    client.delete(name)
    try:
        client.status(name)
    except tds_services.RunError:
        return
    raise AssertionError("the run is still there")


if __name__ == "__main__":
    documents()
    trees_and_models()
    commands()
    with Cluster(Path.cwd()) as started:
        runs(started)
    sys.stdout.write("all worked\n")
