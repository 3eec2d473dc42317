"""The tuned scorer's sparse features, as a table of templates over the columns of `ranking.events`.

A model file holds its own copy of the templates that it was tuned with.
"""

from typing import NamedTuple


class Template(NamedTuple):
    """Each event of the family that meets the condition fires one feature, from these columns."""

    group: str
    family: str
    condition: str
    columns: str

    @property
    def feature(self) -> str:
        """The component's feature, a sum over a group of templates, that it adds to."""
        return f"{self.group} features"


def _templates(group: str, family: str, condition: str, text: str) -> list[Template]:
    return [Template(group, family, condition, " ".join(row.split())) for row in text.split(";")]


TEMPLATES = (
    # Governor and dependent, by word, tag, category and functional words
    *_templates("tds", "arcs", "present", """
        side lex.word dep.word; side lex.word dep.marker dep.word;
        side lex.word dep.marker dep.cats; side lex.tag dep.marker dep.word;
        side lex.known dep.tag dep.marker; side lex.tag dep.tag dep.functional dep.kind;
        side gov.kind dep.kind dep.marker distance; side lex.tag dep.tag distance;
        side lex.shape dep.shape dep.cats distance; side lex.suffix dep.suffix dep.marker;
        side gov.functional gov.cats dep.marker dep.cats;
        side lex.tag dep.punctuation dep.cats dep.marker; side gov.punctuation gov.cats dep.tag;
        side dep.known dep.kind distance; side lex.known dep.cats distance
    """),
    # Siblings and stops
    *_templates("tds", "arcs", "", """
        side lex.tag sib.tag dep.tag; side gov.cats sib.cats sib.marker dep.cats dep.marker;
        side lex.known sib.cats sib.marker dep.cats dep.marker; side gov.cats sib.word dep.word;
        side gov.cats sib.known dep.marker dep.tag; side gov.cats sib.tag dep.known;
        side gov.cats sib.punctuation dep.punctuation dep.cats; side lex.shape sib.shape dep.shape;
        side gov.marker gov.tag sib.tag dep.cats
    """),
    # Grandparents
    *_templates("tds", "lineages", "", """
        upper side top.tag gov.tag dep.tag; upper side top.cats gov.marker gov.cats dep.marker;
        upper side top.known gov.marker dep.marker; upper side top.known gov.cats dep.word;
        upper side gov.marker gov.known dep.marker top.cats
    """),
    # Likeness and length of conjuncts
    *_templates("tds", "conjunct pairs", "", """
        junction.conjunctions junction.cats growth; junction.conjunctions first.tag second.tag;
        junction.conjunctions same_word same_tag same_shape same_suffix;
        junction.cats same_marker same_frame same_tag first.length;
        junction.conjunctions first.marker second.marker junction.marker;
        junction.punctuation junction.conjunctions first.shape second.shape
    """),
    # Transference, valency and weight
    *_templates("tds", "frames", "", """
        block.kind block.functional block.known; block.kind block.frame block.marker;
        block.known block.frame; block.kind block.marker block.length remaining;
        block.kind block.punctuation block.conjunctions after.tag;
        block.kind block.functional block.tag
    """),
    *_templates("tds", "tokens", "", """
        chunk this.known back1.tag; chunk this.tag back1.tag ahead.tag
    """),
    # Tags
    *_templates("phrase", "tokens", "", """
        this.tag this.word; this.tag this.suffix this.shape; this.tag back1.tag back2.tag;
        this.tag back1.known; this.tag ahead.known; this.tag this.known ahead.tag
    """),
    # Rules and heads
    *_templates("phrase", "rules", "", """
        phrase.label phrase.rule; phrase.label phrase.rule phrase.known;
        phrase.label phrase.rule phrase.first; phrase.label phrase.word;
        phrase.label phrase.first phrase.tag
    """),
    # Edges of spans, heaviness and punctuation
    *_templates("phrase", "spans", "", """
        phrase.label first.word; phrase.label last.word; phrase.label before.word;
        phrase.label after.word; phrase.label before.known first.known;
        phrase.label last.known after.known; phrase.label before.tag first.tag last.tag after.tag;
        phrase.label before.known after.known; phrase.label first.known last.known;
        phrase.label phrase.length remaining after.tag;
        phrase.label before2.tag before.tag first.tag; phrase.label last.tag after.tag after2.tag;
        phrase.label first.shape last.shape phrase.length; phrase.label marks before.tag after.tag;
        phrase.label first.known second.known phrase.length;
        phrase.label last.shape after.known after2.shape; phrase.label before2.known before.known;
        phrase.label after.known after2.known; phrase.label last.suffix after.tag;
        phrase.label before.tag first.suffix phrase.length
    """),
    # Runs of children, and the words where they meet
    *_templates("phrase", "children", "", """
        parent.label back1.label child.label place final;
        parent.label back2 back1.label child.label;
        parent.label child.label child.known place final;
        parent.label child.label first.known place;
        parent.label back1.label child.label before.known;
        parent.label back1.label back1.known child.label;
        parent.label back1.label child.label before.tag first.known
    """),
    *_templates("phrase", "children", "modifier", """
        parent.label parent.word child.label child.word;
        parent.label parent.known child.label first.known;
        parent.label parent.tag child.label child.tag place distance
    """),
    *_templates("phrase", "children", "later", """
        parent.label back1.word child.word; parent.label before.known first.known;
        parent.label back1.shape child.shape back1.label child.label
    """),
    # Rules with their parents
    *_templates("phrase", "nestings", "", """
        parent child.label child.rule; parent back1 child.label ahead child.length;
        parent child.label child.rule back1 ahead; parent child.label child.known child.length;
        parent back1 child.label twin; parent back1 child.label child.first ahead
    """),
)  # fmt: skip
