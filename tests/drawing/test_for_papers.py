from xml.etree import ElementTree

from support.processes import tds

TREE = "(S (NP (NN 茶) (SYM <&>)) (VP (VBZ costs) (NP ($ $) (CD 5%) (-LSB- -LSB-))))"


def test_a_phrase_tree_as_text():
    drawn = tds("draw", "-", "--tree", input="(S (NP (NNS Dogs)) (VP (VBP bark)))").stdout
    lines = ["      S", "   ┌──┴──┐", "  NP    VP", "   │     │", "  NNS   VBP", "   │     │"]
    assert drawn.splitlines() == [*lines, " Dogs  bark"]


def test_words_stay_text_in_svg_and_latex():
    svg = ElementTree.fromstring(tds("draw", "-", "--tree", "--to", "svg", input=TREE).stdout)
    assert [e.text for e in svg if e.get("font-style")] == ["茶", "<&>", "costs", "$", "5%", "["]
    for flags in ["--tree"], []:
        latex = tds("draw", "-", *flags, "--to", "latex", input=TREE).stdout
        assert all(part in latex for part in (r"\begin{forest}", r"\textless{}\&", r"5\%", r"\$"))
        plain = latex.replace("{[}", "")
        assert plain != latex and plain.count("[") == plain.count("]")


def test_a_sentence_of_text_is_drawn(en, tmp_path):
    tds("draw", "--text", "Dogs bark at cats.", "-o", tmp_path / "a.tex")
    assert r"\textit{at} \textbf{cats}" in (tmp_path / "a.tex").read_text()
