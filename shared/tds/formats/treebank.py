"""Finding the trees in a treebank: one a line or spread over many, in files or folders."""

import re
from collections.abc import Iterable, Iterator

from tds.core.errors import InputError, excerpt, notice
from tds.core.limits import MAX_TREE_CHARACTERS
from tds.core.lines import INDENTATION, SPACE, Line, has_surrogate
from tds.syntax.forest import NO_PARSE
from tds.syntax.markup import in_penn_spelling
from tds.syntax.tree_text import TreeText

from .files import StrPath, expand_folders, read_lines, source_name
from .whole_trees import first_tree_end, may_be_marked, whole_tree

FAILURE_LINES = ("SENTENCE_SKIPPED_OR_UNPARSABLE",)
_LINE_BREAK = re.compile(r"[\r\n]+")
_WRAPPER = re.compile(r"\(\s*(TOP|ROOT|S1)?\s*(?=\()")
_SGML = re.compile(r"<[^<>()]*>")
_TAGGED_WORD = re.compile(r"\([^()]+\)\s*\)")
_MARKED = re.compile(
    r"\((?:-DFL-|CODE|METADATA|SU(?=\s+/-?\s*\))|ID(?=\s+[^\s()]+\)\s*(?:\)\s*$|\()))[\s(]"
)


def one_line(text: str, source: str | None = None, line: int | None = None) -> str:
    """A tree that came as a string, with its line breaks as spaces."""
    if len(text) > MAX_TREE_CHARACTERS:
        cause = f"the tree is past the limit of {MAX_TREE_CHARACTERS:,} characters"
        raise InputError(cause, source, line)
    if has_surrogate(text):
        raise InputError("the text has half of a Unicode surrogate pair", source, line)
    if "\n" in text or "\r" in text:
        text = " ".join(part.strip(INDENTATION) for part in _LINE_BREAK.split(text))
    return text.strip(INDENTATION)


def root_label(tree: str) -> str | None:
    """The label of a tree's wrapper, which may be empty, or None if it has no wrapper."""
    found = _WRAPPER.match(tree)
    return found and (found[1] or "")


def with_root(tree: str, label: str | None) -> str:
    """A tree under another wrapper. One with several phrases at its top cannot do without.

    >>> with_root("(ROOT (S (VB Go)))", "S1"), with_root("( (S (VB Go)) )", None)
    ('(S1 (S (VB Go)))', '(S (VB Go))')
    """
    found = _WRAPPER.match(tree)
    inside = tree[found.end() : tree.rindex(")")].rstrip(SPACE) if found else tree
    if label is None and first_tree_end(inside, 0) == len(inside):
        return inside
    return f"({label or ''} {inside})"


def is_comment(line: str) -> bool:
    """Whether a line between trees is a comment or SGML."""
    is_markup = line.startswith("<") and line.endswith(">") and not _TAGGED_WORD.search(line)
    return is_markup or line.startswith(("#", "*x*", ";;", "%%"))


def split_trees(lines: Iterator[Line], source: str, blanks: bool = False) -> Iterator[TreeText]:
    """The trees among some lines. A parser's failure line becomes `(())`. With `blanks`, a blank
    line is a tree with no text, for as long as every tree has had a line of its own."""
    dropped = 0
    for tree in _trees(lines, source, blanks):
        if may_be_marked(tree.text) and _MARKED.search(tree.text):
            dropped += len(_MARKED.findall(in_penn_spelling(tree.text)))
            if not tree.words():
                continue
        yield tree
    if dropped:
        kinds = "disfluency marks (-DFL-), CODE, SU or ID nodes, which are no words"
        notice(f"{source}: dropped {dropped:,} {kinds}", "markup")


def _trees(lines: Iterator[Line], source: str, blanks: bool) -> Iterator[TreeText]:
    for number, line in lines:
        if line.startswith(FAILURE_LINES) or (blanks and not line):
            yield TreeText(NO_PARSE if line else "", source, number)
            continue
        start = len(line) if is_comment(line) else 0
        while start < len(line):
            if line[start] in SPACE:
                start += 1
            elif line[start] == "<" and (tag := _SGML.match(line, start)):
                start = tag.end()
            elif line[start] == "#":
                break
            elif line[start] != "(":
                raise InputError(_stray(line, start), source, number)
            elif (end := first_tree_end(line, start)) < 0:
                line, start, blanks = whole_tree(line[start:], number, lines, source), 0, False
            elif end - start > MAX_TREE_CHARACTERS:
                cause = f"the tree is past the limit of {MAX_TREE_CHARACTERS:,} characters"
                raise InputError(cause, source, number)
            else:
                if line[end:].lstrip(SPACE)[:1] == ")":
                    raise InputError(_stray(")", 0), source, number)
                yield TreeText(line[start:end], source, number)
                start = end


def _stray(line: str, start: int) -> str:
    if line[start] == ")":
        return "too many closing brackets; a bracket that is a word must be written -LRB- or -RRB-"
    return f"expected a bracketed tree, found {excerpt(line[start:])}"


def read_tree_texts(paths: Iterable[StrPath]) -> Iterator[TreeText]:
    """Stream the trees of some files and folders."""
    for path in expand_folders(paths):
        yield from split_trees(read_lines(path), source_name(path))
