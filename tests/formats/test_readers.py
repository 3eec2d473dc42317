import bz2
import gzip
import lzma
import math
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import tds
from support.lists import WRITERS, write_lists
from support.trees import nested, trees
from tds.core.limits import MAX_DEPTH, MAX_WORDS
from tds.forest.packed_forest import PackedForest
from tds.formats.nltk_trees import to_text
from tds.syntax.tree_text import TreeText

BARK, NOUN = "(S (NP (NNS Dogs)) (VP (VBP bark)))", "(NP (NNS Dogs) (NN bark))"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("readers") / "input.txt"

    def write(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        BARK,
        *(f"({root} {BARK})" for root in ("", "TOP", "ROOT", "S1")),
        f"({BARK})",
        "( (S\r\n  (NP-SBJ=2 (NNS Dogs) )\r\n\r\n\t(VP (VBP bark) (NP (-NONE- *)))) )\r\n",
        "(\n(S\n(NP (NNS Dogs))\n(VP (VBP\nbark))))",
        f"\ufeff*x* Copyright *x*\n*x*x*x*\n\n( {BARK} )\r",
    ],
)
def test_every_way_to_write_a_tree(file, text):
    assert list(tds.read_structures(file(text + "\n" + text))) == [tds.convert(BARK)] * 2


def test_folders_compression_and_several_trees_a_line(tmp_path):
    for suffix, codec in ("gz", gzip), ("bz2", bz2), ("xz", lzma):
        (tmp_path / f"a.{suffix}").write_bytes(codec.compress(f"{BARK} {NOUN}".encode()))
    (tmp_path / ".DS_Store").write_bytes(b"\xff\x00")
    assert [tree.label() for tree in tds.read_treebank(tmp_path)] == ["S", "NP"] * 3


@pytest.mark.parametrize("word", ["10\u00a0mM", "a\u2009b", "\u00a0", "\\", "a\u2028b", "\x85"])
def test_only_ascii_space_separates(file, word):
    (tree,) = tds.read_treebank(file(f"(NP (SYM {word}) (NN x))\n"))
    assert tree.leaves() == [word, "x"]


def test_escaped_words_are_the_same_words(model):
    gold, test = "(NP (-LRB- [) (NN a/b))", r"(NP (-LRB- -LSB-) (NN a\/b))"
    assert tds.evaluate([gold], [test]).score("f1") == 100
    assert tds.score([gold], model) == tds.score([test], model)


def test_failures_keep_their_place(file):
    path = file(f"(())\n{BARK}\nSENTENCE_SKIPPED_OR_UNPARSABLE\n(ROOT ())\n")
    assert [tree is None for tree in tds.read_treebank(path)] == [True, False, True, True]


BROKEN = {
    "(NP (-LRB- () (NN x))": "not closed",
    "(NP (-LRB- () (NN x) (-RRB- )))": "-LRB-",
    "(NP (NN x) (-RRB- )))": "closing brackets",
    "(S (NP (NN x))": "not closed",
    "(NP (NN) (NN x))": "has no word",
    "(NP two words)": "no tag",
    "(NP the (NN dog))": "no tag",
    "(NP (DT the) dog)": "no tag",
    "just some text": "expected a bracketed tree",
    nested(MAX_DEPTH): "limit",
    "(NP " + "(NN a) " * (MAX_WORDS + 1) + ")": "limit",
}


@pytest.mark.parametrize(("tree", "cause"), BROKEN.items(), ids=[tree[:30] for tree in BROKEN])
def test_a_broken_tree_is_named_by_file_and_line(file, tree, cause):
    path = file(f"(ROOT {BARK})\n{tree}\n(ROOT {BARK})\n")
    with pytest.raises(tds.InputError, match=cause) as caught:
        list(tds.read_treebank(path))
    assert str(caught.value).startswith(f"{path}:2: ")


def test_bytes_that_are_not_utf8_are_named_by_line(file):
    with pytest.raises(tds.InputError, match=r":3001: not UTF-8"):
        list(tds.read_treebank(file(f"{BARK}\n".encode() * 3000 + b"(NN caf\xe9)\n")))


def test_a_cut_archive_is_an_error(tmp_path):
    (tmp_path / "cut.xz").write_bytes(lzma.compress(f"{BARK}\n".encode() * 100)[:-20])
    with pytest.raises(tds.InputError, match="cannot read"):
        list(tds.read_treebank(tmp_path / "cut.xz"))


@st.composite
def kbest_lists(draw):
    tree = draw(trees)
    scores = draw(st.lists(st.floats(-1e4, 0) | st.just(-math.inf), max_size=3))
    return [(s, f"(L{i} {tree})") for i, s in enumerate(sorted(scores, reverse=True))]


corpora = st.lists(kbest_lists(), min_size=1, max_size=3)


@pytest.mark.parametrize("format", WRITERS)
@given(lists=corpora)
def test_a_reader_returns_what_was_written(file, format, lists):
    words = [TreeText(kbest[0][1]).words() for kbest in lists if kbest]
    assume(all(a != b for a, b in pairwise(words)))  # That may look like one list, cut in two.
    read = list(tds.read_kbest(write_lists(file(""), lists, format)))
    assert [kbest.trees for kbest in read] == [[tree for _, tree in kbest] for kbest in lists]
    for kbest, written in zip(read, lists, strict=True):
        assert (kbest.scores or []) == pytest.approx([score for score, _ in written])


