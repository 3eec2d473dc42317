"""The passages of a file of raw text or of records."""

from collections import deque
from collections.abc import Iterator

from ..core.errors import InputError
from ..formats.files import StrPath, is_pipe, plain_suffix, read_lines, source_name
from ..formats.records import read_records
from ..formats.registry import RECORDS, TextOptions, recognised
from .passages import Passage, lines_of, passages, whole_text

_NO_TEXT = {
    "trees": "this is a treebank, not text; `tds convert` and `tds rerank` read trees",
    "tds": "these are parses, not text; `tds convert` reads them",
    "conllu": "this is a CoNLL table, not text; `tds convert` reads it",
    "lists": "these are k-best lists, not text; `tds rerank` reads them",
}


class SkippedFile(Exception):
    """A bad file of text has been named, and is left out."""


def file_passages(path: StrPath, options: TextOptions, is_whole: bool) -> Iterator[Passage]:
    """If a text must be given back whole, its passages keep the white space around them, as a
    record's always do. To leave out a bad text, it is read twice."""
    path, source = recognised(path, options), source_name(path)
    if path.format in RECORDS:
        for text, meta, line in read_records(path, options):
            try:
                yield from list(passages(lines_of(text), whole_text(source, meta, line), options))
            except InputError as error:
                options.refuse(InputError(error.cause, source, line), "record")
        return

    def read() -> Iterator[Passage]:
        if path.format in _NO_TEXT:
            raise InputError(
                f"{_NO_TEXT[path.format]}. To parse it, say --input-format text", source
            )
        if path.format != "text":
            raise InputError(f"a {plain_suffix(path)} file cannot be read; save it as text", source)
        like = whole_text(source)._replace(before="" if is_whole else None)
        return passages(read_lines(path, True), like, options, is_pipe(path))

    if options.skip_bad and not is_pipe(path):
        try:
            deque(read(), 0)
        except InputError as error:
            options.refuse(error, "file")
            raise SkippedFile from None
    yield from read()
