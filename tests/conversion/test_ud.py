"""Universal Dependencies, in and out. The small analyses are model-labelled."""
# ruff: noqa: E501

import json
import lzma
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import conllu
import pytest

import tds
from support.lists import TREEBANK
from support.processes import tds as command
from tds.formats.parses import read_parses, write_parse

CUPS = "Ann PROPN 2 nsubj, washed VERB 0 root, and CCONJ 4 cc, dried VERB 2 conj, the DET 6 det, cups NOUN 2 obj"
CUPS_TREE = "(S (NP (NNP Ann)) (VP (VBD washed) (CC and) (VBD dried) (NP (DT the) (NNS cups))))"


def sentence(short):
    rows = [[*row.split(), "_"][:5] for row in short.split(", ")]
    return (
        "# sent_id = s1\n"
        + "".join(
            f"{n}\t{form}\t{form}!\t{upos}\t_\tA=b\t{head}\t{relation}\t{enhanced}\t_\n"
            for n, (form, upos, head, relation, enhanced) in enumerate(rows, 1)
        )
        + "\n"
    )


def shown(structure, block):
    own = sorted(block.content + block.functional + block.conjunctions)
    words = [structure.words[n].upper() if n in block.content else structure.words[n] for n in own]
    below = [f"={shown(structure, each)}" for each in block.conjuncts]
    below += [f"{each.role}:{shown(structure, each)}" for each in block.dependents]
    return f"[{' '.join(words + below)}]"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (CUPS, "[and =[WASHED] =[DRIED] subject:[ANN] object:[the CUPS]]"),
        (
            "we PRON 3 nsubj 3:nsubj, often ADV 3 advmod 3:advmod|5:advmod, sing VERB 0 root 0:root, or CCONJ 5 cc 5:cc, go VERB 3 conj 3:conj",
            "[or =[SING subject:[WE]] =[GO] adverbial:[OFTEN]]",
        ),
        (
            "it PRON 5 nsubj, has AUX 5 aux, been AUX 5 cop, very ADV 5 advmod, hot ADJ 0 root",
            "[has BEEN subject:[IT] predicative:[HOT modifier:[VERY]]]",
        ),
        (
            "because ADP 3 case, of ADP 1 fixed, Ann PROPN 0 root, Lee PROPN 3 flat:name, the DET 6 det, cook NOUN 3 appos",
            "[because of =[ANN LEE] =[the COOK]]",
        ),
        (
            "a X 0 root, and CCONJ 3 cc, b X 1 conj, or CCONJ 5 cc, c X 3 conj",
            "[and =[A] =[or =[B] =[C]]]",
        ),
        ("but CCONJ 2 cc, go VERB 0 root", "[but =[GO]]"),
    ],
)
def test_a_conversion(short, expected):
    Path("a.conllu").write_text(sentence(short))
    [structure] = tds.read_structures("a.conllu")
    assert shown(structure, structure.root) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t6\tdet", "\t7\tdet", "a:6: the head 7 is out of range"),
        ("\t2\tobj", "\t5\tobj", "a:6: the heads make a cycle"),
        ("\tPROPN", "", "a:2: expected 10 columns"),
        ("\t2\tnsubj", "\t_\tnsubj", "a:2: the head must be a number"),
        ("\t2\tobj", "\t0\tobj", "a:7: a second root"),
        ("3\tand", "1\tand", "a:4: expected word 3"),
        ("\t", " ", "a:2: expected 10 columns"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(old, new, message):
    Path("a").write_text(sentence(CUPS).replace(old, new))
    assert message in command("convert", "a", status=1).stderr


def test_every_command_takes_ud_and_keeps_its_annotation():
    more = "1-2\tAnnwashed" + "\t_" * 8 + "\n1\t"
    text = sentence(CUPS).replace("1\t", more, 1).replace("\n\n", "\n6.1" + "\t_" * 9)
    Path("a").write_text(text.replace("\tcups\t", "\t茶 杯\t"))
    command("convert", "a", "-o", "a.jsonl")
    command("convert", "a.jsonl", "--to", "conllu", "-o", "own")
    assert command("convert", "own").stdout == Path("a.jsonl").read_text()
    [own] = conllu.parse(Path("own").read_text())
    assert (own.metadata["sent_id"], own[5]["lemma"], own[5]["feats"]) == (
        "s1",
        "cups!",
        {"A": "b"},
    )
    assert "茶 杯" in command("draw", "a").stdout
    assert [row["text"] for row in tds.search("a", block="lemma=cups!")] == ["the 茶 杯"]
    assert "needs a phrase tree" in command("search", "a", "--tree", "NP", status=1).stderr
    done = command("stats", "a", "--to", "jsonl")
    assert [json.loads(done.stdout)[n] for n in ("W", "C", "junctions")] == [6, None, 1]
    done = command("split-conjuncts", "a")
    assert done.stdout.endswith("Ann dried the 茶 杯\n") and "English" in done.stderr


def test_either_kind_of_parser_is_judged_by_the_other():
    Path("a.conllu").write_text(sentence(CUPS))
    Path("a.mrg").write_text(CUPS_TREE)
    for files in ("a.conllu", "a.mrg"), ("a.mrg", "a.conllu"):
        scores = json.loads(command("evaluate", *files, "--json").stdout)
        assert [scores[n] for n in ("bds", "bas", "jds", "f1", "tagging_accuracy")] == [100] * 3 + [
            None
        ] * 2


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (CUPS_TREE, CUPS),
        (
            "(S (NP (PRP It)) (VP (MD will) (RB not) (VP (VB be) (PP (IN in) (NP (NP (NNP Ann) (POS 's)) (NN bag))))) (. .))",
            "It PRON 8 nsubj, will AUX 8 aux, not PART 8 advmod, be AUX 8 cop, in ADP 8 case, Ann PROPN 8 nmod:poss, 's PART 6 case, bag NOUN 0 root, . PUNCT 8 punct",
        ),
        (
            "(S (NP (EX There)) (VP (VBP are) (NP (CD two) (NNS dogs))))",
            "There PRON 2 expl, are VERB 0 root, two NUM 4 nummod, dogs NOUN 2 nsubj",
        ),
        (
            "(S (SBAR (IN If) (S (VP (VBN asked)))) (, ,) (NP (PRP we)) (VP (VBP try) (S (VP (TO to) (VP (VB go))))))",
            "If SCONJ 2 mark, asked VERB 5 advcl, , PUNCT 2 punct, we PRON 5 nsubj, try VERB 0 root, to PART 7 mark, go VERB 5 xcomp",
        ),
    ],
)
def test_a_tree_as_ud(tree, expected):
    [found] = conllu.parse(command("convert", "-", "--to", "ud", input=tree).stdout)
    assert ", ".join("{form} {upos} {head} {deprel}".format(**row) for row in found) == expected


