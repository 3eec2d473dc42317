"""Files as public treebanks and parsers write them, which were once read wrongly without a word."""

import bz2
import json
import lzma
import math
import warnings

import nltk
import pytest

import tds
from support.lists import TREEBANK
from support.processes import tds as command
from tds.formats.nltk_trees import to_text

DOGS = "(S (NP (NNS Dogs)) (VP (VBP bark)))"
RIVAL = "(NP (NNS Dogs) (NN bark))"
CATS = "(S (NP (NNS Cats)) (VP (VBP purr)))"
BIRDS = "(S (NP (NNS Birds)) (VP (VBP sing)))"


@pytest.fixture
def file(tmp_path):
    def write(text, name="file"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def trees(path):
    return [tree and to_text(tree).text for tree in tds.read_treebank(path)]


def lists(path, **options):
    return [(kbest.trees, kbest.scores) for kbest in tds.read_kbest(path, **options)]


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        (
            "( (IP (NP (NN 猫)) (VP (VV 睡觉)) (PU 。)) )",
            "label IP, tag PU, tag VV.*another treebank",
        ),
        ("(3 (2 The) (2 soup))", "sentiment"),
        ("(NP (DET##lem=le## le) (NN chat))", "extra features"),
        ("(S (NP (NNS Dogs)) (@S (VP (VBP bark)) (. .)))", "binarisation"),
        ("(S (NP^S (NNS Dogs)) (VP (VBP bark)))", "binarisation"),
        ("(S (NP Dogs) (VP bark))", "tags are missing"),
        ("(S (NP Monday) (VP came))", "tags are missing"),
    ],
)
def test_labels_that_are_not_penns(tree, cause):
    for use in (
        lambda: tds.convert(tree),
        lambda: tds.train([tree]),
        lambda: tds.rerank([[tree]], None, scorer="parser"),
        lambda: tds.evaluate([tree], [tree]),
    ):
        with pytest.warns(UserWarning, match=cause) as heard:
            result = use()
        assert len(heard) == 1
    assert result.score("f1") == 100


def test_the_warning_is_given_once_and_is_in_the_report(file, cluster):
    path = file("".join(f"(IP (NN a{n}) (VV b))\n" for n in range(9)))
    job = "rerank", path, "--scorer", "parser", "--gold", path, "--report", "-"
    local = command(*job, "-j", 1)
    (warning,) = json.loads(local.stdout)["warnings"]
    assert warning.startswith("9 of 9 sentences") and local.stderr.count("warning") == 1
    cluster.workers()
    assert cluster.tds(*job, "--batch-size", 1).stdout == local.stdout
    assert command("convert", path).stderr.count("warning") == 1


def test_a_few_odd_labels_and_aux_are_quiet_but_labels_new_to_the_model_are_not():
    small, aux = tds.train([DOGS]), DOGS.replace("VBP", "AUX")
    with warnings.catch_warnings(action="error"):
        tds.rerank([[aux]] * 30 + [["(ZZ (NN a))"]], small)
    with pytest.warns(UserWarning, match=r"not trained on \(NN\)"):
        tds.rerank([[RIVAL]], small)


@pytest.mark.parametrize("mark", ["_", "XX"])
def test_placeholders_for_tags(mark, file, corpus, neural):
    gold = TREEBANK.read_text().splitlines()[:9]
    bare = [
        to_text(t).text for t in map(tds.formats.nltk_trees.to_nltk, gold) if not _blank(t, mark)
    ]
    test, truth = file("\n".join(bare)), file("\n".join(gold), "gold")
    done = command("evaluate", truth, test, "--json")
    assert json.loads(done.stdout)["uas"] == 100 and "with the gold's tags" in done.stderr
    report = json.loads(
        command("rerank", test, "--scorer", "parser", "--gold", truth, "--report", "-").stdout
    )
    assert report["metrics"]["uas"] == 100 and len(report["warnings"]) == 1
    assert (
        "file:1: the words have placeholders"
        in command("rerank", test, "-m", corpus.model, status=1).stderr
    )
    done = command("rerank", test, "-m", neural.model)
    assert "encoder tagged" in done.stderr and f"({mark} " not in done.stdout
    assert tds.evaluate(gold, done.stdout.splitlines()).score("uas") > 85


