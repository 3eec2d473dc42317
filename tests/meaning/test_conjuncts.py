"""The trees and the expected sentences are model-labelled."""
# ruff: noqa: E501

import json

import pytest

import tds
from support.processes import tds as command

BOTH = "(NP (NNP Ann) (CC and) (NNP Tom))"
CUPS = "(S (NP (NNP Ann)) (VP (VBD washed) (CC and) (VBD dried) (NP (DT the) (NNS cups))) (. .))"
FRUIT = "(S (NP (PRP We)) (VP (VBD ate) (NP (DT an) (ADJP (JJ old) (CC and) (JJ red)) (NN apple))) (. .))"


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (CUPS, "Ann washed the cups.|Ann dried the cups."),
        ("(NP (DT a) (NN dog) (CC and) (NNS cats))", "a dog and cats"),
        (FRUIT, "We ate an old apple.|We ate a red apple."),
        ("(S (NP (CC Both) (NP (DT the) (NN cat)) (CC and) (NP (PRP I)) (CC and) (NP (DT the) (NNS dogs))) (VP (VBP are) (ADJP (JJ wet))) (. .))", "The cat is wet.|I am wet.|The dogs are wet."),
        (f"(S {BOTH} (VP (VBP sing) (CC and) (VBP fly)) (. !))", "Ann sings!|Ann flies!|Tom sings!|Tom flies!"),
        (f"(S {BOTH} (VP (VBP are) (NP (NNS actors))))", "Ann is an actor|Tom is an actor"),
        (f"(SQ (VBP Do) {BOTH} (VP (VB swim)) (. ?))", "Does Ann swim?|Does Tom swim?"),
        ("(S (S (NP (PRP It)) (VP (VBD rained))) (, ,) (CC but) (S (NP (PRP we)) (VP (VBD left))) (. .))", "It rained.|We left."),
        ("(S (NP (PRP I)) (VP (VBP like) (NP (NN tea) (, ,) (NN milk) (, ,) (CC and) (NN rum))) (. .))", "I like tea.|I like milk.|I like rum."),
        (f"(S (NP (PRP I)) (VP (VBD sat) (PP (IN between) {BOTH})))", "I sat between Ann and Tom"),
        (f"(S {BOTH} (VP (VBD left) (ADVP (RB together))))", "Ann and Tom left together"),
        (f"(S {BOTH} (VP (VBP like) (NP (DT each) (JJ other))))", "Ann and Tom like each other"),
        ("(NP (RB not) (CD one) (CC but) (CD two))", "not one but two"),
        ("(S (S (NP (NN tea)) (VP (VBD was) (VP (VBN made)))) (CC and) (S (NP (NN rum)) (VP (VBN poured))))", "tea was made and rum poured"),
        ("(S (NP (PRP I)) (VP (VP (VBD cut)) (CC and) (VP (VBD ate) (NP (PRP it)))))", "I cut it|I ate it"),
        ("(S (NP (PRP I)) (VP (VP (VBD sat)) (CC and) (VP (VBD ate) (NP (PRP it)))))", "I sat|I ate it"),
        ("(NP (CD 60) (NNS cards) (CC and) (NNS guides))", "60 cards and guides"),
        ("(S (NP (PRP I)) (VP (VP (VBD sat)) (CC and) (ADVP (RB later)) (VP (VBD left))))", "I sat|I later left"),
        (f"(S {BOTH} (VP (VBD hurt) (NP (PRP themselves))))", "Ann and Tom hurt themselves"),
        (f"(S {BOTH} (VP (VBP are) (NP (NNS friends))))", "Ann and Tom are friends"),
        ("(S (NP (PRP She)) (VP (VBD gave) (NP (NNP Tom)) (NP (NP (DT a) (NN book)) (CC and) (NP (NNP Ann)) (NP (DT a) (NN pen)))))", "She gave Tom a book and Ann a pen"),
        (f"(S {BOTH} (VP (VBD met)))", "Ann and Tom met"),
        ("(S (NP (CC Neither) (NNP Ann) (CC nor) (NNP Tom)) (VP (VBD left)))", "Neither Ann nor Tom left"),
        ("(S (NP (NNP Ann) (CC or) (NNP Tom)) (VP (VBD left)))", "Ann or Tom left"),
        ("(S (NP (NP (NNP Rex)) (, ,) (NP (DT the) (NN dog)) (, ,)) (VP (VBD left)))", "Rex, the dog, left"),
    ],
)  # fmt: skip
def test_a_sentence(tree, expected, tmp_path):
    (tmp_path / "a.mrg").write_text(tree)
    assert [row["text"] for row in tds.split_conjuncts(tmp_path / "a.mrg")] == expected.split("|")


def test_or_when_asked_and_the_limit():
    tree = "(S (NP (CC Either) (NNP Ann) (CC or) (NNP Tom) (CC or) (NNP Bo)) (VP (VBD left)))"
    done = command("split-conjuncts", "-", "--or", "--limit", 2, input=tree)
    assert done.stdout == "Ann left\nTom left\n" and "over 2 sentences" in done.stderr


def test_from_text_each_has_the_offsets_of_its_parts(en):
    text = "Ann washed and dried the cups."
    lines = command("split-conjuncts", "-", "--to", "jsonl", input=text).stdout.splitlines()
    parts = [[text[start:end] for start, end in json.loads(line)["parts"]] for line in lines]
    assert parts == [["Ann washed", "the cups."], ["Ann", "dried the cups."]]


def test_brackets_that_were_always_empty_stay():
    tree = "(S (VP (VB Call) (NP (NN f) (-LRB- -LRB-) (-RRB- -RRB-))))"
    assert command("split-conjuncts", "-", input=tree).stdout == "Call f ()\n"
