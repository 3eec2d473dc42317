"""`tds parse -o NAME.db`: its answers, its SQL, and running it again."""
# ruff: noqa: E501

import os
import random
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import tds
from support.processes import TDS, environment
from support.processes import tds as command
from tds.formats.store import reading
from tds.formats.store.writing import writing

STORY = (
    "Émile Roy founded Acme in 1998. “We never sold it,” he said. “I was paid -200 dollars.”\n\n"
    "The lid and the fan, which Ann had fixed, were broken by\nthe movers. She may sue them.\n"
)
RECORDS = (
    'id,"a""); drop table x;--",text\n7,x,The soup was cold.\n8,y,\n9,z,The soup was not cold.\n'
)
QUESTIONS = [
    "extract --to jsonl",
    "extract --triples --to csv",
    "extract --where lemma=be --where confidence>0.1 --count agent_name,patient",
    "extract --where negated=true --where sentence<3 --to csv",
    "extract --by source --to csv",
    "entities --to jsonl",
    "entities --where type=person --count name,id",
    "search --tree NP<PP|DT --to jsonl",
    "search --tree NP=a>(S<<(VP<<=a)|<VP) --count lemma,sentence",
    "search --find passives --by folder --per sentence",
    "search --block status=reported --to csv",
    "search --block agent=Ann --to html",
    "stats --to csv",
    "split-conjuncts --to jsonl",
]


