import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.lists import split_text
from support.processes import tds as command
from tds.text.characters import blanked
from tds.text.segmenter import Segmenter, learn_segmenter

CUT = ["The RNA - binding gene ( see Fig. 2 ) did n't bind 3.5 cells .", "It is Kim 's ."] * 3
WHOLE = [line.replace("RNA - binding", "RNA-binding") for line in CUT]
TEXT = "The DNA-binding site (see Fig. 4) doesn't hold 7.1 cells. It is Lee's."


def sentences(*arguments):
    return [" ".join(raw.tokens) for raw in split_text(*arguments)]


@pytest.fixture(scope="module")
def segmenter():
    return learn_segmenter(line.split() for line in CUT)


def test_text_is_split_as_the_treebank_splits_it(segmenter):
    expected = "The DNA - binding site ( see Fig. 4 ) does n't hold 7.1 cells .", "It is Lee 's ."
    assert sentences(TEXT, segmenter) == list(expected)
    other = learn_segmenter(line.split() for line in WHOLE)
    assert sentences(TEXT, other)[0] == expected[0].replace(" - ", "-")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_breaks(segmenter, end):
    text = f"A title{end}and more{end} {end}{'word ' * 30}{end}The end"
    long = " ".join(["word"] * 30)
    assert sentences(text, segmenter, "auto") == ["A title and more", long, "The end"]
    assert sentences(text, segmenter, "space") == ["A title and more", f"{long} The end"]
    assert sentences(text, segmenter, "end") == ["A title", "and more", long, "The end"]
    assert sentences(text, None) == ["A title", "and more", "", long, "The end"]


PIECES = [*"\n\r\t .-'\"(a)\\:A?\u200b\ufeff\x07\x85\u2028", "ab-\ncd", "\x1b[1m", "🇨🇦", "x.com"]
TEXTS = st.lists(st.characters(codec="utf-8", min_codepoint=1) | st.sampled_from(PIECES)).map(
    "".join
)


@given(TEXTS)
def test_every_visible_character_is_in_one_token_and_nltk_reads_the_tree(en, text):
    covered = [0] * len(text)
    for sentence in en(text).sentences:
        tree = nltk.Tree.fromstring(sentence.parse.tree.bracketed())
        assert len(tree.leaves()) == len(sentence.tokens)
        for token in sentence.tokens:
            written = text[token.start : token.end]
            assert (
                sentence.structure.words[token.index] == written
                or "\n" in written
                or "\r" in written
            )
            covered[token.start : token.end] = [n + 1 for n in covered[token.start : token.end]]
    assert all(n == 1 for n, c in zip(covered, blanked(text), strict=True) if not c.isspace())


def test_marks_stay_with_their_letters_and_words_are_escaped():
    [raw] = split_text('cafe\u0301s 👩\u200d🔬 "f(x)" [1]', Segmenter({}, {}))
    expected = "cafe\u0301s 👩\u200d🔬 `` f -LRB- x -RRB- '' -LSB- 1 -RSB-"
    assert raw.words == expected.split()


def test_a_long_sentence_is_cut_at_a_pause_with_a_warning(segmenter):
    with pytest.warns(UserWarning, match="^file:3: a sentence of 601 words") as warnings:
        raw_sentences = split_text("\n\n" + "a " * 200 + "; " + "b " * 400, segmenter)
    assert [len(raw.tokens) for raw in raw_sentences] == [201, 300, 100]
    assert len(warnings) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fine\nD\0o\0g\0s\0", "file:2: this is binary"),
        ("name.txt" + "\0" * 92, "file:1: this is binary"),
        ("( (S (NP (NNS Dogs)) (VP (VBP bark))))", "file: this is a treebank"),
        ("(ROOT\n  (S\n    (NP (NNS Dogs))\n (VP (VBP bark))))", "this is a treebank"),
    ],
)
@pytest.mark.parametrize("breaks", ["auto", "end"])
def test_what_is_no_text_is_refused(segmenter, text, cause, breaks, neural, tmp_path):
    (tmp_path / "file").write_text(text)
    job = "parse", "file", "-m", neural.model, "--line-breaks", breaks
    assert cause in command(*job, cwd=tmp_path, status=1).stderr
    assert sentences("(A) Cells (B cells) grew.", segmenter)
