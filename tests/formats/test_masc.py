"""The habits of MASC's files, and of trees copied from web pages."""

import pytest

import tds
from support.processes import tds as command


def converted(text):
    return command("convert", "-", "--to", "trees", input=text)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("(UH Yes) (SU /)", "(UH Yes)"),
        ("(CODE <TEXT>) (UH Yes)", "(UH Yes)"),
        ("(CODE (SYM SpeakerA1) (. .)) (UH Yes)", "(UH Yes)"),
        ("(CODE -LRB-) (UH Yes) (CODE -RRB-)", "(-LRB- -LRB-) (UH Yes) (-RRB- -RRB-)"),
        ("(CODE <bracket>) (UH Yes) (CODE <$$bracket>)", "(-LRB- -LSB-) (UH Yes) (-RRB- -RSB-)"),
        ("(CODE <curly>) (UH Yes) (CODE <$$curly>)", "(-LRB- -LCB-) (UH Yes) (-RRB- -RCB-)"),
        ('(" ") (UH Yes) (" ")', "(`` \") (UH Yes) ('' \")"),
        ('(UH Yes) (. .) (" ")', "(UH Yes) (. .) ('' \")"),
        ("(UH Yes) (REF (CD 1)) (XX th-)", "(UH Yes) (REF (CD 1)) (XX th-)"),
        ("(PRO$ my) (NML word) (UH yes)", "(PRO$ my) (NML word) (UH yes)"),
    ],
)
def test_a_habit_is_read_with_no_false_warning(written, read):
    done = converted(f"( (INTJ {written}) )\n")
    assert done.stdout == f"(ROOT (INTJ {read}))\n"
    assert "Penn" not in done.stderr


def test_no_break_spaces_may_indent(tmp_path):
    plain = "( (S\n    (NP (NNP New\xa0York))\n    (VP (VBZ sleeps))))\n"
    assert converted(plain.replace("    ", "\xa0 \xa0\xa0")).stdout == converted(plain).stdout
    assert "New\xa0York" in converted(plain).stdout


def test_an_unlabelled_bracket_that_opens_a_line_is_named(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text("( (S (NP (PRP I))\n  ( (VP (VBD left)))\n  (. .)))\n( (UH Oh))\n")
    with pytest.raises(
        tds.InputError, match=r"trees.mrg.*2: .* starts at line 1, but has no label"
    ):
        list(tds.read_treebank(path))
    path.write_text("( (S (NP (PRP I))\n  (VP (VBD left)))\n( (UH Oh))\n")
    with pytest.raises(tds.InputError, match=r"trees.mrg.*1: .* is not closed"):
        list(tds.read_treebank(path))
