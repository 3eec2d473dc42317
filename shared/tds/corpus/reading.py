"""A corpus as a stream of sentences, from files of any kind. Only text and records are parsed."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, groupby
from typing import Any, NamedTuple

import orjson

from ..conversion.reading import read_parses
from ..documents.assembly import placed
from ..formats.conllu_reading import is_conllu_row
from ..formats.files import Line, Started, StrPath, expand_folders, plain_suffix, read_lines
from ..formats.records import TextFileOptions, is_tds_record
from ..trees.errors import InputError
from ..trees.parse import Location, Parse

Row = dict[str, Any]
_PARSED = (".mrg", ".ptb", ".penn", ".tree", ".trees", ".conllu")
_TREE = re.compile(
    r"\(\s*(?:[A-Z][\w$=-]*\s*)?(?:\(\s*[A-Z][\w$=-]*\s*)*\(\S+ [^\s()]+ ?\)\s*[()]|\(\(\)\)"
)
_LINES_LOOKED_AT = 12


class CorpusSentence(NamedTuple):
    """The `number`th, from 1, of a `document`, which is numbered through the corpus."""

    document: int
    number: int
    parse: Parse
    location: Location

    def text(self, words: range) -> str:
        """Some of its words, as they were written."""
        start, end = self.bounds(words)
        first = self.location.start or 0
        return self.location.text[start - first : end - first]

    def bounds(self, words: range) -> tuple[int, int]:
        """Where they are in its document."""
        return self.location.offsets[words[0]][0], self.location.offsets[words[-1]][1]

    def fields(self) -> Mapping[str, Any]:
        """Its record's."""
        meta = self.location.meta
        return meta if isinstance(meta, Mapping) else {} if meta is None else {"meta": meta}

    def row(self, own: Row) -> Row:
        """Its source and its record's fields, and then some more. A record's field whose name is
        taken gets `meta.` before it."""
        fields = self.fields().items()
        named = {f"meta.{k}" if k in own or k == "source" else k: value for k, value in fields}
        return {"source": self.location.source, **named, **own}


def numbered(parses: Iterable[Parse]) -> Iterator[CorpusSentence]:
    """Parses as the sentences of their documents."""
    for document, own in groupby(placed(parses), lambda pair: pair[0]):
        for number, (_, parse) in enumerate(own, 1):
            assert parse.location
            yield CorpusSentence(document, number, parse, parse.location)


def _opening(lines: Iterator[Line], seen: list[Line]) -> list[str]:
    found: list[str] = []
    for line in lines:
        seen.append(line)
        text = line[1].strip("\ufeff \t\r\n\xa0")
        if text and not text.startswith(("#", "*x*", ";;", "%%")):
            found.append(text)
        if len(found) >= _LINES_LOOKED_AT or len(seen) > 100 * _LINES_LOOKED_AT:
            break
    return found


def _is_parsed(opening: list[str]) -> bool:
    if opening and opening[0].startswith("{"):
        with suppress(ValueError):
            return is_tds_record(orjson.loads(opening[0]))
        return opening[0].startswith('{"words":[')
    if opening and is_conllu_row(opening[0]) and opening[0].count("\t") >= 7:
        return True
    start = " ".join(line[:400] for line in opening)
    # SGML may come first. So may the scores of a k-best list, which the trees' reader refuses.
    return bool(_TREE.match(start) or (re.match(r"[-\d<]", start) and _TREE.search(start)))


def _looked_at(path: StrPath, options: TextFileOptions) -> tuple[bool, StrPath]:
    """Whether a file has trees already, and the path from which to read it."""
    if options.input_format or options.format_of(path) in ("csv", "tsv"):
        return False, path
    if plain_suffix(path) in _PARSED:
        return True, path
    seen, lines = list[Line](), read_lines(path, True, options.encoding)
    if os.fspath(path) == "-" or not os.path.isfile(path):
        return _is_parsed(_opening(lines, seen)), Started(os.fspath(path), chain(seen, lines))
    with suppress(InputError):  # Its reader will say what is wrong.
        return _is_parsed(_opening(lines, seen)), path
    return False, path


def read_corpus(
    paths: Iterable[StrPath],
    options: TextFileOptions,
    parse: Callable[[list[StrPath]], Iterable[Parse]],
) -> Iterator[Parse]:
    """`parse` is given each run of files that have no trees yet."""
    files = (_looked_at(path, options) for path in expand_folders(paths))
    for is_parsed, same in groupby(files, lambda pair: pair[0]):
        own = [path for _, path in same]
        yield from read_parses(own, function_tags=True) if is_parsed else parse(own)
