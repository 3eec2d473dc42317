import pytest
import spacy
from spacy.tokens import DocBin

import tds

TEXT = "The old  dog slept.\n\nAnn and Tom put the keys on the table."


@pytest.fixture(scope="module")
def nlp(en):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("tds")
    return nlp


def test_spans_have_benepars_attributes(nlp):
    first, _ = (doc := nlp(TEXT)).sents
    assert first._.parse_string == "(S (NP (DT The) (JJ old) (NN dog)) (VP (VBD slept)) (. .))"
    subject, verb, stop = first._.children
    assert [each._.labels for each in (first, subject, verb, stop)] == [
        ("S",),
        ("NP",),
        ("VP",),
        (),
    ]
    assert subject.text == "The old  dog" and doc[0]._.parent.text == subject.text
    assert [each.text for each in subject._.constituents] == [subject.text, "The", "old", "dog"]
    assert first._.parent is None and doc[:2]._.parse_string is None
    assert doc[0]._.parse_string == "(DT The)"


def test_phrases_and_blocks_survive_batches_and_storing(nlp):
    docs = list(nlp.pipe(["", TEXT, " ", TEXT], batch_size=3))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    doc = list(DocBin().from_bytes(stored).get_docs(nlp.vocab))[3]
    second = list(doc.sents)[1]
    assert [p.text for p in second._.phrases if p.label_ == "NP"][-2:] == ["the keys", "the table"]
    assert ("Ann and Tom", "subject") in [(block.text, block.role) for block in second._.blocks]
    assert second._.tree == doc._.tds.sentences[1].tree[0] == list(nlp(TEXT).sents)[1]._.tree


def test_sentences_are_asked_for(en):
    nlp = spacy.blank("en")
    nlp.add_pipe("tds")
    with pytest.raises(tds.InputError, match="sentencizer"):
        nlp(TEXT)
