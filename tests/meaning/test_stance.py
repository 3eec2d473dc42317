"""Whether the text says that it is so. The trees and the expected values are model-labelled."""
# ruff: noqa: E501

import pytest

import tds
from support.propositions import holding, said

CASES = [
    ('The lid did not close.', 'close negated'),
    ('It doesnt work.', 'work negated'),
    ('The fan no longer turns.', 'turn negated'),
    ('Nobody called us.', 'call negated'),
    ('We found no errors.', 'find negated'),
    ('Neither Ann nor Tom came.', 'come negated'),
    ('She left without paying the bill.', 'leave; pay negated'),
    ('He not only sings songs but also dances the tango.', 'sing; dance'),
    ('It may not fit or work.', 'fit negated may; work negated may'),
    ('It rarely works.', 'work rarely'),
    ('You have to pay.', 'pay have to'),
    ('We must wash and dry the cups.', 'wash must; dry must'),
    ('We left because it rained.', 'leave; rain'),
    ('Ann said that the lid broke.', 'say; break reported by Ann'),
    ("I don't think it works.", 'think negated; work negated reported by I'),
    ('Acme denied that it sold the data.', 'deny; sell negated reported by Acme'),
    ('According to Ann, the lid broke.', 'break reported by Ann'),
    ('If it rains, we will stay.', 'rain conditional; stay will conditional'),
    ('We will go unless it rains.', 'go will conditional; rain conditional'),
    ('Did the lid break?', 'break question'),
    ('I wonder whether it works.', 'wonder; work question'),
    ('Close the door.', 'close request'),
    ("Don't touch the stove.", 'touch negated request'),
    ('I want to buy a car.', 'want; buy unrealised'),
    ('He failed to fix the leak.', 'fail; fix unrealised'),
    ('She refused to pay.', 'refuse; pay unrealised'),
    ('He managed to fix the leak.', 'manage; fix'),
    ('She went out to buy milk.', 'go out; buy unrealised'),
    ('Tom paid or Ann stole it.', 'pay unrealised; steal unrealised'),
    ('I wish it worked.', 'wish; work unrealised'),
    ('The firm that Acme may buy makes lids.', 'buy may; make'),
    ('Ann said that Tom, who owns the shop, lied.', 'say; own reported by Ann; lie reported by Ann'),
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_how_the_text_holds_it(en, text, expected):
    assert said(en(text), holding) == expected


def test_a_triple_is_held_as_its_clause_is(en):
    for text, _ in CASES:
        [sentence] = en(text).sentences
        assert {*map(holding, sentence.triples)} <= {*map(holding, sentence.propositions)}, text


def test_a_condition_with_no_if(tmp_path):
    condition = "(SBAR-ADV (SINV (VBD Had) (NP (PRP we)) (VP (VBN known))))"
    (tmp_path / "a.mrg").write_text(
        f"(S {condition} (, ,) (NP (PRP we)) (VP (MD would) (VP (VB have) (VP (VBN left)))))"
    )
    [document] = tds.read_documents(tmp_path / "a.mrg")
    assert said(document, holding) == "know conditional; leave would conditional"


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(S (NP (NN Restaurant)) (RB not) (VP (TO to) (VP (VB recommend))))", "recommend negated unrealised"),
        ("(S (SBAR (IN If) (S (NP (PRP it)) (VP (VBD were) (S (VP (TO to) (VP (VB break))))))) (NP (PRP we)) (VP (MD would) (VP (VB pay))))", "break be to conditional; pay would conditional"),
        ("(S (NP (PRP We)) (VP (VBP need) (RB not) (VP (VB decide) (NP (PRP it)))))", "decide negated need"),
        ("(S (NP (PRP We)) (VP (MD must) (VP (VB have) (NP (NN notice) (SBAR (IN that) (S (NP (PRP he)) (VP (VBZ complains))))))))", "have must; complain unrealised"),
        ("(S (NP (PRP I)) (VP (MD would) (VP (VB sleep) (SBAR (WHADVP (RB whenever)) (S (NP (PRP I)) (VP (VBD wanted) (NP (NN rest))))))))", "sleep would; want conditional"),
        ("(SINV (`` ``) (SBARQ (WHADVP (WRB How)) (SQ (VBP do) (NP (PRP you)) (VP (VB like) (NP (PRP it)))) (. ?)) ('' '') (VP (VBD laughed)) (NP (NNP Tom)))", "like question by Tom; laugh"),
        ("(S (NP (NNS Tables)) (VP (VBD were) (ADJP (JJ small)) (SBAR (S (NP (NNS waiters)) (VP (VBD ran))))))", "be; run"),
        ("(S (S (NP (NNP Ann)) (VP (VBD shouted) (ADVP (RB loudly)))) (CC and) (`` ``) (S (NP (PRP it)) (VP (VBD broke))) ('' ''))", "shout; break reported by Ann"),
    ],
)  # fmt: skip
def test_from_a_tree(tmp_path, tree, expected):
    (tmp_path / "a.mrg").write_text(tree)
    [document] = tds.read_documents(tmp_path / "a.mrg")
    assert said(document, holding) == expected
