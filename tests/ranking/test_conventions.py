"""The default parser follows the Penn guidelines where MASC does not. The cases are
model-labelled."""
# ruff: noqa: E501

import pytest

TAGS = [
    ("1987", "CD", ["The mill closed in 1987.", "By 1987 it was gone.", "It dates from May 1987."]),
    ("which", "WDT", ["We fixed the roof, which leaked.", "The car which I sold was red.", "He lied, which hurt."]),
    ("PM", "NN", ["We met at 4 PM.", "The shop opens at 2:30 PM today.", "Call me before 9 PM."]),
    ("nt", "RB", ["it doesnt work", "I cant go there.", "they wont come back"]),
    ("m", "VBP", ["im late again", "sorry, im not sure"]),
    ("re", "VBP", ["theyre very nice", "I think youre right."]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("word", "tag", "text"), [(*row[:2], each) for row in TAGS for each in row[2]]
)
def test_a_tag(en, word, tag, text):
    assert (word, tag) in en(text).sentences[0].tree.pos()


@pytest.mark.parametrize(
    "text", ["She was eager to start.", "We are happy to help.", "He is proud of it."]
)
def test_an_adjective_and_its_complement_are_one_phrase(en, text):
    [phrase] = en(text).sentences[0].phrases("ADJP")
    assert phrase.children[0].label == "JJ" and len(phrase.children) == 2


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ('"Not yet," replied her aunt.', "her aunt"),
        ("“Where is the key?” asked the old man.", "the old man"),
        ('"We will appeal," said a lawyer for the firm.', "a lawyer for the firm"),
        ('"Run!" shouted Tom.', "Tom"),
    ],
)
def test_a_speaker_after_the_verb_is_its_subject(en, text, speaker):
    [sentence] = en(text).sentences
    assert sentence.tree[0].label() == "SINV"
    assert sentence.blocks()[0].frame.subject.text == speaker
