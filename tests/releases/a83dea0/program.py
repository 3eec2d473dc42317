"""A program written against release a83dea0, with only what its manual shows. It uses all that the
manual added to that of c81656a, whose own program uses the rest.

It must go on working as it is, so it is never edited. Run it in an empty folder.
"""

import csv
import json
import pickle
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import spacy
from spacy.tokens import Doc, DocBin

import tds
import tds_services
from support.lists import EXAMPLES
from support.processes import Cluster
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
    "REVIEWS": EXAMPLES / "reviews.csv",
    "NOVELS": EXAMPLES / "texts",
}
SALE = "Ann sold her car to Tom in May."
FIELDS = (
    "subject relation object adjuncts agent lemma patient recipient voice negated modal status "
    "attribution offsets confidence"
).split()


def run(line, *more, **options):
    """A command, in which the capitalised words stand for the files."""
    return command(*(FILES.get(word, word) for word in line.split()), *more, **options).stdout


def table(path, delimiter=","):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def propositions(parser):
    document = pickle.loads(pickle.dumps(parser(f"{SALE} Bo said that the lid did not break.")))
    first, second = document.sentences
    [sold] = first.propositions
    assert isinstance(sold, tds.Proposition) and set(sold.to_dict()) >= set(FIELDS)
    assert (sold.subject, sold.relation, sold.object) == ("Ann", "sold", "her car")
    assert (sold.agent, sold.lemma, sold.patient, sold.recipient) == (
        "Ann",
        "sell",
        "her car",
        "Tom",
    )
    assert (sold.voice, sold.negated, sold.modal, sold.status) == (
        "active",
        False,
        None,
        "asserted",
    )
    assert sold.adjuncts == ["to Tom", "in May"] and sold.offsets["subject"] == [[0, 3]]
    assert 0 < sold.confidence <= 1 and sold.attribution is None
    assert ("sold her car in", "May") in [(each.relation, each.object) for each in first.triples]
    broke = second.propositions[-1]
    assert (broke.lemma, broke.negated, broke.status) == ("break", True, "reported")
    assert broke.attribution == "Bo"
    verb = first.blocks()[0]
    assert (verb.deep.agent.text, verb.deep.lemma, verb.deep.voice) == ("Ann", "sell", "active")
    assert verb.deep.patient.text == "her car" and verb.deep.recipient.head.text == "Tom"
    assert 0 < verb.dependents[0].probability <= 1 and 0 < first.phrases("NP")[0].probability <= 1
    assert first.tagged_tree[0][0].label() == "NP-SBJ" and first.meta is None
    plain = json.loads(json.dumps(document.to_dict()))
    assert plain["sentences"][0]["tokens"][1] == first.tokens[1].to_dict()
    assert plain["sentences"][0]["blocks"][0] == verb.to_dict()
    assert len(tds.Parser(FILES["NEURAL"], k=3)("The dog slept.").sentences[0].best_trees) > 1

    rows = pd.DataFrame(tds.extract(document))
    assert rows[["sentence", "lemma"]].values.tolist() == [[1, "sell"], [2, "say"], [2, "break"]]
    assert rows.sentence_text[0] == SALE and len(list(tds.extract(document, triples=True))) > 3
    found = tds.search(document, block="lemma=sell agent=Ann status=asserted", where="confidence>0")
    assert [(row["head"], row["left"], row["right"]) for row in found] == [("sold", "", "")]
    rates = tds.search(FILES["REVIEWS"], tree="NP", parser=parser, by="stars", per="sentence")
    assert all(row["rate"] > 0 and row["low"] is None for row in rates)
    assert len(list(tds.split_conjuncts(parser("Ann or Tom left."), split_or=True, limit=4))) == 2


def documents(parser):
    Path("notes.md").write_text("# Notes\n\nThe *lid* broke. See [it](https://example.org).\n")
    assert tds.read_text("notes.md") == "Notes\n\nThe lid broke. See it.\n"
    subprocess.run(["pandoc", "notes.md", "-o", "notes.docx"], check=True)
    subprocess.run(["pandoc", "notes.md", "-o", "notes.html"], check=True)
    for name in "notes.md", "notes.docx", "notes.html":
        assert "break" in [row["lemma"] for row in tds.extract(name, parser=parser)]
    run("convert notes.docx -o notes.txt")
    assert "The lid broke." in Path("notes.txt").read_text()
    book = openpyxl.Workbook()
    for row in ("id", "body"), (7, SALE):
        book.active.append(row)
    book.save("records.xlsx")
    assert list(tds.read_records("records.xlsx", text_field="body")) == [(SALE, {"id": 7})]
    Path("records.json").write_text(json.dumps([{"id": 7, "text": SALE}]))
    assert next(tds.extract("records.json", parser=parser, skip_bad=True))["id"] == 7