def _blank(tree, mark):
    for leaf in tree.subtrees(lambda node: isinstance(node[0], str)):
        leaf.set_label(mark)


def test_discontinuous_trees_are_refused_but_equations_are_words():
    with pytest.raises(tds.InputError, match="discontinuous"):
        tds.convert("(S (VP (VB 0=wake) (PRT 2=up)) (NP (PRP 1=her)))")
    assert tds.convert("(NP (CD 2=x) (NN n=5))").words == ("2=x", "n=5")


def test_markup_is_dropped_with_a_count(file):
    text = "( (CODE (SYM SpeakerA1) (. .)))\n( (S (NP (PRP I)) (-DFL- E_S)))\n"
    text += f"( {DOGS} (ID DEMO,1.1))\n"
    with pytest.warns(UserWarning, match="dropped 3"):
        found = [structure.words for structure in tds.read_structures(file(text))]
    assert found == [("I",), ("Dogs", "bark")]


@pytest.mark.parametrize("label", ["CODE", "METADATA"])
def test_markup_after_some_words_is_dropped_too(label):
    tree = f"(S (NP (NNS Dogs)) ({label} (SYM SpeakerA1) (. .)) (VP (VBP bark)))"
    assert tds.convert(tree) == tds.convert(DOGS)


@pytest.mark.parametrize("label", ["SQ", "SINV"])
@pytest.mark.parametrize("auxiliary", ["(VBZ Does)", "(AUX Does)", "(VP (VBZ Does))", "(MD Can)"])
def test_an_inverted_auxiliary_joins_its_verb(label, auxiliary):
    root = tds.convert(f"({label} {auxiliary} (RB n't) (NP (PRP he)) (VP (VB swim)))").root
    assert (root.content, root.functional, len(root.dependents)) == ((3,), (0,), 2)
    assert tds.convert(f"({label} (VBZ Is) (NP (PRP he)) (ADJP (JJ old)))").root.content == (0,)


def test_comments_sgml_and_names(file):
    text = f"# a comment (really)\n<S ID=1>\n{DOGS}\n</S>\n<DATE>1998</DATE>\n<name> {CATS}\n"
    assert trees(file(text)) == [DOGS, CATS]
    assert lists(file(text)) == [([DOGS], None), ([CATS], None)]


def test_quotes_in_two_spellings_are_one_word():
    assert (
        tds.evaluate(["(NP (`` \") (NN a) ('' \"))"], ["(NP (`` ``) (NN a) ('' ''))"]).score("f1")
        == 100
    )


@pytest.mark.parametrize("failed", [[0], [1], [2], [0, 1], [1, 2]])
def test_a_blank_line_beside_gold_is_a_failed_parse(file, failed):
    every = [DOGS, CATS, BIRDS]
    gold = file("\n".join(every) + "\n", "gold")
    test = file("".join("\n" if n in failed else f"{tree}\n" for n, tree in enumerate(every)))
    record = json.loads(command("evaluate", gold, test, "--json").stdout)
    assert record["counts"]["f1"]["matched"] == 3 * (3 - len(failed))
    done = command("rerank", test, "--scorer", "parser", "--gold", gold, "-j", 1)
    assert done.stdout.splitlines() == ["(())" if n in failed else t for n, t in enumerate(every)]
    assert f"{len(failed)} blank line(s)" in done.stderr


def test_blank_lines_that_only_part_trees(file):
    gold = file(f"{DOGS}\n{CATS}\n{BIRDS}\n{DOGS}\n{CATS}\n", "gold")
    assert not command("evaluate", gold, file(gold.read_text().replace("\n", "\n\n"))).stderr
    lacking = file(f"{DOGS}\n\n{CATS}\n\n{BIRDS}\n\n{CATS}\n\n")
    assert "sentence 4 differs" in command("evaluate", gold, lacking, status=1).stderr
    with pytest.warns(UserWarning, match="file:3: blank lines are passed over"):
        lists(file(f"{DOGS}\n{CATS}\n\n{BIRDS}\n"))


