"""The sentences of a CoNLL-U file, as rows. The `conllu` package names no line in its errors."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.errors import InputError, excerpt
from ..core.limits import MAX_WORDS
from .files import Line

_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")


class Row(NamedTuple):
    """A word. `head` is a position from 0, or -1 for the root."""

    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: int
    relation: str
    enhanced: str
    misc: str
    space: bool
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


def _checked(sentence: ConlluSentence, spans: list[tuple[int, int, str, bool]]) -> ConlluSentence:
    rows, source = sentence.rows, sentence.source
    for row in rows:
        if row.head >= len(rows):
            cause = f"the head {row.head + 1} is out of range: there are {len(rows)} words"
            raise InputError(cause, source, row.line)
    if unreached := set(range(len(rows))).difference(top_down(rows)):
        raise InputError("the heads make a cycle", source, rows[min(unreached)].line)
    if len(roots := [row for row in rows if row.head < 0]) > 1:
        raise InputError("a second root; is a blank line missing?", source, roots[1].line)
    for first, last, form, space in spans:
        is_joined = form == "".join(row.form for row in rows[first : last + 1])
        for word in range(first, min(last + 1, len(rows))):
            rows[word] = rows[word]._replace(space=space if word == last else not is_joined)
    return sentence


def read_conllu(lines: Iterable[Line], source: str) -> Iterator[ConlluSentence]:
    """Stream them. The last needs no blank line after it."""
    current = ConlluSentence([], {}, source, 0)
    spans: list[tuple[int, int, str, bool]] = []
    for number, line in lines:
        if not line:
            if current.rows:
                yield _checked(current, spans)
                current, spans = ConlluSentence([], {}, source, 0), []
            continue
        current = current if current.line else current._replace(line=number)
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            current.comments[key.strip()] = value.strip()
            continue
        if len(cells := line.split("\t")) != 10 or not all(cells):
            cause = f"expected 10 columns with tabs between them, found {sum(map(bool, cells))}"
            raise InputError(cause, source, number)
        name, form, lemma, upos, xpos, features, head, relation, enhanced, misc = cells
        found, expected, space = (
            _ID.fullmatch(name),
            len(current.rows) + 1,
            "SpaceAfter=No" not in misc,
        )
        if found and found[2]:
            spans += [(int(found[1]) - 1, int(found[3]) - 1, form, space)] * (found[2] == "-")
            continue
        if not found or int(name) != expected:
            cause = f"expected word {expected}, found {excerpt(name)}"
            raise InputError(cause + "; is a blank line missing?" * (name == "1"), source, number)
        if not (head.isascii() and head.isdigit() and len(head) < 10):
            raise InputError(f"the head must be a number, and not {excerpt(head)}", source, number)
        if expected > MAX_WORDS:
            raise InputError(
                f"the sentence is past the limit of {MAX_WORDS:,} words", source, number
            )
        own = int(head) - 1, relation, enhanced, misc, space, number
        current.rows.append(Row(form, lemma, upos, xpos, features, *own))
    if current.rows:
        yield _checked(current, spans)
