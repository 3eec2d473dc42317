import json
import re

import pytest
from hypothesis import given, settings

import tds
from support.lists import EXAMPLES, TREEBANK
from support.trees import from_json, nested, notation, to_json, trees
from tds.conversion import rules
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList

RULES = {
    "a discontinuous block": ("(NP (DT an) (JJ old) (NN song))", "[an SONG [OLD]]"),
    "traces go": ("(S (NP-SBJ-1 (-NONE- *)) (VP (VB go) (NP (-NONE- *T*-1))))", "[GO]"),
    "a lone determiner": ("(S (NP (DT That)) (VP (VBZ works)))", "[WORKS [THAT]]"),
    "a lone modal": ("(S (NP (PRP I)) (VP (MD can)))", "[CAN [I]]"),
    "a fixed expression": (
        "(PP (IN in) (NP (NP (NN front)) (PP (IN of) (NP (NN us)))))",
        "[in front of US]",
    ),
    "no content word": ("(PP (IN of) (DT the) (. .))", "[of THE]"),
    "only punctuation": ("(X (. !) (. ?))", "[!]"),
    "an auxiliary": ("(VP (VBZ has) (RB often) (VP (VBN sung)))", "[has SUNG [OFTEN]]"),
    "Charniak's auxiliary": ("(VP (AUX has) (VP (VBN sung)))", "[has SUNG]"),
    "a copula": ("(VP (VBZ is) (ADJP (JJ old)))", "[IS [OLD]]"),
    "a shared auxiliary": (
        "(VP (VBZ is) (VP (VP (VBG singing)) (CC and) (VP (VBG dancing))))",
        "{is &and =[SINGING] =[DANCING]}",
    ),
    "a name": ("(NP (DT the) (NNP New) (NNP York) (NNPS Times))", "[the NEW YORK TIMES]"),
    "a name with an ampersand": ("(NP (NNP Smith) (CC &) (NNP Sons))", "[SMITH & SONS]"),
    "a run of proper nouns": ("(NP (NNP New) (NNP York) (NN taxi))", "[TAXI [NEW YORK]]"),
    "a small clause": ("(VP (VBD saw) (S (NP (PRP him)) (VP (VB go))))", "[SAW [HIM] [GO]]"),
    "adverb before adjective": ("(NP (RB very) (JJ old) (NN song))", "[SONG [OLD [VERY]]]"),
    "not before adjective": ("(NP (RB not) (JJ old) (NN song))", "[SONG [NOT] [OLD]]"),
    "a list": (
        "(NP (NP (NN a)) (, ,) (NP (NN b)) (, ,) (CC and) (NP (NN c)))",
        "{&, &and =[A] =[B] =[C]}",
    ),
    "a CONJP": (
        "(NP (NP (NN a)) (CONJP (RB as) (RB well) (IN as)) (NP (NN b)))",
        "{&as &well &as =[A] =[B]}",
    ),
    "stretches": (
        "(NP (JJ old) (NNS songs) (CC and) (JJ new) (NNS dances))",
        "{&and =[SONGS [OLD]] =[DANCES [NEW]]}",
    ),
    "a junction before its noun": (
        "(NP (DT an) (JJ old) (CC and) (JJ beautiful) (NN song))",
        "[an SONG {&and =[OLD] =[BEAUTIFUL]}]",
    ),
    "a shared dependent": (
        "(VP (VB cook) (CC and) (VB eat) (NP (NN rice)))",
        "{&and =[COOK] =[EAT] [RICE]}",
    ),
    "an opening conjunction": (
        "(S (CC But) (NP (PRP she)) (VP (VBD sang)))",
        "{&but =[SANG [SHE]]}",
    ),
    "apposition": (
        "(NP (NP (NNP Snoopy)) (, ,) (NP (DT the) (NN dog)))",
        "{&, =[SNOOPY] =[the DOG]}",
    ),
    "no apposition of proper nouns": (
        "(NP (NP (NNP Paris)) (, ,) (NP (NNP Texas)))",
        "[PARIS [TEXAS]]",
    ),
    "no apposition of a possessor": (
        "(NP (NP (NN cat) (POS 's)) (NP (NN tail)))",
        "[CAT 's [TAIL]]",
    ),
    "an aside goes with the conjunct before it": (
        "(NP (NP (NN pet)) (PRN (NN aside)) (NP (NN dog)))",
        "{=[PET [ASIDE]] =[DOG]}",
    ),
    "an aside is no conjunct": (
        "(NP (NN a) (PRN (NN aside)) (CC and) (JJ b))",
        "{&and =[A [ASIDE]] =[B]}",
    ),
    "a year is no second name": (
        "(NP (NP (NNP June) (CD 21)) (, ,) (NP (CD 2007)))",
        "[JUNE [21] [2007]]",
    ),
    "an ampersand joins nothing": ("(NP (NN salt) (CC &) (NN pepper))", "[& PEPPER [SALT]]"),
    "a question word alone": ("(SBARQ (WHADVP (WRB Why)))", "[WHY]"),
    "a question word in a phrase": (
        "(SBARQ (WHPP (IN For) (WHNP (WDT which))) (SQ (VBZ is) (NP (PRP it))))",
        "[IS [for WHICH] [IT]]",
    ),
    "a list before its noun": (
        "(NP (NN oil) (, ,) (NN coal) (CC and) (NN gas) (NNS prices))",
        "[PRICES {&, &and =[OIL] =[COAL] =[GAS]}]",
    ),
    "a conjunction after an interjection": (
        "(S (INTJ (UH Oh)) (, ,) (CC but) (NP (PRP I)) (VP (VBD went)))",
        "{&but =[WENT [I]] [OH]}",
    ),
    "a clause heads a fragment": ("(FRAG (RB not) (S (VP (VBG going))))", "[GOING [NOT]]"),
    "a quantifier is no second name": ("(NP (NP (PRP we)) (NP (DT all)))", "[WE [ALL]]"),
    "a list with a shared dependent": (
        "(VP (VB a) (, ,) (VB b) (, ,) (VB c) (CC and) (VB d) (NP (NN e)))",
        "{&, &, &and =[A] =[B] =[C] =[D] [E]}",
    ),
    "a coordinated clause is not dissolved": (
        "(VP (VBD saw) (S (NP (PRP him)) (VP (VB go)) (CC and) (VP (VB come))))",
        "[SAW {&and =[GO] =[COME] [HIM]}]",
    ),
}