def test_berkeleys_columns_order_and_empty_line(file):
    text = f"-3\t-1.5\t{RIVAL}\n-2\t-1.5\t{DOGS}\n\n-1\t-1\t( (NP (NN )) )\n\n"
    assert lists(file(text)) == [([RIVAL, DOGS], [-3, -2]), ([], None)]
    assert lists(file(f"-1.5\t-2\t{DOGS}\n-1.5\t-3\t{RIVAL}\n\n")) == [([DOGS, RIVAL], [-2, -3])]
    done = command("rerank", file(text), "--scorer", "parser")
    assert (done.stdout, done.stderr) == (f"{RIVAL}\n(())\n", "")


def test_berkeleys_ec_format(file):
    plain, tree = file(f"1\ts\n-2.0\n( {DOGS} )\n"), f"( {DOGS} )"
    with pytest.warns(UserWarning, match="--log-base e"):
        lists(plain)
    assert lists(plain, log_base=math.e) == [([tree], [-2.0])]
    assert (
        '"score":-2.0'
        in command("rerank", plain, "--scorer", "parser", "--log-base", "e", "--ranked", "-").stdout
    )
    assert lists(file(f"1\ts\n-2.0,\t-0.25\n{tree}\n")) == [([tree], [-2.0])]


def test_moses(file):
    text = f"0 ||| {DOGS} ||| LM0= -3 -4 ||| -0.9\n0 ||| {RIVAL} ||| LM0= -5 ||| -2 ||| 0-0\n"
    assert lists(file(text)) == [([DOGS, RIVAL], [-0.9, -2])]
    with pytest.warns(UserWarning, match="numbered from 1"):
        lists(file(f"1 ||| -1 ||| {DOGS}\n"))


@pytest.mark.parametrize(
    ("leaf", "cause"),
    [
        ("(NN dog(s))", "bracket"),
        ("(NN a)b)", "bracket"),
        ("(NN ice cream)", "space"),
        ("(NN  )", "white space"),
    ],
)
def test_the_message_names_the_bracket_or_the_space(leaf, cause, file):
    with pytest.raises(tds.InputError, match=f"file:1: .*{cause}"):
        trees(file(f"(S (DT the) {leaf} (VB go))"))


@pytest.mark.parametrize(("name", "codec"), [("a.xz", lzma), ("a.bz2", bz2)])
def test_joined_streams_are_read_whole_or_refused(name, codec, file):
    a, b, c = (codec.compress(f"{tree}\n".encode()) for tree in (DOGS, CATS, BIRDS))
    assert trees(file(a + bytes(12) + b + c + bytes(9000), name)) == [DOGS, CATS, BIRDS]
    for damaged in b"x" + b[1:], b[:20] + b"xxxx" + b[24:], b[:-9]:
        with pytest.raises(tds.InputError, match="cannot read it"):
            trees(file(a + damaged + c * (len(damaged) == len(b)), name))


def test_conllu_has_a_word_in_every_sentence_and_no_stray_space(file):
    text = command("convert", file("(())\n(NP (NN a\u2009) (NN b))"), "--to", "conllu").stdout
    failed, parsed = (block.split("\n") for block in text.split("\n\n")[:2])
    assert failed[-1].split("\t")[:2] == ["1", "_"] and "# text = a b" in parsed
    assert "\u2009" not in text


def test_any_one_phrase_may_be_a_words_tag():
    tree = nltk.Tree.fromstring(
        "(S (NP (NP (NP (NNP Ann) (POS 's)) (NN dog)) (SBAR (WHNP (WP who)) (S (VP (VBD ran)))))"
        " (VP (VP (VBD came) (NP (NNP Monday))) (CC and) (VP (VBD ate) (PP (IN at) (NP (CD 6))))))"
    )
    for place in tree.treepositions()[1:]:
        if isinstance(tree[place], nltk.Tree) and tree[place].height() > 2:
            bare = tree.copy(deep=True)
            bare[place][:] = tree[place].leaves()[:1]
            assert tds.convert(bare).words == tuple(bare.leaves())
