"""The public functions that ask a corpus. Each streams its command's rows, as dictionaries.

A string is a path; to ask about a text, give its `Document`. A `parser`, by default `en`, parses
what has no tree yet, in so many `jobs`, or on the `workers` of a `tds_services.Client`. The other
`options` are the flags that say how text is read, such as `text_field` and `encoding`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from ..core.errors import InputError, require_at_least, require_many
from ..corpus.conjuncts import LIMIT
from ..corpus.groups import rates
from ..corpus.measures import measure
from ..corpus.questions import Answer, Row, rows_of
from ..corpus.search import Search
from ..documents.document import Document
from ..documents.parser import Parser
from ..formats.files import StrPath
from ..formats.registry import TextOptions
from ..pipeline.asking import Item, ask
from ..pipeline.plan import Plan
from ..pipeline.runner import LocalRunner, Runner
from ..scoring.scorers import Scorers

Corpus: TypeAlias = StrPath | Document | Iterable[StrPath | Document]
"""Files or folders of text, records, trees, TDS or CoNLL-U, or documents."""


def _answers(
    corpus: Corpus,
    question: Mapping[str, Any],
    parser: Parser | None = None,
    jobs: int = 1,
    workers: Runner | None = None,
    **options: Any,
) -> Iterator[Answer]:
    items = [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus
    require_many(items, "the corpus")
    text = replace(parser.text_options if parser else TextOptions(), **options)

    @cache
    def planned() -> tuple[Plan, Scorers]:
        own = parser or Parser()
        how = {"tokenized": text.tokenized, "line_breaks": text.line_breaks or "auto"}
        return replace(own.plan, documents=False, question=dict(question), **how), own.scorers  # type: ignore[arg-type]

    return ask(map(_item, items), question, text, planned, workers or LocalRunner(jobs))


def _item(item: StrPath | Document) -> Item:
    if not isinstance(item, str | os.PathLike | Document):
        raise InputError(f"a corpus has paths or documents, not {type(item).__name__}")
    return item.parses() if isinstance(item, Document) else item


def search(
    corpus: Corpus,
    *,
    tree: str | None = None,
    block: str | None = None,
    find: str | None = None,
    where: str | Sequence[str] = (),
    by: str | None = None,
    per: str = "words",
    **options: Any,
) -> Iterator[Row]:
    """`tds search`: a row for each match, or with `by` for each value of a field."""
    query = Search(tree, block, find, *([where] if isinstance(where, str) else where))
    if by is None and per != "words":
        raise InputError("`per` needs `by`")
    question = {"kind": "search", "pattern": [tree, block, find]}
    answers = query.kept(_answers(corpus, question, **options))
    return rows_of(answers) if by is None else rates(answers, by, per)


def stats(corpus: Corpus, *, by: str | None = None, **options: Any) -> Iterator[Row]:
    """`tds stats`: a row for each document, or for each value of a field."""
    return measure(_answers(corpus, {"kind": "stats"}, **options), by)


def split_conjuncts(
    corpus: Corpus, *, split_or: bool = False, limit: int = LIMIT, **options: Any
) -> Iterator[Row]:
    """`tds split-conjuncts`, with at most `limit` rows for a sentence."""
    require_at_least(1, limit=limit)
    question = {"kind": "split", "split_or": split_or, "limit": limit}
    return rows_of(_answers(corpus, question, **options))


def extract(corpus: Corpus, *, triples: bool = False, **options: Any) -> Iterator[Row]:
    """`tds extract`: a row for each proposition, or with `triples` for each shortest fact."""
    return rows_of(_answers(corpus, {"kind": "extract", "triples": triples}, **options))
