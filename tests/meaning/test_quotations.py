"""Every sentence inside a quotation is reported. The expected values are model-labelled."""
# ruff: noqa: E501

import signal

import pytest
import spacy

import tds
from support.processes import tds as command
from support.processes import until
from support.propositions import holding, said
from tds.meaning import document as last_step

CASES = [
    ('"The dam is safe," the engineer said. "We replaced every bolt."', "be reported by the engineer; say; replace reported by the engineer"),
    ('Ann said: “We won. We sold the farm.” Tom left.', "say; win reported by Ann; sell reported by Ann; leave"),
    ("‘We won. We sold the farm,’ said Ann. Tom left.", "win reported by Ann; sell reported by Ann; say; leave"),
    ("'We won. We sold the farm,' said Ann. The dogs' owner left.", "win reported by Ann; sell reported by Ann; say; leave"),
    ('"We won," Ann said. "Tom paid.\n\n"We sold the farm."\n\nBo left.', "win reported by Ann; say; pay reported by Ann; sell reported by Ann; leave"),
    ('Ann wrote:\n\n"We won.\n\nWe sold the farm."\n\nBo left.', "write; win reported by Ann; sell reported by Ann; leave"),
    ('Ann said that the dam held. "We replaced every bolt."', "say; hold reported by Ann; replace reported by Ann"),
    ('"We won," Ann said.\n\n"We lost."', "win reported by Ann; say; lose reported"),
    ('"We won." Tom left.', "win reported; leave"),
    ('"We won!" she cried.', "win reported by she; cry"),
    ('"Tom said, ‘We won. We paid.’ Bo left," Ann said.', "say reported by Ann; win reported by Tom; pay reported by Tom; leave reported by Ann; say"),
    ('"Close the door. It leaks," Ann said.', "close request by Ann; leak reported by Ann; say"),
    ('The pump " failed. Tom paid. Ann left.\n\nBo won.', "fail reported; pay; leave; win"),
    ('Tom bought a 6" nail. Ann left. Bo sold an 8" pipe.', "buy; leave; sell"),
    ('"We won. Tom paid.\n\nAnn left.\n\nBo sold an 8" pipe.', "win reported; pay; leave; sell"),
    ("We sang in the '90s. Tom paid. The boys' team won.", "sing; pay; win"),
    ('Tom called it a "disaster". Ann left.', "call; leave"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_who_speaks(en, text, expected):
    assert said(en(text), holding) == expected


def test_a_stray_mark_does_not_reach_a_far_closing_one(en):
    rows = list(tds.extract(en('"We won. ' + "Tom paid. " * 120 + 'Ann left."')))
    assert [row["status"] for row in rows] == ["reported"] + ["asserted"] * 121


def test_the_speaker_has_offsets_and_search_agrees(en):
    document = en(CASES[0][0])
    [[start, end]] = document.sentences[1].propositions[0].offsets["attribution"]
    assert document.text[start:end] == "the engineer"
    assert [row["head"] for row in tds.search(document, block="status=asserted")] == ["said"]
    nlp = spacy.blank("en")
    nlp.add_pipe("tds")
    assert "; ".join(map(holding, nlp(CASES[4][0])._.propositions)) == CASES[4][1]


def test_sections_of_a_long_document_give_the_same(en, monkeypatch):
    document = en("\n\nIt rained.\n\n".join(text for text, _ in CASES[:12] * 12))
    whole = list(tds.extract(document))
    monkeypatch.setattr(last_step, "_SECTION", 101)
    assert list(tds.extract(document)) == whole


@pytest.fixture
def stories(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/long.txt").write_text("\n\nIt rained.\n\n".join(text for text, _ in CASES[:12]))
    for number, (text, _) in enumerate(CASES):
        (tmp_path / f"in/{number}.txt").write_text(text)
    return tmp_path / "in"


def test_no_row_depends_on_where_a_batch_was_cut(en, stories, cluster, tmp_path):
    cluster.workers("all")
    command("parse", stories, "-o", tmp_path / "saved.jsonl", "-j", 1)
    for question in ["extract"], ["search", "--block", "status=reported"]:
        job = *question, "--to", "jsonl"
        local = command(*job, stories, "-j", 1).stdout
        assert local.count("sell") > 6 and command(*job, tmp_path / "saved.jsonl").stdout == local
        for size in 1, 9000:
            assert cluster.tds(*job, stories, "--batch-size", size).stdout == local


@pytest.mark.parametrize(
    "job", ["extract", "search --tree NP --where start>9 --count lemma", "stats --measures W"]
)
def test_an_interrupted_table_is_fetched(en, stories, cluster, client, tmp_path, job):
    asking = cluster.start(*job.split(), stories, "-o", tmp_path / "lost.csv")
    [run] = until(lambda: [run.id for run in client.runs() if run.sealed])
    asking.signal(signal.SIGINT)
    asking.wait()
    assert f"tds fetch {run} --wait" in asking.output()
    cluster.workers("all")
    local = {
        to: command(*job.split(), stories, "--to", to, "-j", 1).stdout for to in ("csv", "text")
    }
    assert cluster.tds("fetch", run, "--wait").stdout == local["csv"]
    assert cluster.tds("fetch", run, "--to", "text").stdout == local["text"]
    cluster.tds("fetch", run, "-o", tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == local["csv"]
    if job == "extract":
        cluster.tds("fetch", run, "-o", tmp_path / "a.html")
        assert "We replaced every bolt." in (tmp_path / "a.html").read_text()
