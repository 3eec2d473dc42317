"""The corpora of names and coreference: documents with the mentions that people marked in them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

import tds
from tds.formats.files import read_lines
from tds.syntax.sentence import Sentence


class Marked(NamedTuple):
    """A mention, in characters. Those with one `entity` corefer. What a corpus does not say is
    None."""

    start: int
    end: int
    type: str | None
    form: str
    entity: int | None


class Annotated(NamedTuple):
    """A text that is `tokenized` has a sentence a line, with spaces between its tokens."""

    corpus: str
    text: str
    tokenized: bool
    mentions: list[Marked]


def in_its_text(parser: tds.Parser, document: Annotated) -> list[Sentence]:
    """Its parses, whose offsets count in its own text."""
    if not document.tokenized:
        return [each.parse for each in parser(document.text).sentences]
    return [
        each.parse for each in tds.Parser(parser.model, tokenized=True)(document.text).sentences
    ]


def read_annotated(folder: Path, part: str, *corpora: str) -> Iterator[Annotated]:
    """The documents of the `train` or `dev` part of some corpora."""
    for corpus in corpora:
        for _, line in read_lines(folder / f"{corpus}.{part}.jsonl.xz"):
            record = orjson.loads(line)
            mentions = list(map(Marked._make, record["mentions"]))
            yield Annotated(corpus, record["text"], record["tokenized"], mentions)
