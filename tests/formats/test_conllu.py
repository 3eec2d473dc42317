"""CoNLL-U as other programs write it, and ours when it is read back."""
# ruff: noqa: E501

from pathlib import Path

import conllu
import pytest

import tds
from support.processes import tds as command

DOGS = "1 Dogs dog NOUN NNS _ 2 nsubj _ _\n2 bark bark VERB VBP _ 0 root _ _\n\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="a.conllu"):
    lines = (each if each[:1] == "#" else each.replace(" ", "\t") for each in text.split("\n"))
    Path(name).write_text("\n".join(lines))
    return name


def subjects(path, *fields):
    return [tuple(row[f] for f in fields) for row in tds.search(path, block="role=subject")]


def test_records_go_round_whole(en):
    Path("a.csv").write_text('year,text\n1990,"Tom left.  We didn\'t."\n2000,\n2010, They ran.\n')
    command("parse", "a.csv", "-j", 1, "-o", "a.conllu")
    fields = "source", "year", "sentence", "start", "end", "sentence_text"
    with pytest.warns(UserWarning, match="no text"):
        assert subjects("a.conllu", *fields) == subjects("a.csv", *fields)
    with pytest.warns(UserWarning, match="no phrase trees"):
        counts = [(row["year"], row["W"]) for row in tds.stats("a.conllu")]
    assert counts == [("1990", 5), ("2000", 0), ("2010", 2)]


def test_documents_and_sentences_keep_their_ids():
    text = f"# newdoc id = a\n# sent_id = a-1\n{DOGS}{DOGS}# newdoc id = b\n# sent_id = b-1\n{DOGS}"
    rows = [
        (r["doc_id"], r.get("sent_id"), r["sentence"])
        for r in tds.search(saved(text), block="role=subject")
    ]
    assert rows == [("a", "a-1", 1), ("a", None, 2), ("b", "b-1", 1)]


def test_a_multiword_token_keeps_the_text():
    rows = (
        "1 Il il PRON _ _ 2 nsubj _ _\n2 parle parler VERB _ _ 0 root _ _\n3-4 du _ _ _ _ _ _ _ _\n"
    )
    rows += (
        "3 de de ADP _ _ 5 case _ _\n4 le le DET _ _ 5 det _ _\n5 chat chat NOUN _ _ 2 obl _ _\n"
    )
    for comment in "", "# text = Il parle du chat\n":
        [row] = tds.search(saved(comment + rows), block="role=adverbial")
        found = row["text"], row["start"], row["end"], row["sentence_text"]
        assert found == ("du chat", 9, 16, "Il parle du chat")


@pytest.mark.parametrize(
    ("misc", "text"), [("CorrectSpaceAfter=No", "Dogs bark"), ("Gloss=x|SpaceAfter=No", "Dogsbark")]
)
def test_misc_is_read_as_fields(misc, text):
    assert subjects(saved(DOGS.replace("nsubj _ _", f"nsubj _ {misc}")), "sentence_text") == [
        (text,)
    ]


@pytest.mark.parametrize(
    "text",
    [
        DOGS.replace("NOUN", "_").replace("VERB", "_"),
        DOGS.replace("NOUN NNS", "NNS _").replace("VERB VBP", "VBP _"),
        "1 Dogs dog NNS O 2 nsubj\n2 bark bark VBP O 0 ROOT\n",
        "# global.columns = ID FORM UPOS HEAD DEPREL X:Y\n1 Dogs NOUN 2 nsubj *\n2 bark VERB 0 root *\n",
    ],
    ids=["no UPOS", "Penn tags as UPOS", "CoreNLP", "CoNLL-U Plus"],
)
def test_other_columns_give_the_same_structure(text):
    for name in "b.conll", "b.txt":
        [found], [clean] = tds.read_structures(saved(text, name)), tds.read_structures(saved(DOGS))
        assert found.root == clean.root and found.words == clean.words


def test_a_table_with_no_tags_is_refused():
    bare = saved(DOGS.replace("NOUN NNS", "_ _").replace("VERB VBP", "_ _"))
    assert "a.conllu:1: " in command("stats", bare, status=1).stderr


def test_features_come_from_tags_and_lemmas():
    tree = "(S (NP (PRP She)) (VP (VBZ 's) (VP (VBN routed) (NP (JJR older) (NNS calls)))))"
    [words] = conllu.parse(command("convert", "-", "--to", "ud", input=tree).stdout)
    assert [word["lemma"] for word in words] == ["she", "have", "route", "old", "call"]
    assert words[0]["feats"]["Gender"] == "Fem" and words[1]["feats"]["Person"] == "3"
    assert [word["feats"] for word in words[3:]] == [{"Degree": "Cmp"}, {"Number": "Plur"}]
