"""The public functions that ask a corpus. Each streams its command's rows, as dictionaries.

A string is a path; to ask about a text, give its `Document`. A `parser`, by default `en`, parses
what has no tree yet, in so many `jobs`, or on the `workers` of a `tds_services.Client`. The other
`options` are the flags that say how text is read, such as `text_field` and `encoding`.
`search`, `extract` and `entities` also take `where`, `count`, `by` and `per`, as their commands do.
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
from tds.questions.kinds import Entities, Extract, Question, Search, SplitConjuncts, Stats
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


def _listing(
    where: str | Sequence[str] = (),
    count: str | Sequence[str] | None = None,
    by: str | None = None,
    per: str = "words",
    **options: Any,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields of a `Listing`, and the other options."""
    own = {
        "where": [where] if isinstance(where, str) else list(where or ()),
        "count": count if count is None or isinstance(count, str) else ",".join(count),
    }
    return own | {"by": by, "per": None if per == "words" else per}, options


def search(
    corpus: Corpus,
    *,
    tree: str | None = None,
    block: str | None = None,
    find: str | None = None,
    **options: Any,
) -> Iterator[Row]:
    """`tds search`: a row for each match."""
    own, options = _listing(**options)
    return _rows(corpus, Search(tree=tree, block=block, find=find, **own), **options)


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
    own, options = _listing(**options)
    return _rows(corpus, Extract(triples=triples, **own), **options)


def entities(corpus: Corpus, **options: Any) -> Iterator[Row]:
    """`tds entities`: a row for each mention."""
    own, options = _listing(**options)
    return _rows(corpus, Entities(**own), **options)
