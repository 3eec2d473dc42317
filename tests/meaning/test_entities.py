"""Names, pronouns and what they are of. The expected values are model-labelled."""
# ruff: noqa: E501

from pathlib import Path

import pytest
import spacy

import tds
from support.processes import tds as command
from tds.meaning import document as last_step
from tds.meaning.entities.names import _predicted

STORY = "Ann Lee founded Acme in 1998. Lee later sold it, and she moved to Oslo."


def named(document):
    return "; ".join(
        f"{m.text}={m.name}" for s in document.sentences for m in s.mentions if m.text != m.name
    )


def test_the_table_for_reading(en):
    assert command("extract", "-", input=STORY).stdout.splitlines() == [
        "agent          lemma    patient    time     status",
        "Ann Lee        found    Acme       in 1998  asserted",
        "Lee (Ann Lee)  sell     it (Acme)  later    asserted",
        "she (Ann Lee)  move to  Oslo                asserted",
    ]


def test_a_name_ends_in_no_preposition():
    parts = [(0, 0, "B-person", 0.9), (1, 1, "I-person", 0.9), (2, 2, "I-person", 0.7)]
    assert _predicted(parts, ["NNP", "NNP", "IN"]) == [(0, 2, "person")]


def test_a_row_for_each_mention(en):
    rows = list(tds.entities(en(STORY)))
    assert [(r["text"], r["form"], r["type"], r["entity"]) for r in rows] == [
        ("Ann Lee", "name", "person", 1), ("Acme", "name", "organization", 2), ("1998", "noun", "time", 3),
        ("Lee", "name", "person", 1), ("it", "pronoun", "organization", 2), ("she", "pronoun", "person", 1),
        ("Oslo", "name", "place", 4),
    ]  # fmt: skip
    assert all(STORY[r["start"] : r["end"]] == r["text"] for r in rows)
    first = en(STORY).entities[0]
    assert (first.name, [each.text for each in first.mentions]) == (
        "Ann Lee",
        ["Ann Lee", "Lee", "she"],
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The food was cold. We sent it back.", "The food=food; We=None; it=food"),
        ("Mr. Bennet thanked Mrs. Bennet. She smiled at him.", "Bennet=Mr. Bennet; Bennet=Mrs. Bennet; She=Mrs. Bennet; him=Mr. Bennet"),
        ("Ann Lee met Tom Lee. Then Lee left.", ""),
        ("The World Health Organization met. The WHO then voted.", "WHO=World Health Organization"),
        ("Acme Holdings Ltd. grew. Later Acme failed.", "Acme=Acme Holdings Ltd."),
        ("Ann Lee, the minister, spoke. The minister left.", "the minister=Ann Lee; The minister=Ann Lee"),
        ('"I sold the farm," Ann Lee said. "We are rich."', "I=Ann Lee; the farm=farm; We=Ann Lee"),
        ('Tom Roe sighed. "I lost," he said.', "I=Tom Roe; he=Tom Roe"),
        ("It rains. She left.", "She=None"),
    ],
)  # fmt: skip
def test_names(en, text, expected):
    assert named(en(text)) == expected


def test_what_is_said_of_somebody_keeps_its_own_name(en):
    rows = en('Ann Lee, the minister, said "The dam is safe."').sentences[0].propositions
    assert [(r.agent_name, r.patient_name, r.attribution_name) for r in rows] == [
        ("Ann Lee", "minister", None), ("Ann Lee", None, None), ("dam", None, "Ann Lee"),
    ]  # fmt: skip


def test_a_treebank_gets_what_rules_can_give(tmp_path):
    (tmp_path / "a.mrg").write_text(
        "(S (NP (NNP Mrs.) (NNP Ann) (NNP Lee)) (VP (VBD joined) (NP (NNP Acme) (NNP Corp))))\n"
        "(S (NP (PRP She)) (VP (VBD left)))\n"
    )
    rows = [(r["text"], r["type"], r["name"]) for r in tds.entities(tmp_path / "a.mrg")]
    assert rows == [("Ann Lee", "person", "Ann Lee"), ("Acme Corp", "organization", "Acme Corp"), ("She", "person", "Ann Lee")]  # fmt: skip


def test_a_chain_goes_on_from_one_section_to_the_next(en, monkeypatch):
    text = "Ann Lee founded Acme. " + "She worked hard. " * 12 + "Lee retired."
    whole = list(tds.entities(en(text)))
    monkeypatch.setattr(last_step, "_SECTION", 5)
    monkeypatch.setattr(last_step, "LONGEST", 2)
    assert list(tds.entities(en(text))) == whole and whole[-2]["name"] == "Ann Lee"


def test_saved_parses_and_workers_give_the_same_bytes(en, cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(f"{STORY}\n\nShe liked the city.\n\nTom Roe visited her. He stayed.")
    cluster.workers("all")
    command("parse", "a.txt", "-j", 1, "-o", "saved.jsonl")
    for job in ("entities", "--to", "jsonl"), ("extract", "--to", "jsonl"):
        local = command(*job, "a.txt", "-j", 1).stdout
        for how in ["saved.jsonl"], ["a.txt", "--redis", cluster.url, "--batch-size", 1]:
            assert command(*job, *how).stdout == local and "Tom Roe" in local


def test_the_spacy_pipe_fills_entities_and_chains_unless_an_earlier_pipe_has(en):
    nlp = spacy.blank("en")
    nlp.add_pipe("tds")
    doc = nlp(STORY)
    assert [(e.text, e.label_) for e in doc.ents][:3] == [("Ann Lee", "PERSON"), ("Acme", "ORG"), ("1998", "DATE")]  # fmt: skip
    assert [each.text for each in doc.spans["coref_clusters_1"]] == ["Ann Lee", "Lee", "she"]
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "Oslo"}])
    assert [each.label_ for each in nlp(STORY).ents] == ["X"]


def test_a_page_shows_the_sentence_that_a_name_came_from(en, page, tmp_path):
    command("extract", "-", "-o", tmp_path / "a.html", input="Ann Lee founded Acme. She retired.")
    page.goto((tmp_path / "a.html").as_uri())
    page.locator(".opener").last.click()
    assert page.inner_text(".named") == "Ann Lee is named in: Ann Lee founded Acme."
