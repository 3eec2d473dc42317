"""Who did what to whom. The trees and the expected frames are model-labelled."""
# ruff: noqa: E501

import pytest

import tds
from support.processes import tds as command
from support.propositions import frame, said

FROM_TEXT = [
    ('The firm was bought by Acme.', 'Acme|buy|the firm'),
    ('Ann was given a medal.', '|give|a medal|Ann'),
    ('Tom gave the book to Ann.', 'Tom|give|the book|Ann'),
    ('The dog that bit me ran.', 'the dog|bite|me; the dog that bit me|run'),
    ('Letters sent by Tom arrived.', 'Tom|send|letters; letters sent by Tom|arrive'),
    ('People living here vote.', 'people|live; people living here|vote'),
    ('What did she say he broke?', 'she|say|he broke what; he|break|what'),
    ('This is the man I relied on.', 'this|be|the man I relied on; I|rely on|the man'),
    ('Ann promised Tom to call.', 'Ann|promise|to call|Tom; Ann|call'),
    ('Ann seems to like tea.', 'Ann|seem|to like tea; Ann|like|tea'),
    ('Ann told Tom to call.', 'Ann|tell|to call|Tom; Tom|call'),
    ('We saw him leave.', 'we|see|him leave; him|leave'),
    ('Leaving the room, Ann locked the door to keep it safe.', 'Ann|leave|the room; Ann|lock|the door; Ann|keep|it safe'),
    ('They gave the plan up.', 'they|give up|the plan'),
    ('It belongs to us.', 'it|belong to|us'),
    ('There is a leak.', '|be|a leak'),
    ('It is odd that he left.', 'that he left|be|odd; he|leave'),
    ('Rex, our dog, is old.', 'Rex|be|our dog; Rex|be|old'),
    ('Ann and Tom washed and dried the cups.', 'Ann|wash|the cups; Tom|wash|the cups; Ann|dry|the cups; Tom|dry|the cups'),
    ('Ann and Tom met.', 'Ann and Tom|meet'),
    ('"It broke," said Ann.', 'it|break; Ann|say|It broke'),
    ('The lid, which Acme had promised to replace, never closed.', 'Acme|promise|to replace the lid; Acme|replace|the lid; the lid|close'),
    ('The game was called off by the referee.', 'the referee|call off|the game'),
    ('Tom and Ann hurt themselves.', 'Tom and Ann|hurt|themselves'),
]  # fmt: skip
FROM_TREES = [
    ("(S (NP (PRP I)) (VP (VBD told) (NP (NNP Ann))))", "I|tell||Ann"),
    ("(S (NP (PRP It)) (VP (VBD was) (VP (VBN made) (PP (PP (IN by) (NP (NNP Ann))) (CC and) (PP (IN by) (NP (NNP Tom)))))))", "Ann|make|it; Tom|make|it"),
    ("(S (NP (PRP We)) (VP (VBD got) (NP (NN permission)) (S (VP (TO to) (VP (VB leave))))))", "we|get|permission; we|leave"),
    ("(S (NP (PRP We)) (VP (VBD put) (PRT (RP up)) (PP (IN with) (NP (DT the) (NN noise)))))", "we|put up with|the noise"),
    ("(S (NP (PRP He)) (VP (VBD was) (VP (VBN tired) (PP (IN by) (NP (DT a) (JJ long) (NN day))))))", "a long day|tire|he"),
    ("(S (NP (PRP We)) (VP (VBD made) (S (NP (PRP it)) (ADJP (JJ clear)) (SBAR (IN that) (S (NP (PRP he)) (VP (VBD left)))))))", "we|make|that he left; he|leave"),
    ("(S (NP (PRP It)) (VP (VBD broke)) (: :) (S (NP (PRP we)) (VP (VBD wept))))", "it|break; we|weep"),
    ("(S (NP (NP (DT The) (NN phone)) (SBAR (S (NP (PRP I)) (VP (VBD bought))))) (VP (VBD broke)))", "I|buy|the phone; the phone I bought|break"),
    ("(S (NP-SBJ (NP (DT The) (NN phone)) (SBAR (WHNP-1 (-NONE- 0)) (S (NP-SBJ (PRP I)) (VP (VBD bought) (NP (-NONE- *T*-1)))))) (VP (VBD broke)))", "I|buy|the phone; the phone I bought|break"),
    ("(S (S (NP (NNP Ann)) (VP (VBD ordered) (NP (NN tea)))) (CC and) (S (NP (NNP Tom)) (NP (NN coffee))))", "Ann|order|tea; Tom|order|coffee"),
    ("(S (NP (PRP She)) (VP (VP (VBD gave) (NP (NNP Tom)) (NP (DT a) (NN book))) (CC and) (VP (NP (NNP Ann)) (NP (DT a) (NN pen)))))", "she|give|a book|Tom; she|give|a pen|Ann"),
    ("(S (NP-SBJ-1 (NNP Ann)) (VP (VBD tried) (S (NP-SBJ (-NONE- *PRO*-1)) (VP (TO to) (VP (VB call))))))", "Ann|try|to call; Ann|call"),
]  # fmt: skip


