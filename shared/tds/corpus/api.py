"""The public functions that ask a corpus."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import TypeAlias

from ..documents.document import Document
from ..documents.parser import Parser
from ..formats.files import StrPath
from ..formats.records import TextFileOptions
from ..trees.errors import InputError
from ..trees.parse import Location
from .conjuncts import LIMIT, split_sentences
from .measures import measure
from .reading import CorpusSentence, Row, numbered, read_corpus
from .search import Search

Corpus: TypeAlias = StrPath | Document | Iterable[StrPath | Document]
"""Files or folders of text, records, trees, TDS or CoNLL-U, or documents."""


def _of_document(document: Document) -> Iterator[CorpusSentence]:
    for number, each in enumerate(document.sentences, 1):
        own = each.text, each.start, each._offsets
        yield CorpusSentence(
            0, number, each._parse, Location(document.source, *own, meta=document.meta)
        )


def _sentences(
    corpus: Corpus, parser: Parser | None, text_field: str | None
) -> Iterator[CorpusSentence]:
    loaded, options = cache(lambda: parser or Parser()), TextFileOptions(text_field=text_field)
    count = 0
    for item in [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus:
        if isinstance(item, Document):
            sentences = _of_document(item)
        elif isinstance(item, str | os.PathLike):
            sentences = numbered(
                read_corpus([item], options, lambda own: loaded()._files(own, options))
            )
        else:
            raise InputError(f"a corpus is made of paths or documents, not {type(item).__name__}")
        for _, own in groupby(sentences, lambda each: each.document):
            count += 1
            yield from (each._replace(document=count) for each in own)


def search(
    corpus: Corpus,
    *,
    tree: str | None = None,
    block: str | None = None,
    find: str | None = None,
    parser: Parser | None = None,
    text_field: str | None = None,
) -> Iterator[Row]:
    """Stream the rows of `tds search`, as dictionaries. A string is a path; to search a text, give
    its `Document`. `parser`, by default `en`, parses what has no tree yet."""
    matches = Search(tree, block, find).matches(_sentences(corpus, parser, text_field))
    return (match.row() for match in matches)


def stats(
    corpus: Corpus,
    *,
    by: str | None = None,
    parser: Parser | None = None,
    text_field: str | None = None,
) -> Iterator[Row]:
    """Stream the rows of `tds stats`: one for each document, or for each value of a field."""
    return measure(_sentences(corpus, parser, text_field), by)


def split_conjuncts(
    corpus: Corpus,
    *,
    split_or: bool = False,
    limit: int = LIMIT,
    parser: Parser | None = None,
    text_field: str | None = None,
) -> Iterator[Row]:
    """Stream the rows of `tds split-conjuncts`, at most `limit` for a sentence."""
    if limit < 1:
        raise InputError("the limit must be at least 1")
    return split_sentences(_sentences(corpus, parser, text_field), split_or, limit)
