"""The passages of a file of raw text, a document, or records."""

from collections import deque
from collections.abc import Iterator

from tds.core.errors import InputError
from tds.core.lines import Line
from tds.text.passages import Passage, lines_of, passages, whole_text

from .documents import document_text
from .files import InputPath, StrPath, is_pipe, plain_suffix, read_lines, source_name
from .records import read_records
from .registry import DOCUMENTS, RECORDS, TextOptions, recognised

_NO_TEXT = {
    "trees": "this is a treebank, not text; `tds convert` and `tds rerank` read trees",
    "tds": "these are parses, not text; `tds convert` reads them",
    "store": "this is a database, not text; `tds extract` and the like read a store",
    "conllu": "this is a CoNLL table, not text; `tds convert` reads it",
    "lists": "these are k-best lists, not text; `tds rerank` reads them",
}


class SkippedFile(Exception):
    """A bad file of text has been named, and is left out."""


def text_lines(path: InputPath) -> Iterator[Line]:
    """Those of a file of raw text, or of a document's prose. Offsets count in them."""
    source = source_name(path)
    if path.format in _NO_TEXT:
        raise InputError(f"{_NO_TEXT[path.format]}. To parse it, say --input-format text", source)
    if path.format in RECORDS:
        raise InputError("these are records, and each has a text of its own", source)
    if path.format in DOCUMENTS:
        return lines_of(document_text(path))
    if path.format != "text":
        kinds = "text, HTML, .docx, PDF, CSV or .xlsx"
        raise InputError(f"a {plain_suffix(path)} file cannot be read; save it as {kinds}", source)
    return read_lines(path, True)


def file_passages(path: StrPath, options: TextOptions, is_whole: bool) -> Iterator[Passage]:
    """If a text must be given back whole, its passages keep the white space around them, as a
    record's always do. To leave out a bad text, it is read twice."""
    path, source, breaks = recognised(path, options), source_name(path), options.breaks
    if path.format in RECORDS:
        for text, meta, line in read_records(path, options):
            try:
                yield from list(passages(lines_of(text), whole_text(source, meta, line), breaks))
            except InputError as error:
                options.refuse(InputError(error.cause, source, line), "record")
        return

    def read() -> Iterator[Passage]:
        like = whole_text(source)._replace(before="" if is_whole else None)
        like = like._replace(page=1) if path.format == "pdf" else like
        return passages(text_lines(path), like, breaks, is_pipe(path) and path.format == "text")

    if options.skip_bad and not is_pipe(path):
        try:
            if path.format in DOCUMENTS:
                yield from list(read())
                return
            deque(read(), 0)
        except InputError as error:
            options.refuse(error, "file")
            raise SkippedFile from None
    yield from read()
