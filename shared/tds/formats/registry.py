"""Every format by its name: which one an output's name asks for, and which one an input is in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import orjson

from tds.core.errors import InputError, notice
from tds.core.lines import Line
from tds.text.passages import TOKENIZED

from .files import InputPath, StrPath, is_pipe, plain_suffix, read_lines, source_name

_JSON_LINES, _CONLL = (".jsonl", ".ndjson", ".json"), (".conllu", ".conllup", ".conll")
SUFFIXES = {
    "text": (".txt", ".text", ".log"), "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"), "docx": (".docx",), "pdf": (".pdf",),
    "json": (".json",), "jsonl": _JSON_LINES, "csv": (".csv",), "tsv": (".tsv", ".tab"),
    "eml": (".eml",), "mbox": (".mbox", ".mbx"),
    "xlsx": (".xlsx",), "trees": (".mrg", ".ptb", ".penn", ".tree", ".trees"), "tds": _JSON_LINES,
    "ud": _CONLL, "conllu": _CONLL, "latex": (".tex",), "svg": (".svg",), "png": (".png",),
    "foreign": (
        ".doc", ".odt", ".rtf", ".epub", ".pptx", ".xls", ".ods", ".parquet", ".xml", ".zip",
        ".jpg", ".jpeg", ".gif", ".eps", ".feather", ".arrow", ".pkl", ".pickle", ".duckdb",
    ),
    "store": (".db", ".sqlite", ".sqlite3"),
}  # fmt: skip
"""The usual suffix comes first. We neither read nor write what is `foreign`."""
DOCUMENTS = ("html", "markdown", "docx", "pdf")
RECORDS = ("jsonl", "csv", "tsv", "xlsx", "eml", "mbox")
INPUT_FORMATS = ("text", *DOCUMENTS, *RECORDS)
PARSED = ("trees", "tds", "conllu", "store")
PARSE_OUTPUTS = ("trees", "tds", "ud", "conllu")
TREE_TABLES = ("csv", "tsv", "xlsx")
TABLES = ("text", "csv", "tsv", "xlsx", "json", "jsonl", "markdown", "latex")
LINE_BREAKS = ("auto", "space", "end")
"""What a single line break is: white space, or the end of a sentence. With `auto` the lines around
it decide."""

_TELLING = frozenset(chain(*SUFFIXES.values())) - {*SUFFIXES["text"]}
_PLAIN_SUFFIXES = ("", ".out", *SUFFIXES["text"])
_BY_NAME = ("csv", "tsv", "xlsx", "eml", "mbox", *DOCUMENTS, "foreign", "store")
_TREE = re.compile(
    r"\(\s*(?:[A-Z][\w$=-]*\s*)?(?:\(\s*[A-Z][\w$=-]*\s*)*\(\S+ [^\s()]+ ?\)\s*[()]|\(\(\)\)"
)
_BEFORE_TREES = re.compile(r"\(.*|<[^<>]*>|[0-9]+(?:\s+\S+)?|[-+0-9.eE,|\s]+(?:\(.*)?")
"""A line of a treebank or of a list that may come before its first word: SGML, a count, scores."""
_CONLL_ROW = re.compile(
    r"1(?:[-.][0-9]+)?(?:\t[^\t]*){5,}|1(?:-[0-9]+)?(?: +\S+){5} +[0-9_]+(?: +\S+){3}"
)
_JSON_START = re.compile(r'\[?\s*\{\s*"')
_LINES_LOOKED_AT = 12


@dataclass(frozen=True)
class TextOptions:
    """How files of raw text or of records are read."""

    tokenized: bool = False
    line_breaks: str | None = None
    input_format: str | None = None
    text_field: str | None = None
    encoding: str | None = None
    skip_bad: bool = False

    def __post_init__(self) -> None:
        for name, known in ("input_format", INPUT_FORMATS), ("line_breaks", LINE_BREAKS):
            if getattr(self, name) not in (None, *known):
                raise InputError(f"{name} must be one of {', '.join(known)}")

    @property
    def breaks(self) -> str:
        """What a line break means."""
        return TOKENIZED if self.tokenized else self.line_breaks or "auto"

    def refuse(self, error: InputError, what: str) -> None:
        """Raise the error of a bad record or file, or warn that it is left out."""
        if not self.skip_bad:
            cause = f"{error.cause}; --skip-bad goes on without this {what}"
            raise InputError(cause, error.source, error.line) from None
        notice(f"{error}; this {what} is left out")


def names_a_format(path: StrPath) -> bool:
    """Whether its suffix promises one. `.txt` does not, since most of ours are text."""
    return plain_suffix(path) in _TELLING


def output_format(path: StrPath | None, asked: str | None, *offered: str) -> str:
    """The one that was `asked` for, or else that of the output's name, or else the first that the
    command has. A name that promises another is refused. So is a suffix that we do not know, where
    it would get text that is only for reading.

    >>> output_format("a.CSV.gz", None, "text", "csv"), output_format("a.out", None, "trees")
    ('csv', 'trees')
    """
    asked = "tds" if asked == "jsonl" and "tds" in offered else asked
    if asked not in (None, *offered):
        raise InputError(f"the format must be one of {', '.join(offered)}")
    choices = (asked,) if asked else offered
    is_guessed = not asked and offered[0] == "text" and len(offered) > 1
    is_unknown = path is not None and is_guessed and plain_suffix(path) not in _PLAIN_SUFFIXES
    if path is None or not (names_a_format(path) or is_unknown):
        return choices[0]
    if found := next((n for n in choices if plain_suffix(path) in SUFFIXES[n]), None):
        return found
    names = ", ".join(dict.fromkeys(SUFFIXES[name][0] for name in choices))
    what = f"the format {asked}" if asked else "this output"
    cause = f"{what} cannot be written as {plain_suffix(path)}; name it {names}"
    raise InputError(cause, source_name(path))


def _of_json(line: str) -> str:
    with suppress(ValueError):
        keys = orjson.loads(line).keys()
        if keys >= {"words", "tags", "root"}:
            return "tds"
        return "lists" if "candidates" in keys and "text" not in keys else "jsonl"
    if line.startswith(('{"words":[', '{"candidates":[')):
        return "tds" if line[2] == "w" else "lists"
    return "jsonl" if line.startswith('{"') else "text"


def _of_content(lines: Iterator[Line], seen: list[Line]) -> str:
    """No more lines are read than it takes to tell, since a pipe may be slow."""
    opening, start = list[str](), ""
    for line in lines:
        seen.append(line)
        text = line[1].strip("\ufeff \t\r\n\xa0")
        if text.startswith("# global.columns"):
            return "conllu"
        if len(seen) > 100 * _LINES_LOOKED_AT or len(opening) > _LINES_LOOKED_AT:
            break
        if not text or text.startswith(("#", "*x*", ";;", "%%")):
            continue
        if not (opening or start) and text.startswith("{") and text != "{":
            return _of_json(text)
        if not opening and _CONLL_ROW.fullmatch(text):
            return "conllu"
        if not opening and _JSON_START.match(start := start + text[:400]):
            return "jsonl"
        if start.strip("[{ ") == "":
            continue
        if not _BEFORE_TREES.fullmatch(text[:400]):
            break
        opening.append(text[:400])
        if _TREE.search(" ".join(opening)):
            return "trees" if opening[0][0] in "(<" else "lists"
    return "text"


def recognised(path: StrPath, options: TextOptions | None = None) -> InputPath:
    """An input with its `format`: the one that was named, or that of its suffix where only the
    suffix can tell, or else that of its first lines. `lists` stands for any k-best format."""
    options = options or TextOptions()
    found = InputPath.of(path, options.encoding)
    named = [name for name, own in SUFFIXES.items() if plain_suffix(path) in own and name != "ud"]
    format = found.format or options.input_format or next((n for n in named if n in _BY_NAME), None)
    if format:
        return replace(found, format=format)
    lines = read_lines(found, True, "surrogateescape", in_pieces=not is_pipe(path))
    seen, format = list[Line](), "text"
    try:
        format = _of_content(lines, seen)
    except InputError:
        if is_pipe(path):  # A file's own reader will say what is wrong.
            raise
    if format == "text":
        format = next((name for name in named if name in ("jsonl", "trees", "conllu")), "text")
    return replace(found, format=format, lines=chain(seen, lines) if is_pipe(path) else None)


def with_suffix(name: str, suffix: str) -> str:
    """A file's name with another suffix, in the place of its own and of its compression's.

    >>> with_suffix("a/b.txt.gz", ".jsonl"), with_suffix("a.1/b", "mrg")
    ('a/b.jsonl', 'a.1/b.mrg')
    """
    stem, last = os.path.splitext(name)
    if last.lower() != plain_suffix(name):
        stem = os.path.splitext(stem)[0]
    return f"{stem}.{suffix.removeprefix('.')}" if suffix else stem
