import pickle
import subprocess
import sys

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin

TEXT = "The old  dog slept.\n\nAnn and Tom put the keys on the table."


@pytest.fixture(scope="module")
def nlp(en):
    nlp = spacy.blank("en")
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


def check_annotations(doc, vocab):
    assert [each.text.strip() for each in doc.sents] == TEXT.split("\n\n")
    assert [chunk.text for chunk in doc.noun_chunks] == [
        "The old  dog",
        "Ann",
        "Tom",
        "the keys",
        "the table",
    ]
    matcher, verb = (
        DependencyMatcher(vocab),
        {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "put", "POS": "VERB"}},
    )
    patient = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "it", "RIGHT_ATTRS": {"DEP": "dobj"}}
    matcher.add("putting", [[verb, patient]])
    assert [doc[word].text for _, (_, word) in matcher(doc)] == ["keys"]
    assert ">nsubj<" in displacy.render(doc)
    assert [(each.agent, each.lemma) for each in doc._.propositions][1:] == [
        ("Ann", "put"),
        ("Tom", "put"),
    ]


def test_spacys_own_tools_work_also_in_two_processes_and_after_storing(nlp):
    docs = [nlp(TEXT), *nlp.pipe([TEXT] * 2, n_process=2, batch_size=1)]
    stored = DocBin(docs=docs[:1], store_user_data=True).to_bytes()
    for doc in [*docs, *DocBin().from_bytes(stored).get_docs(nlp.vocab)]:
        check_annotations(doc, nlp.vocab)


def test_what_an_earlier_pipe_has_set_stays(nlp):
    doc = Doc(
        nlp.vocab, ["Dogs", "bark", "cats", "purr"], lemmas=[*"abcd"], sent_starts=[1, 0, 1, 0]
    )
    assert [(token.lemma_, token.head.i) for token in nlp(doc)] == [
        ("a", 1),
        ("b", 1),
        ("c", 3),
        ("d", 3),
    ]


def test_parses_follow_their_sentences_when_documents_are_cut_joined_and_merged(nlp):
    purrs = "(S (NP (DT The) (NN cat)) (VP (VBZ purrs)) (. .))"
    second = list(nlp("The dog slept. The cat purrs.").sents)[1].as_doc(copy_user_data=True)
    assert second[:]._.parse_string == purrs
    joined = Doc.from_docs([nlp("New York is big."), nlp("The cat purrs.")])
    with joined.retokenize() as retokenizer:
        retokenizer.merge(joined[:2])
    first, second = joined.sents
    assert [each.text for each in first._.constituents][1:] == [
        "New York",
        "is big",
        "is",
        "big",
        ".",
    ]
    assert second._.parse_string == purrs


def test_a_pickled_pipeline_works_in_a_new_process(nlp):
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)('It rains.')[0]._.parse_string)"
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(nlp))
        == b"(NP (PRP It))\n"
    )


def test_a_preset_start_is_kept_and_the_rest_is_still_split(nlp):
    doc = nlp.make_doc("Notes Ann left. Tom stayed. Bo won.")
    doc[1].is_sent_start, doc[7].is_sent_start = True, False
    assert [each.text for each in nlp(doc).sents] == ["Notes", "Ann left.", "Tom stayed. Bo won."]


def test_an_error_handler_is_told_of_a_bad_document_and_the_others_go_on(en):
    nlp, failed = spacy.blank("en"), []
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("tds")
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(map(len, docs)))
    texts = "Ann left.", "word " * 10_001, "Tom stayed."
    assert [doc.text for doc in nlp.pipe(texts)] == [texts[0], texts[2]] and failed == [10_001]


def test_a_new_process_reads_a_docbin_without_a_model(nlp, tmp_path):
    DocBin(store_user_data=True, docs=[nlp("Ann left.")]).to_disk(tmp_path / "a.spacy")
    program = (
        "import sys, spacy, tds; tds.add_spacy_attributes();"
        "[doc] = spacy.tokens.DocBin().from_disk(sys.argv[1]).get_docs(spacy.vocab.Vocab());"
        "print(doc._.propositions[0].lemma, 'onnxruntime' in sys.modules)"
    )
    command = sys.executable, "-c", program, tmp_path / "a.spacy"
    assert subprocess.check_output(command, text=True) == "leave False\n"
