"""The sentences of a CoNLL-U file, as rows. The `conllu` package names no line in its errors."""

import re
from collections.abc import Iterable, Iterator

from tds.core.errors import InputError, excerpt
from tds.core.limits import MAX_WORDS
from tds.core.lines import Line
from tds.syntax.dependencies import ConlluSentence, Row, top_down

_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
_CORE_NLP = "ID FORM LEMMA XPOS NER HEAD DEPREL".split()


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
            token = rows[word].form if is_joined else form * (word == first)
            rows[word] = rows[word]._replace(space=space and word == last, token=token)
    return sentence


def _named(columns: list[str], source: str, line: int) -> list[str]:
    """Those of CoNLL-U Plus."""
    if lacking := [name for name in ("ID", "FORM", "HEAD", "DEPREL") if name not in columns]:
        raise InputError(f"a dependency tree needs the column {lacking[0]}", source, line)
    return columns


def _cells(cells: list[str], columns: list[str], source: str, line: int) -> list[str]:
    """CoNLL-U's ten."""
    columns = _CORE_NLP if len(cells) == len(_CORE_NLP) and columns is _COLUMNS else columns
    if len(cells) != len(columns) or not all(cells):
        cause = (
            f"expected {len(columns)} columns with tabs between them, found {sum(map(bool, cells))}"
        )
        raise InputError(cause, source, line)
    if columns is _COLUMNS:
        return cells
    return [cells[columns.index(name)] if name in columns else "_" for name in _COLUMNS]


def read_conllu(lines: Iterable[Line], source: str) -> Iterator[ConlluSentence]:
    """Stream them. The last needs no blank line after it."""
    current = ConlluSentence([], {}, source, 0)
    spans: list[tuple[int, int, str, bool]] = []
    columns = _COLUMNS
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
            columns = _named(value.split(), source, number) if "global.columns" in key else columns
            continue
        cells = _cells(line.split("\t"), columns, source, number)
        name, form, lemma, upos, xpos, features, head, relation, enhanced, _ = cells
        misc = dict(item.partition("=")[::2] for item in cells[-1].split("|"))
        found, expected = _ID.fullmatch(name), len(current.rows) + 1
        space = misc.get("SpaceAfter") != "No"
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
        own = int(head) - 1, relation, enhanced, misc, space, form, number
        current.rows.append(Row(form, lemma, upos, xpos, features, *own))
    if current.rows:
        yield _checked(current, spans)
