"""The sentences of a file of raw text or of records."""

import os
from collections.abc import Iterator
from itertools import chain

from ..formats.files import StrPath, plain_suffix, read_lines, source_name
from ..formats.records import TextFileOptions, read_records
from ..trees.errors import InputError, notice
from .sentences import RawSentence, SentenceReader

_MARKUP = dict.fromkeys((".html", ".htm", ".xhtml"), "HTML") | {
    ".xml": "XML", ".md": "Markdown", ".markdown": "Markdown",
}  # fmt: skip
_NO_TEXT = dict.fromkeys((".doc", ".docx", ".odt", ".rtf"), "a word processor's file") | {
    ".pdf": "a PDF file", ".xls": "a spreadsheet", ".xlsx": "a spreadsheet",
}  # fmt: skip


def _text_sentences(
    path: StrPath, options: TextFileOptions, reader: SentenceReader, white_space: bool
) -> Iterator[RawSentence]:
    source, suffix = source_name(path), "" if options.input_format else plain_suffix(path)
    if suffix in _NO_TEXT:
        raise InputError(f"this is {_NO_TEXT[suffix]}; extract its text first", source)
    if suffix in _MARKUP:
        kind = _MARKUP[suffix]
        notice(f"{source}: its {kind} markup is parsed as words; extract its text first", kind)
    lines = read_lines(path, True, options.encoding)
    if first := next(lines, None):
        if first[1].lstrip("\ufeff").startswith('{"') and not options.input_format:
            notice(f"{source}: this looks like records; if so, give --input-format jsonl", "JSON")
        read = reader.read_with_white_space if white_space else reader.read
        yield from read(chain([first], lines), source)


def file_sentences(
    path: StrPath, options: TextFileOptions, reader: SentenceReader, white_space: bool = False
) -> Iterator[RawSentence]:
    """With `white_space`, a text's sentences keep that around them, as a record's always do. To
    leave out a bad text whole, it is read twice."""
    source = source_name(path)
    if options.format_of(path) != "text":
        for text, meta, line in read_records(path, options):
            try:
                sentences = reader.read_whole(text, source, meta, line)
            except InputError as error:
                options.refuse(InputError(error.cause, source, line), "record")
            else:
                yield from sentences
        return
    if options.skip_bad and os.path.isfile(path):
        try:
            for _ in _text_sentences(path, options, reader.quiet(), False):
                pass
        except InputError as error:
            options.refuse(error, "file")
            return
    yield from _text_sentences(path, options, reader, white_space)
