"""The public functions that ask a corpus. Each streams its command's rows, as dictionaries.

A string is a path; to ask about a text, give its `Document`. A `parser`, by default `en`, parses
what has no tree yet, in so many `jobs`, or on the `workers` of a `tds_services.Client`. The other
`options` are the flags that say how text is read, such as `text_field` and `encoding`.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from tds.core.errors import InputError, require_many
from tds.formats.files import StrPath
from tds.formats.registry import TextOptions
from tds.pipeline.asking import Item, ask
from tds.pipeline.plan import Plan
from tds.pipeline.runner import LocalRunner, Runner
from tds.questions.kinds import Extract, Question, Search, SplitConjuncts, Stats
from tds.questions.rows import Row
from tds.ranking.scoring.scorers import Scorers

from .document import Document
from .parser import Parser

Corpus: TypeAlias = StrPath | Document | Iterable[StrPath | Document]
"""Files or folders of text, records, trees, TDS or CoNLL-U, or documents."""


def _rows(
    corpus: Corpus,
    question: Question,
    parser: Parser | None = None,
    jobs: int = 1,
    workers: Runner | None = None,
    **options: Any,
) -> Iterator[Row]:
    items = [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus
    require_many(items, "the corpus")
    text = replace(parser.text_options if parser else TextOptions(), **options)

    @cache
    def planned() -> tuple[Plan, Scorers]:
        own = parser or Parser()
        plan = replace(own.plan, documents=False, lists=False, question=question)
        breaks = text.line_breaks or "auto"
        return replace(plan, tokenized=text.tokenized, line_breaks=breaks), own.scorers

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
    tests = [where] if isinstance(where, str) else list(where)
    rate = None if per == "words" else per
    question = Search(tree=tree, block=block, find=find, where=tests, by=by, per=rate)
    return _rows(corpus, question, **options)


def stats(corpus: Corpus, *, by: str | None = None, **options: Any) -> Iterator[Row]:
    """`tds stats`: a row for each document, or for each value of a field."""
    return _rows(corpus, Stats(by=by), **options)


def split_conjuncts(
    corpus: Corpus, *, split_or: bool = False, limit: int = SplitConjuncts.limit, **options: Any
) -> Iterator[Row]:
    """`tds split-conjuncts`, with at most `limit` rows for a sentence."""
    return _rows(corpus, SplitConjuncts(split_or=split_or, limit=limit), **options)


def extract(corpus: Corpus, *, triples: bool = False, **options: Any) -> Iterator[Row]:
    """`tds extract`: a row for each proposition, or with `triples` for each shortest fact."""
    return _rows(corpus, Extract(triples=triples), **options)