@pytest.mark.parametrize(("tree", "expected"), RULES.values(), ids=RULES)
def test_rule(tree, expected):
    assert notation(tds.convert(tree)) == expected


def test_a_junction_has_its_conjuncts_commonest_category():
    assert tds.convert("(UCP (JJ a) (CC or) (RB b) (CC or) (RB c))").root.original == "adverb"


MANUAL = (EXAMPLES.parent / "docs/structure.md").read_text(encoding="utf-8")
DOCUMENTED = re.findall(r"^\| (.*?) ?\| (.*) \| `(\(.*)` \| `(.*)` \|$", MANUAL, re.MULTILINE)


@pytest.mark.parametrize(("rule", "what", "tree", "expected"), DOCUMENTED)
def test_the_manuals_example(rule, what, tree, expected):
    structure = tds.convert(tree)
    assert notation(structure, roles=": " in expected) == expected
    verbs = [block for block in structure.blocks() if block.original == "verb"]
    for block in (block for verb in verbs for block in verb.dependents):
        assert (block.derived == "adverb") == (block.role == "adverbial") or block.role == "aside"


def test_the_manual_has_every_rule_in_order():
    names = [rule.name for rule in rules.RULES]
    assert [row[0] for row in DOCUMENTED if row[0] in names] == names


