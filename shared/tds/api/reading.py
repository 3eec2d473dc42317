"""The public readers. Each takes the `encoding` of its files, which is UTF-8 by default."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tds.core.errors import InputError
from tds.formats import records
from tds.formats.files import InputPath, StrPath, encoded, source_name
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.reading import read_lists
from tds.formats.nltk_trees import to_nltk
from tds.formats.parses import read_parses, warning_of_labels
from tds.formats.registry import RECORDS, TextOptions, recognised
from tds.formats.text_files import text_lines
from tds.formats.treebank import read_tree_texts
from tds.syntax.structure import Structure

from .document import Document, documents_of

if TYPE_CHECKING:
    import nltk


def read_treebank(*paths: StrPath, encoding: str | None = None) -> "Iterator[nltk.Tree | None]":
    """Stream the trees of files and folders as they are written, with None for a failed parse."""
    for tree in read_tree_texts(encoded(paths, encoding)):
        yield to_nltk(tree.text) if tree.words() else None


def read_kbest(
    path: StrPath,
    format: str | None = None,
    *,
    log_base: float | None = None,
    keep_order: bool = False,
    encoding: str | None = None,
) -> Iterator[KBestList]:
    """Stream a file's k-best lists, each with the parser's choice first. The format is recognised,
    and the scores' base is the format's, unless they are given."""
    if log_base is not None and not log_base > 1:
        raise InputError("log_base must be above 1")
    return read_lists(InputPath.of(path, encoding), format, log_base, keep_order)


def read_structures(*paths: StrPath, encoding: str | None = None) -> Iterator[Structure]:
    """Stream the structures of TDS files and CoNLL-U, or of treebanks, which are converted."""
    parses = warning_of_labels(read_parses(encoded(paths, encoding), True))
    return (parse.structure for parse in parses)


def read_documents(*paths: StrPath, encoding: str | None = None) -> Iterator[Document]:
    """Stream the documents in what `tds parse` wrote, one for each text that it read. A treebank
    gives one document, with a line of text for each tree."""
    return documents_of(warning_of_labels(read_parses(encoded(paths, encoding), True)))


def add_spacy_attributes() -> None:
    """Give spaCy's documents the attributes of our pipe, such as `doc._.propositions`, without
    loading a model. Those that were stored in a `DocBin` with their user data then have them."""
    from .spacy_pipe.attributes import add_attributes

    add_attributes()


def read_text(
    path: StrPath, *, input_format: str | None = None, encoding: str | None = None
) -> str:
    """The prose of an HTML, Markdown, Word or PDF file, or all of a text file. The offsets of rows
    count in it."""
    found = recognised(path, TextOptions(input_format=input_format, encoding=encoding))
    return "".join(line for _, line in text_lines(found))


def read_records(
    path: StrPath,
    *,
    text_field: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Stream a file of records as pairs of a text and its other fields, for `Parser.pipe`."""
    options = TextOptions(False, None, input_format, text_field, encoding, skip_bad)
    if (found := recognised(path, options)).format not in RECORDS:
        raise InputError("these are not records; give input_format", source_name(path))
    return (record[:2] for record in records.read_records(found, options))
