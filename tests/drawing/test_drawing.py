from itertools import combinations
from xml.etree import ElementTree

from hypothesis import given
from rich.cells import cell_len

import tds
from support.lists import TREEBANK
from support.processes import tds as command
from support.trees import nested, trees

MARY = TREEBANK.read_text().splitlines()[0]
SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = "<script>alert`1`</script>&amp;\x1b"


def test_text_drawing():
    assert tds.draw_text(
        tds.convert("(VP (VBZ is) (VP (VBG flying) (PP (IN on) (NP (NN air)))))")
    ) == (
        " ┌─────────────┐\n"
        " │    verb     │\n"
        " │ (is) flying │\n"
        " └──────┬──────┘\n"
        "        │\n"
        "┌───────┴───────┐\n"
        "│   adverbial   │\n"
        "│ noun → adverb │\n"
        "│   (on) air    │\n"
        "└───────────────┘\n"
    )
    assert "╘═ beautiful  [adjective]" in tds.draw_text(tds.convert(MARY), width=20)


def test_wide_characters_keep_the_boxes_straight():
    lines = tds.draw_text(tds.convert("(NP (NNP 東京) (NNP Cafe\u0301))")).splitlines()
    assert len({cell_len(line) for line in lines}) == 1


@given(trees)
def test_nothing_overlaps_and_every_word_is_shown(tree):
    structure = tds.convert(tree)
    picture = ElementTree.fromstring(structure._repr_svg_())
    boxes = [
        (
            x := float(r.get("x")),
            y := float(r.get("y")),
            x + float(r.get("width")),
            y + float(r.get("height")),
        )
        for r in picture.iter(SVG + "rect")
        if r.get("class") == "block"
    ]
    blocks = list(structure.blocks())
    for (a, outer), (b, inner) in combinations(zip(boxes, blocks, strict=True), 2):
        if any(inner is below for conjunct in outer.conjuncts for below in conjunct.walk()):
            assert a[0] < b[0] and a[1] < b[1] and b[2] < a[2] and b[3] < a[3]
        else:
            assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    shown = [t.text for t in picture.iter(SVG + "text") if not t.get("font-size")]
    assert len(" ".join(shown).split(" ")) == len(structure.words)
    text = tds.draw_text(structure)
    for name in *tds.JunctionKind, "subject", "modifier", "aside":
        assert text.count(name) == sum(name in (block.kind, block.role) for block in blocks)


def test_words_stay_text_and_deep_trees_draw():
    structure = tds.convert(f"(NN {HOSTILE})")
    texts = [
        text.text for text in ElementTree.fromstring(tds.draw_svg(structure)).iter(SVG + "text")
    ]
    assert HOSTILE.replace("\x1b", r"\x1b") in texts
    assert "\x1b" not in tds.draw_text(structure)
    assert tds.draw_svg(tds.convert(nested(900))).count('class="block"') == 901


def test_the_draw_command(tmp_path):
    assert "doghouse" in command("draw", TREEBANK, "--sentence", 2).stdout
    command("draw", TREEBANK, "-o", tmp_path / "mary.svg")
    assert (tmp_path / "mary.svg").read_text() == tds.draw_svg(tds.convert(MARY))
    assert "no sentence 41" in command("draw", TREEBANK, "-n", 41, status=1).stderr