def test_our_ud_passes_the_validator(en, data):
    text = (data / "masc/dev-text/email/21257.txt").read_text() + "\n\n( - ) ... e\u0301 $ 5"
    command("parse", "-", "--to", "ud", "-o", "parsed", input=text)
    command("convert", data / "masc/dev/blog", TREEBANK, "--to", "ud", "-o", "gold")
    for name in "parsed", "gold":
        validator = Path(sys.executable).with_name("udvalidate")
        done = subprocess.run(
            [validator, "--lang", "en", "--level", "2", name], capture_output=True
        )
        assert done.returncode == 0, done.stderr


def test_our_own_conllu_is_read_by_its_blocks(data, en):
    parses = list(read_parses([data / "masc/dev"], function_tags=True))
    parses += [sentence.parse for sentence in en("Hi,  Ann and Tom.\nGo!").sentences]
    Path("own").write_text("".join(write_parse(p, 1, "conllu") + "\n" for p in parses))
    for parse, read in zip(parses, read_parses(["own"]), strict=True):
        assert read.structure.root == parse.structure.root
        assert [b.role for b in read.structure.blocks()] == [
            b.role for b in parse.structure.blocks()
        ]
    place = replace(parse.location, before=None, after=None)  # CoNLL-U has no room for those.
    assert (read.location, read.confidence) == (place, parse.confidence)


@pytest.mark.parametrize("language", ["de", "en", "fi", "fr", "wo", "zh"])
def test_a_treebank_converts_with_all_its_words_and_coordinations(data, language):
    [path] = (data / "ud").glob(f"{language}_*")
    sentences = lzma.decompress(path.read_bytes()).decode().strip().split("\n\n")
    for text, structure in zip(sentences, tds.read_structures(path), strict=True):
        rows = [row for line in text.split("\n") if (row := line.split("\t"))[0].isdigit()]
        blocks = list(structure.blocks())
        own = [n for b in blocks for n in b.content + b.functional + b.punctuation + b.conjunctions]
        assert sorted(own) == list(range(len(rows)))
        heads = {row[6] for row in rows if row[7].split(":")[0] == "conj"}
        assert sum(block.kind == "coordination" for block in blocks) == len(heads), text


def test_a_broken_word_alone_is_no_placeholder():
    Path("gold").write_text("1\ts\ts\tX\tGW\t_\t0\troot\t_\t_\n\n")
    Path("test").write_text("(ROOT (FRAG (XX s)))\n")
    assert json.loads(command("evaluate", "gold", "test", "--json").stdout)["uas"] == 100