@pytest.fixture(autouse=True)
def corpus(en, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/b.txt").write_text(STORY)
    Path("in/empty.txt").write_text("")
    Path("in/r.csv").write_text(RECORDS)


def update(*more):
    return command("parse", "in", "-j", 1, "-o", "s.db", *more).stderr.splitlines()[-1]


def sql(query):
    with closing(sqlite3.connect("s.db", isolation_level=None)) as connection:
        return connection.execute(query).fetchall()


def assert_same_rows():
    search, kept = partial(tds.search, tree="NP"), partial(tds.extract, where="lemma=be")
    for ask in tds.extract, tds.entities, search, kept:
        assert list(ask("s.db")) == list(ask("in"))


@pytest.mark.parametrize("question", QUESTIONS)
def test_its_answers_are_those_of_the_text(question):
    update()
    name, *flags = question.split()
    stored, fresh = (command(name, each, "-j", 1, *flags).stdout for each in ("s.db", "in"))
    assert stored.replace("in s.db", "in in") == fresh and fresh.count("\n") > 1


def test_it_holds_the_parses_whole(monkeypatch):
    update()
    assert command("convert", "s.db").stdout == command("parse", "in", "--to", "tds").stdout
    assert next(tds.read_documents("s.db")).text == STORY
    monkeypatch.setattr(reading, "_SENTENCES_AT_ONCE", 2)
    assert_same_rows()


def test_its_sql_has_the_commands_rows():
    update()
    for view, ask in ("propositions", tds.extract), ("mentions", tds.entities):
        rows = list(ask("in"))
        names = [n for n in rows[0] if n not in ("offsets", "adjuncts", "sentence_text")]
        chosen = ", ".join(f'"{name}"' for name in names)
        assert sql(f"select {chosen} from {view}") == [tuple(map(r.get, names)) for r in rows]
    assert sql("select fields ->> 'id' from documents") == [
        (None,),
        (None,),
        ("7",),
        ("8",),
        ("9",),
    ]
    assert sql("select text from sentences where sentence = 2") == [
        ("“We never sold it,” he said.",)
    ]


def test_run_again_it_parses_only_what_is_new_and_drops_nothing():
    assert update() == "tds: s.db: 5 new document(s), 0 changed, 0 unchanged"
    before = sql("select id, document, text from sentences")
    assert update() == "tds: s.db: 0 new document(s), 0 changed, 5 unchanged"
    Path("in/a.txt").write_text("Tom left.")
    Path("in/r.csv").write_text(
        RECORDS.replace("\n7,", "\n6,w,Bo won.\n7,").replace("not cold", "hot")
    )
    assert update() == "tds: s.db: 2 new document(s), 1 changed, 4 unchanged"
    assert_same_rows()
    after = sql("select id, document, text from sentences")
    assert [row[1:] for row in set(before) - set(after)] == [(5, "The soup was not cold.")]
    Path("in/b.txt").unlink()
    Path("in/r.csv").write_text("text\nAll is new.\n")
    assert update().endswith("1 new document(s), 0 changed, 2 unchanged; it keeps 5 that this input did not give")  # fmt: skip


def test_another_record_in_a_known_place_is_new():
    for last in "Cy,I left.", "Di,I came.":
        Path("in/r.csv").write_text(f"from,text\nAnn,I won.\nBo,I lost.\n{last}\n")
        said = update()
    assert "1 new document(s), 0 changed" in said and "it keeps 1" in said


def test_a_store_in_its_own_folder_is_not_counted_twice():
    before = command("extract", "in", "-j", 1).stdout
    command("parse", "in", "-j", 1, "-o", "in/s.db")
    after = command("extract", "in", "-j", 1)
    assert after.stdout == before and "in/s.db: a store among other files" in after.stderr
    Path("only").mkdir()
    Path("in/s.db").rename("only/s.db")
    assert command("extract", "only").stdout == before


def test_ready_tokens_and_a_nul():
    Path("in/r.csv").unlink()
    Path("in/r.jsonl").write_text('{"text": "Ann \\u0000 met Bob in Oslo ."}\n')
    update("--tokenized")
    assert list(tds.entities("s.db")) == list(tds.entities("in", tokenized=True))


def test_a_records_fields_cannot_pass_for_the_holding():
    Path("h.csv").write_text("status,holding,text\na,b,It did not break.\na,b,It broke.\n")
    rows = tds.extract("h.csv", count=["meta.holding", "lemma"])
    assert [(r["meta.holding"], r["holding"]) for r in rows] == [("b", "negated"), ("b", "fact")]
    assert len(list(tds.entities("h.csv", count="holding"))) == 1


def test_a_search_counts_by_a_records_own_confidence():
    Path("c.csv").write_text("confidence,text\nhigh,The lid broke.\n")
    rows = tds.search("c.csv", tree="NP", count="meta.confidence")
    assert list(rows) == [{"meta.confidence": "high", "count": 1}]


def test_tests_of_a_sender_a_day_and_a_list():
    Path("m.eml").write_text(
        "From: Ann Lee <a@x.org>\nDate: 1 Jan 2024 10:00 +0000\n\nI sold it in May. I won."
    )
    command("parse", "m.eml", "-o", "s.db")
    for where, rows in {"from=Ann Lee <a@x.org>": 2, "date<=2024-01-01": 2, "date>2024-01": 0, "adjuncts=": 1}.items():  # fmt: skip
        assert len(list(tds.extract("s.db", where=where))) == rows, where
    command("extract", "s.db", "--count", "lemma", "--plot", "tally.svg")
    assert "sell" in Path("tally.svg").read_text()


def test_a_document_that_is_deleted_by_sql_is_erased():
    update()
    with closing(sqlite3.connect("s.db")) as own:
        own.executescript("pragma secure_delete = off; delete from documents where id = 1")
    Path("in/b.txt").unlink()
    assert_same_rows()
    update()
    assert_same_rows()
    assert "movers" not in {
        text for each in reading.stretches("s.db") for text in each.columns.strings
    }
    assert not re.search(rb"movers|b\.txt", Path("s.db").read_bytes())
    assert sorted(os.listdir()) == ["in", "s.db"]


def test_it_never_mixes_models_nor_overwrites_what_is_not_ours():
    update()
    assert "another model" in command("parse", "in", "-o", "s.db", "-k", 2, status=1).stderr
    with closing(sqlite3.connect("theirs.db")) as connection:
        connection.execute("create table t (x)")
    Path("notes.db").write_text("Not a database at all. " * 9)
    for name in "theirs.db", "notes.db":
        before = Path(name).read_bytes()
        for job in ("parse", "in", "-o", name), ("extract", name):
            assert name in command(*job, status=1).stderr
        assert Path(name).read_bytes() == before
    sql("pragma user_version = 99")
    assert "later release" in command("extract", "s.db", status=1).stderr


def test_a_second_writer_is_refused_and_readers_go_on():
    update()
    with writing("s.db") as writer:
        writer.fact("held", 1)
        assert "another command is writing" in command("parse", "in", "-o", "s.db", status=1).stderr
        assert_same_rows()


def test_a_bad_file_keeps_those_before_it():
    Path("in/c.txt").write_bytes(b"Fine.\n\xff\xfe\x00 no")
    assert "c.txt" in command("parse", "in", "-j", 1, "-o", "s.db", status=1).stderr
    Path("in/c.txt").unlink()
    assert "4 new document(s), 0 changed, 1 unchanged" in update()
    assert_same_rows()


def test_workers_make_the_same_store(cluster):
    cluster.workers("all")
    update("--redis", cluster.url, "--batch-size", 1)
    assert_same_rows()


def test_kills_lose_nothing_that_was_seen():
    for number in range(20):
        Path(f"in/n{number}.txt").write_text(f"Ann sold {number} lids to the old firm. " * 150)
    draw, seen = random.Random(0), 0
    job = [*TDS, "parse", "in", "-j", "1", "-o", "s.db"]
    for _ in range(4):
        with subprocess.Popen(job, env=environment(), stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and (now := _documents()) == seen:
                time.sleep(0.02)
            time.sleep(draw.random() / 3)
            process.send_signal(signal.SIGKILL)
        seen = _documents()
        assert seen >= now and sql("pragma integrity_check") == [("ok",)]
    update()
    assert list(tds.extract("s.db")) == list(tds.extract("in"))


def _documents():
    ready = os.path.exists("s.db") and sql("select 1 from sqlite_master")
    return sql("select count(*) from documents")[0][0] if ready else 0


def test_a_count_never_adds_a_denial_to_the_facts():
    assert list(tds.extract("in/r.csv", count=["agent_name", "patient"])) == [
        {"agent_name": "soup", "patient": "cold", "holding": "fact", "count": 1},
        {"agent_name": "soup", "patient": "cold", "holding": "negated", "count": 1},
    ]
    assert list(tds.extract("in/r.csv", where="holding=fact", count="lemma")) == [{"lemma": "be", "count": 1}]  # fmt: skip
    for where, count in ("status=asserted", 1), ("negated=true", 1), ("lemma=be", 1):
        [row] = tds.extract("in/r.csv", where=where, by="file")
        assert (row["count"], row["no_facts"]) == (count, 1)