def test_the_json_form():
    def block(original, derived, content, functional, dependents=(), **more):
        own = {"content": content, "functional": functional, "punctuation": [], **more}
        return {"original": original, "derived": derived, **own, "dependents": list(dependents)}

    structure = tds.convert(
        "(S (NP (NNP Snoopy)) (VP (VBZ is) (VP (VBG flying) "
        "(PP (IN on) (NP (DT the) (NN doghouse))))))"
    )
    below = (
        block("noun", "noun", [0], [], role="subject"),
        block("noun", "adverb", [5], [3, 4], role="adverbial"),
    )
    assert json.loads(to_json(structure)) == {
        "words": ["Snoopy", "is", "flying", "on", "the", "doghouse"],
        "tags": ["NNP", "VBZ", "VBG", "IN", "DT", "NN"],
        "root": block("verb", "verb", [2], [1], below),
    }


@pytest.mark.parametrize(
    ("dependent", "original", "derived"),
    [
        ("(NP (NN noon))", "noun", "noun"),
        ("(NP-TMP (NN noon))", "noun", "adverb"),
        ("(NP (NN today))", "noun", "adverb"),
        ("(NP (CD two))", "noun", "noun"),
        ("(ADVP (RB away))", "adverb", "adverb"),
        ("(SBAR (IN that) (S (VP (VBD rained))))", "verb", "noun"),
    ],
)
def test_categories_under_a_verb(dependent, original, derived):
    (block,) = tds.convert(f"(VP (VBD said) {dependent})").root.dependents
    assert (block.original, block.derived) == (original, derived)
    assert block.is_transferred == (original != derived)


def test_a_junction_with_functional_words_is_transferred_as_a_whole():
    shared = "(VP (VB go) (PP (IN by) (NP (NN bus) (CC or) (NN train))))"
    apart = "(VP (VB go) (PP (PP (IN by) (NP (NN bus))) (CC or) (PP (IN on) (NP (NN foot)))))"
    for tree, derived in (shared, "noun"), (apart, "adverb"):
        (junction,) = tds.convert(tree).root.dependents
        assert junction.derived == "adverb"
        assert [conjunct.derived for conjunct in junction.conjuncts] == [derived, derived]


@settings(max_examples=600)
@given(trees)
def test_each_word_lands_in_exactly_one_block(tree):
    structure = tds.convert(tree)
    blocks = list(structure.blocks())
    words = [w for b in blocks for w in b.content + b.functional + b.punctuation + b.conjunctions]
    assert sorted(words) == list(range(len(structure.words)))
    assert all(bool(block.content) != block.is_junction for block in blocks)
    assert all(other.role for block in blocks for other in block.dependents)
    assert all(bool(block.kind) == block.is_junction for block in blocks)
    assert to_json(from_json(to_json(structure))) == to_json(structure)


def test_shared_conversion_equals_converting_each_candidate_alone(corpus):
    lists = list(tds.read_kbest(corpus.kbest))
    packed = PackedForest.from_lists(lists)
    texts = [tree for kbest in lists for tree in kbest.trees]
    assert [packed.structure(row) for row in range(len(texts))] == list(map(tds.convert, texts))
    assert len(packed.node_label) < sum(text.count("(") for text in texts) / 2


def test_equal_candidates_share_everything():
    tree = TREEBANK.read_text().splitlines()[0]
    once, twice = (PackedForest.from_lists([KBestList([tree] * n, None, [1] * n)]) for n in (1, 2))
    assert (len(twice.node_label), len(twice.block_core)) == (
        len(once.node_label),
        len(once.block_core),
    )


@pytest.mark.parametrize(
    "tree", [nested(499), "(NP " + "(NN a) (CC and) " * 4000 + "(JJ z))"], ids=["deep", "wide"]
)
def test_huge_trees_convert_and_read_back(tree):
    structure = tds.convert(tree)
    assert len(structure.words) > 990
    assert from_json(to_json(structure)) == structure


def test_a_structure_too_deep_to_read_back_is_not_written():
    structure = tds.convert(nested(990))
    assert len(structure.words) > 1900
    with pytest.raises(tds.InputError, match="limit of 500 levels"):
        to_json(structure)