def conllu(*rows):
    """Each row is a form, a lemma, a part of speech, a head and a relation."""
    lines = (
        "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *row.split())
        for n, row in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def document(tmp_path, content):
    (tmp_path / "given").write_text(content)
    [found] = tds.read_documents(tmp_path / "given")
    return found


@pytest.mark.parametrize(("text", "expected"), FROM_TEXT)
def test_from_text(en, text, expected):
    assert said(en(text), frame) == expected


@pytest.mark.parametrize(("tree", "expected"), FROM_TREES)
def test_from_a_treebank_with_or_without_traces(tmp_path, tree, expected):
    assert said(document(tmp_path, tree), frame) == expected


def test_english_ud_gives_the_frames_of_its_text(en, tmp_path):
    texts = [text for text, _ in FROM_TEXT]
    written = command("parse", "-", "-j", 1, "--to", "ud", input="\n\n".join(texts)).stdout
    assert said(document(tmp_path, written), frame) == "; ".join(row[1] for row in FROM_TEXT)


def test_another_language_gives_what_its_relations_say_and_no_more(tmp_path):
    rows = ["La le DET 2 det", "firme firme NOUN 4 nsubj:pass", "est être AUX 4 aux:pass"]
    rows += ["achetée acheter VERB 0 root", "par par ADP 6 case", "Acme Acme PROPN 4 obl:agent"]
    [row] = document(tmp_path, conllu(*rows)).sentences[0].propositions
    assert (frame(row), row.voice) == ("Acme|acheter|La firme", "passive")
    assert row.status is row.negated is row.confidence is None


def test_a_row_keeps_the_texts_words_and_has_their_places(en):
    text = "Hi.  Ann washed and dried the cups in May."
    _, row = en(text).sentences[1].propositions
    assert (row.subject, row.relation, row.object, row.adjuncts) == (
        "Ann",
        "dried",
        "the cups",
        ["in May"],
    )
    for name in "subject", "relation", "object", "agent", "patient":
        assert [text[start:end] for start, end in row.offsets[name]] == [getattr(row, name)]
    assert row.offsets["adjuncts"] == [[[35, 41]]]


def test_triples_are_the_shortest_facts(en):
    [sentence] = en("Ann sold her car to Tom in May.").sentences
    assert [(row.subject, row.relation, row.object) for row in sentence.triples] == [
        ("Ann", "sold", "her car"),
        ("Ann", "sold her car to", "Tom"),
        ("Ann", "sold her car in", "May"),
    ]


def test_a_rows_confidence_is_its_own(en):
    [sentence] = en("It rained, and the old man the boats by the dock with ropes.").sentences
    first, *others = (row.confidence for row in sentence.propositions)
    assert sentence.confidence < first <= 1 and all(0 <= other < first for other in others)


def test_one_query_finds_a_fact_in_any_wording(en):
    texts = "Acme bought the firm. The firm was bought by Acme. The firm that Acme bought failed."
    others = "The firm bought Acme. Acme wants to buy the firm. Acme never bought the firm."
    query = "lemma=buy agent=Acme patient=firm status=asserted negated=false"
    assert [row["sentence"] for row in tds.search(en(f"{texts} {others}"), block=query)] == [
        1,
        2,
        3,
    ]


def test_the_added_links_are_drawn_and_are_enhanced_dependencies(en):
    text = "The dog that bit me tried to run."
    written = command("parse", "-", "-j", 1, "--to", "ud", input=text).stdout
    links = {row[1]: row[8] for line in written.splitlines() if len(row := line.split("\t")) > 1}
    assert (links["dog"], links["that"]) == ("4:nsubj|6:nsubj|8:nsubj:xsubj", "2:ref")
    assert "agent" not in command("draw", "-", input=written).stdout
    assert "run: agent dog" in command("draw", "-", "--deep", input=written).stdout
