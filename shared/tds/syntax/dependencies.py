"""A sentence of word dependencies, as CoNLL-U has it."""

from typing import NamedTuple

from .structure import Annotation


class Row(NamedTuple):
    """A word. `head` is a position from 0, or -1 for the root. `token` is what the text has for it:
    a multiword token that does not spell its words is the first one's, and the others have none."""

    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: int
    relation: str
    enhanced: str
    misc: dict[str, str]
    space: bool
    token: str
    line: int


class ConlluSentence(NamedTuple):
    """Its words make one tree. Empty nodes are left out."""

    rows: list[Row]
    comments: dict[str, str]
    source: str
    line: int


def top_down(rows: list[Row]) -> list[int]:
    """The words that the root leads to, each after its head."""
    below: dict[int, list[int]] = {}
    for word, row in enumerate(rows):
        below.setdefault(row.head, []).append(word)
    order = below.get(-1, [])
    for word in order:
        order += below.get(word, ())
    return order


def has_blocks(sentence: ConlluSentence) -> bool:
    """Whether we wrote it."""
    misc = sentence.rows[0].misc
    return ("Block" in misc and "Derived" in misc) or "no_parse" in sentence.comments


def annotation_of(sentence: ConlluSentence) -> Annotation:
    """A word with no lemma is its own."""
    rows = sentence.rows
    is_ours = has_blocks(sentence)
    relations = tuple(row.misc.get("Deprel", "") if is_ours else row.relation for row in rows)
    return Annotation(
        sentence.comments.get("sent_id"),
        tuple(row.form if row.lemma == "_" else row.lemma for row in rows),
        tuple(row.xpos for row in rows),
        tuple(row.features for row in rows),
        tuple(row.space for row in rows),
        relations if all(relations) else (),
    )