def in_spacy():
    nlp = spacy.blank("en")
    nlp.add_pipe("tds", config={"model": "en", "k": None, "fuse": False, "device": None})
    doc = nlp("The dog slept. We fed the cat.")
    chunks = [(chunk.text, chunk.root.dep_) for chunk in doc.noun_chunks]
    assert chunks == [("The dog", "nsubj"), ("We", "nsubj"), ("the cat", "dobj")]
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    [doc] = DocBin().from_bytes(stored).get_docs(nlp.vocab)
    sentence = next(doc.sents)
    assert sentence._.parse_string == "(S (NP (DT The) (NN dog)) (VP (VBD slept)) (. .))"
    assert sentence._.labels == ("S",) and sentence._.tree.label() == "S"
    assert next(sentence._.children)._.parent == sentence and len([*sentence._.constituents]) > 4
    assert [each.label_ for each in sentence._.phrases] == ["S", "NP", "VP"]
    assert sentence._.blocks[0].head.text == "slept" and sentence._.propositions[0].lemma == "sleep"
    assert doc[1]._.parse_string == "(NN dog)" and doc[1]._.parent.text == "The dog"
    assert len(doc._.tds.sentences) == 2 and len(Doc.from_docs([doc, doc])._.propositions) == 4


def commands():
    assert run("extract - -j 1", input=SALE).split()[:3] == ["agent", "lemma", "patient"]
    run("parse REVIEWS -o reviews.jsonl -j 1")
    for name in "csv", "tsv", "xlsx", "json", "jsonl", "md", "tex", "html", "txt":
        run(f"extract reviews.jsonl -o facts.{name}")
    assert table("facts.csv") == table("facts.tsv", "\t")
    rows = pd.read_csv("facts.csv")
    assert len(rows) == len(pd.read_excel("facts.xlsx")) == len(pd.read_json("facts.json"))
    facts = rows[(rows.status == "asserted") & ~rows.negated & rows.modal.isna()]
    broken = facts[facts.lemma.isin(["break", "crack", "snap", "leak", "fail"])]
    assert broken.patient.fillna(broken.agent).value_counts().index[0] == "the lid"
    assert {"source", "id", "stars", "sentence", "sentence_text", *FIELDS} <= set(rows)
    assert json.loads(run("extract GOLD --triples --to json"))[0]["confidence"] is None
    run("parse RECORDS -m NEURAL -o trees.csv -j 1")
    assert table("trees.csv")[0]["id"] == "007" and table("trees.csv")[0]["tree"][:5] == "(ROOT"
    run("parse NOVELS -o novels.jsonl -j 1")
    run("search novels.jsonl --find relative-clauses -o relatives.html")
    run("search novels.jsonl --find relative-clauses --by source --plot relatives.png -o by.csv")
    assert {"documents", "words", "count", "rate", "low", "note"} <= set(table("by.csv")[0])
    run("search reviews.jsonl --tree", "VP <# VBD", "--where", "stars<3", "-o", "low.csv")
    assert {row["stars"] for row in table("low.csv")} <= {"1", "2"}
    assert "MLS_low" in run("stats reviews.jsonl --by stars --measures MLS --to csv")
    run("draw reviews.jsonl --sentence 1 --deep -o r.png --where", f"id={rows.id[0]}")
    run("draw PARSED --where id=9 --tree -o nine.pdf")
    assert "\tnsubj\t2:nsubj\t" in run("parse - --to ud -j 1", input=SALE)


def on_files():
    gold, lists, model = FILES["GOLD"], FILES["KBEST"], FILES["MODEL"]
    assert tds.combine([gold, lists], "all.mrg", gold=gold, model=model)["metrics"]["f1"] > 85
    assert tds.compare(gold, "all.mrg", gold, samples=100)
    found = tds.experiment(lists, gold, models=[model], ks=[2], samples=100)
    assert found["sentences"] == 12 and found["rows"][0]["scorer"] == "first-best"
    assert "<html" in tds.explain(lists, gold=gold, model=model, top=2)


def runs(cluster):
    at = {"env": {"TDS_REDIS_URL": cluster.url}}
    cluster.start("worker", "all")
    for line in "extract TEXT RECORDS -m NEURAL --to csv", "stats TEXT -m NEURAL":
        assert run(line, **at) == run(f"{line} -j 1")
    parser, client = tds.Parser(FILES["NEURAL"]), tds_services.Client(cluster.url)
    found = tds.search(FILES["TEXT"], tree="NP", parser=parser, workers=client)
    assert list(found) == list(tds.search(FILES["TEXT"], tree="NP", parser=parser, jobs=2))
    assert not client.runs()
    run("rerank KBEST -m MODEL --keep 7d", **at)
    assert [each.state for each in client.runs()] == ["done"]


if __name__ == "__main__":
    default = tds.Parser()
    propositions(default)
    documents(default)
    in_spacy()
    commands()
    on_files()
    with Cluster(Path.cwd()) as started:
        runs(started)
    sys.stdout.write("all worked\n")
