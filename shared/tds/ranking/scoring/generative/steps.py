"""The generative story, as a table of back-off chains over the columns of `ranking.events`.

A step draws one `outcome` for each event of its family that meets its condition. Its `contexts`
go from the most to the least specific; the last backs off to a uniform choice among the outcomes
seen in training and one more that stands for all others. A context seen c times with d different
outcomes gets the weight c / (c + m·d).

A model file holds its own copy of this table, so changing it here leaves saved models as they are.
"""

from typing import NamedTuple


class Step(NamedTuple):
    """One conditional distribution."""

    factor: str
    name: str
    family: str
    condition: str
    outcome: str
    m: float
    contexts: tuple[str, ...]


def _member_step(factor: str, name: str, condition: str) -> Step:
    return Step(factor, name, "members", condition, "next.known", 5, (
        "role last.known block.kind block.marker block.tag",
        "role last.known block.kind",
        "role last.known",
        "role",
    ))  # fmt: skip


STEPS = (
    Step("generate", "categories or stop", "arcs", "attached", "dep.cats", 5, (
        "side sib.cats sib.marker sib.tag gov.kind gov.marker lex.tag lex.known",
        "side sib.cats sib.marker sib.tag gov.kind gov.marker lex.tag",
        "side sib.cats gov.kind lex.tag",
        "side gov.cats",
    )),
    Step("generate", "first functional word", "arcs", "dependent", "dep.marker", 5, (
        "dep.cats side lex.tag lex.known sib.cats",
        "dep.cats side lex.tag sib.cats sib.marker",
        "dep.cats side lex.tag",
        "dep.cats",
    )),
    _member_step("generate", "further word or stop", "grammatical"),
    Step("expand", "standard or junction", "arcs", "present", "dep.junction", 5, (
        "dep.cats dep.marker side lex.tag",
        "dep.cats side",
        "dep.cats",
    )),
    Step("expand", "conjunct or stop", "arcs", "conjoined", "dep.cats dep.marker", 5, (
        "gov.cats gov.marker gov.conjunctions sib.cats sib.marker",
        "gov.cats sib.cats sib.marker",
        "gov.cats sib.cats",
        "gov.cats",
    )),
    _member_step("expand", "conjunction or stop", "conjunction"),
    Step("fill", "tag", "arcs", "filled", "dep.tag", 5, (
        "dep.kind dep.functional side lex.tag lex.known",
        "dep.kind dep.functional side lex.tag sib.tag",
        "dep.cats dep.marker side",
        "dep.cats",
    )),
    Step("fill", "word", "arcs", "filled", "dep.known", 5, (
        "dep.tag dep.cats dep.marker side lex.known",
        "dep.tag dep.cats dep.marker side lex.tag",
        "dep.tag dep.cats",
        "dep.tag",
    )),
    _member_step("fill", "word of a name or stop", "content"),
    Step("pos", "tag", "tokens", "", "this.tag", 5, (
        "back1.known back1.tag back2.tag",
        "back1.tag back2.tag",
        "back1.tag",
        "",
    )),
    Step("pos", "word", "tokens", "", "this.known", 5, (
        "this.tag back1.known",
        "this.tag back1.tag",
        "this.tag",
    )),
    Step("chunk", "chunk tag", "tokens", "", "chunk", 5, (
        "this.known this.tag back1.tag back2.tag ahead.tag",
        "this.tag back1.tag back2.tag ahead.tag",
        "this.tag back1.tag",
        "this.tag",
    )),
    Step("pcfg", "rule", "rules", "", "phrase.rule", 0.1, ("phrase.label",)),
    Step("pcfg", "word", "leaves", "", "leaf.known", 0.1, ("leaf.tag",)),
)  # fmt: skip

FACTORS = ("generate", "expand", "fill", "pos", "chunk", "pcfg")