@pytest.mark.parametrize("format", WRITERS)
@given(data=st.data())
def test_damage_gives_our_error_or_sound_lists(file, corpus, format, data):
    whole = write_lists(file(""), corpus.lists[5:9], format).read_bytes()
    start = data.draw(st.integers(0, len(whole)))
    junk = data.draw(st.binary(max_size=2) | st.sampled_from([b"(", b")", b"\n", b" ", b"|||"]))
    end = start + data.draw(st.sampled_from([0, 1, 5, 200, len(whole)]))
    path = file(whole[:start] + junk + whole[end:])
    try:
        read = list(tds.read_kbest(path))
        packed = PackedForest.from_lists(read)
    except tds.InputError as error:
        assert error.source == str(path)
    else:
        texts = [tree for kbest in read for tree in kbest.trees]
        assert [packed.structure(row).words for row in range(len(texts))] == [
            tds.convert(text).words for text in texts
        ]


@given(trees)
def test_nltk_trees_round_trip(file, tree):
    (read,) = tds.read_treebank(file(tree))
    assert to_text(read).text == tree


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"0\t1\n\n1 same\n-2\n{BARK}\n\n1 same\n-2\n{NOUN}\n", [[], [BARK], [NOUN]]),
        (f"{BARK}\n(NN x)\n(())\n", [[BARK], ["(NN x)"], []]),
        (f"{BARK}\n{NOUN}\n\n(())\n\n", [[BARK, NOUN], []]),
        (f"(())\n\n0 -9 -2\t{NOUN}\n0 -9 -1\t{BARK}\n", [[], [NOUN, BARK]]),
        (f"(())\n{BARK}\n# Parse 1 with score -1\n{BARK}\n(NN x)\n", [[], [BARK], ["(NN x)"]]),
        (
            f"1 ||| -3 ||| {NOUN}\n1 ||| -1 ||| {BARK}\n1 ||| -3 ||| {NOUN}\n",
            [[], [BARK, NOUN, NOUN]],
        ),
        (f'{{"candidates": [{{"tree": "{NOUN}"}}, {{"tree": "{BARK}"}}]}}', [[NOUN, BARK]]),
    ],
)
def test_the_corners_of_each_format(file, text, expected):
    assert [kbest.trees for kbest in tds.read_kbest(file(text))] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"2 a\n-1\n{BARK}\n", ":1: the list at line 1 is cut short after 1 of 2"),
        (f"2 a\n-1\n{BARK}\n\n1 b\n-1\n{BARK}\n", ":5: the list at line 1 is cut short"),
        (f"1 a\n-1\n{BARK}\n-2\n{NOUN}\n", ":4: expected a list's header"),
        (f"1 a\nNaN\n{BARK}\n", ":2: expected a score"),
        (f"2 a\n-1\n{BARK}\n-2\n(NP (NNS Cats) (NN bark))\n", ":5: word 1 of this candidate"),
        (f"1 ||| -1 ||| {BARK}\n0 ||| -1 ||| {BARK}\n", ":2: sentence 0 is out of place"),
        (f"{BARK}\n# Parse 2 with score -1\n{BARK}\n", ":2: expected parse 1"),
        (f"-1\t{BARK}\n{NOUN}\n", ":1: some candidates of this list have a score"),
        (f"{BARK}\n{NOUN}\n", "say --format"),
        ('{"candidates": [{"tree": 3}]}', ":1: each candidate"),
        ("\nparses\n", ":2: .* known formats are charniak, berkeley, stanford, moses, jsonl"),
        ("", "no k-best lists"),
    ],
)
def test_bad_lists(file, text, message):
    with pytest.raises(tds.InputError, match=message):
        PackedForest.from_lists(tds.read_kbest(file(text)))


def test_format_settles_doubt(file):
    path = file(f"{BARK}\n{NOUN}\n")
    assert [len(list(tds.read_kbest(path, name))) for name in ("berkeley", "trees")] == [1, 2]


def test_a_blank_line_inside_a_berkeley_list_is_not_taken_for_its_end(file):
    first, second = "-1\t( (NP (NN a)) )\n", "-2\t( (VP (VB a)) )\n"
    path = file(f"{first}\n{second}\n")
    with pytest.raises(tds.InputError, match=r":3: .*seems to continue it"):
        list(tds.read_kbest(path))
    assert len(list(tds.read_kbest(path, "berkeley"))) == 2
    assert len(list(tds.read_kbest(file(f"{first}{second}\n" * 2)))) == 2


DOGS, CATS = "( (NP (NNS Dogs)) )", "( (NP (NNS Cats)) )"


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (f"-1\t{DOGS}\n\n(())\n(())\n-1\t{CATS}\n\n", [1, 0, 0, 1]),
        (f"-1\t{DOGS}\n-2\t{CATS}\n-2\t{CATS}\n-Infinity\t(())\n-3\t{DOGS}\n", [1, 1, 1, 0, 1]),
        (f"-1\t{DOGS}\n(())\n-2\t{CATS}\n", [1, 0, 1]),
        ("(())\n\n" * 60 + f"-1\t{BARK}\n-2\t{NOUN}\n\n", [0] * 60 + [2]),
    ],
)
def test_berkeley_sentences_keep_their_place_without_blank_lines(file, text, sizes):
    assert [len(kbest.trees) for kbest in tds.read_kbest(file(text))] == sizes


@pytest.mark.parametrize("rest", [f"-3\t{CATS}\n", "(())\n"])
def test_berkeley_lists_that_ran_together_are_refused(file, rest):
    with pytest.raises(tds.InputError, match="blank line"):
        list(tds.read_kbest(file(f"-1\t{BARK}\n-2\t{NOUN}\n{rest}\n")))
