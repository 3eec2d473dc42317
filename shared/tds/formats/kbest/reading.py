"""Recognising a k-best file's format, and reading it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from tds.core.errors import InputError, excerpt, notice
from tds.core.lines import Line
from tds.syntax.forest import is_failure
from tds.syntax.tree_text import TreeText

from ..files import StrPath, read_lines, source_name
from ..treebank import FAILURE_LINES, split_trees
from . import berkeley, charniak, moses, stanford
from .builder import ListBuilder
from .json_lines import read_json_lines
from .lists import BlankLine, KBestList, spotted_words
from .remarks import without_remarks

Reader = Callable[[Iterator[Line], str], Iterator[KBestList]]
_LOOKAHEAD = 50
"""How many trees decide between the formats that start with a bare tree."""


def read_single_trees(lines: Iterator[Line], source: str) -> Iterator[KBestList]:
    """One tree a sentence, as any parser writes for k=1."""
    for tree in split_trees(lines, source, blanks=True):
        builder = ListBuilder(source, tree.line)
        builder.add(tree.text, None, tree.line or 0)
        yield builder.build() if tree.text else BlankLine([], None, [], source, tree.line)


READERS: Mapping[str, Reader] = {
    "charniak": charniak.read_charniak,
    "berkeley": berkeley.read_berkeley,
    "stanford": stanford.read_stanford,
    "moses": moses.read_moses,
    "jsonl": read_json_lines,
    "trees": read_single_trees,
}
_CHOICE_FIRST = ("berkeley", "stanford")
"""These parsers write their own choice first, which under max-rule decoding need not score best.
A sampler's order says nothing."""
_KNOWN = f"the known formats are {', '.join(READERS)}"


def format_of(path: StrPath, named: str | None) -> str:
    """The one that is `named`, or else that of a file's first lines."""
    if named is not None and named not in READERS:
        raise InputError(f"there is no format {named!r}; {_KNOWN}")
    return named or _recognise(without_remarks(read_lines(path)), source_name(path))


def read_lists(
    path: StrPath,
    format: str | None = None,
    log_base: float | None = None,
    keep_order: bool = False,
    blanks: bool = False,
    paced: Callable[[Iterator[Line]], Iterator[Line | None]] | None = None,
    is_recognised: bool = False,
    before: int = 0,
) -> Iterator[KBestList]:
    """Stream a file's lists, best first and with scores as natural logs. The format is recognised,
    and the base is the format's, unless they are given. `blanks` keeps each `BlankLine`. `paced`
    puts a None among the lines when the input is silent, and recognition then waits no longer. A
    piece of a file has the format that `is_recognised` in the whole, and so many lists `before`
    it."""
    format = format and format_of(path, format)
    source, seen = source_name(path), list[Line]()
    lines = without_remarks(read_lines(path))
    if paced and not format:
        timed = paced(lines)
        found = _recognise(_remembered(_until_silent(timed), seen), source)
        lines = filter(None, timed)
    else:
        found = format or _recognise(_remembered(lines, seen), source)
    if found == "charniak":
        lists = charniak.read_charniak(chain(seen, lines), source, log_base, keep_order)
    else:
        read = partial(moses.read_moses, before=before) if found == "moses" else READERS[found]
        lists = read(chain(seen, lines), source)
        lists = (_rescaled(each, math.log(log_base)) for each in lists) if log_base else lists
    if format is None or is_recognised:
        lists = {"trees": _without_lists, "berkeley": _unbroken}.get(found, iter)(lists)
    if not (keep_order or found == "charniak"):
        lists = (each.ranked(found in _CHOICE_FIRST) for each in lists)
    yield from lists if blanks or found != "trees" else _without_blanks(lists)


def _rescaled(kbest: KBestList, factor: float) -> KBestList:
    return (
        replace(kbest, scores=[factor * each for each in kbest.scores]) if kbest.scores else kbest
    )


def _without_blanks(lists: Iterator[KBestList]) -> Iterator[KBestList]:
    """Blank lines that neither follow every tree nor only end the file may be failed parses."""
    blank: KBestList | None = None
    odd: KBestList | None = None
    trees, adjacent = 0, False
    for kbest in lists:
        if isinstance(kbest, BlankLine):
            blank = blank or kbest
            continue
        adjacent |= trees > 0 and blank is None
        odd, blank, trees = odd or (blank if trees else None), None, trees + 1
        yield kbest
    if odd and adjacent:
        notice(
            f"{odd.source}:{odd.line}: blank lines are passed over; if they stand for failed "
            "parses, write (()) there or give the gold",
            "blank",
        )


def _until_silent(lines: Iterator[Line | None]) -> Iterator[Line]:
    """A parser writes a list at once, so a tree that silence follows is a list of its own."""
    depth, pauses, has_tree = 0, 0, False
    for line in lines:
        if line:
            yield line
            depth, pauses = depth + line[1].count("(") - line[1].count(")"), 0
            has_tree |= "(" in line[1]
        elif (pauses := pauses + 1) > 1 and has_tree and depth <= 0:
            return


def _remembered(lines: Iterator[Line], seen: list[Line]) -> Iterator[Line]:
    for line in lines:
        seen.append(line)
        yield line


def _recognise(lines: Iterator[Line], source: str) -> str:
    number, line = next((line for line in lines if line[1]), (0, ""))
    if not line:
        raise InputError("the file has no k-best lists", source)
    if line.startswith("{"):
        return "jsonl"
    if line.startswith(("(", "<", *FAILURE_LINES)) or stanford.HEADER.fullmatch(line):
        return _recognise_bare(chain([(number, line)], lines), source)
    for name, pattern in ("moses", moses.CANDIDATE), ("berkeley", berkeley.CANDIDATE):
        if pattern.match(line):
            return name
    if charniak.HEADER.fullmatch(line):
        return "charniak"
    raise InputError(f"{excerpt(line)} does not start a k-best list; {_KNOWN}", source, number)


def _recognise_bare(lines: Iterator[Line], source: str) -> str:
    """Tell Stanford's lists, Berkeley's (unscored, or starting with a failure) and single trees.

    Unscored lists are known by their blank lines, between which all trees have the same words.
    """
    groups: list[list[list[str]]] = [[]]
    depth = trees = 0
    for _, line in lines:
        if depth <= 0:
            if stanford.HEADER.fullmatch(line):
                return "stanford"
            if (found := berkeley.CANDIDATE.match(line)) and found[1]:
                return "berkeley"
            if not line and groups[-1]:
                groups.append([])
            if not line or is_failure(line) or line.startswith(FAILURE_LINES):
                continue
            group = groups[-1]
            if len(group) > 1 and group[-1] and group[-2] and group[-1] != group[-2]:
                break
            if len(groups) > _LOOKAHEAD or (trees := trees + 1) > 200 * _LOOKAHEAD:
                break
            groups[-1].append([])
            depth = 0
        depth += line.count("(") - line.count(")")
        groups[-1][-1] += spotted_words(line)
    alike = [group for group in groups if len(group) > 1 and group[0] and group[0] == group[1]]
    if alike and len(groups) == 1 and all(words == alike[0][0] for words in alike[0]):
        raise InputError(
            "these unscored trees have the same words and no blank line after them; say "
            "--format berkeley if they are one list, or --format trees if each is a sentence",
            source,
            1,
        )
    return "berkeley" if alike and len(groups) > 1 else "trees"


def _unbroken(lists: Iterator[KBestList]) -> Iterator[KBestList]:
    """Pass on Berkeley's lists, unless one looks like the rest of the list before it. A sentence
    that really comes twice starts with the same best tree both times."""
    before: KBestList | None = None
    for kbest in lists:
        if (
            before
            and before.trees
            and kbest.trees
            and not (kbest.scores and before.scores and max(kbest.scores) > min(before.scores))
            and kbest.trees[0] not in before.trees
            and spotted_words(kbest.trees[0]) == spotted_words(before.trees[0])
        ):
            raise InputError(
                "this list has the same words as the one before, and seems to continue it; remove "
                "the blank line between them, or say --format berkeley if they are two sentences",
                kbest.source,
                kbest.line,
            )
        before = kbest
        yield kbest


def _without_lists(lists: Iterator[KBestList]) -> Iterator[KBestList]:
    """Pass on what was taken for single trees, unless it turns out to hold rival candidates."""
    before: TreeText | None = None
    words: list[str] = []
    for kbest in lists:
        if isinstance(kbest, BlankLine):
            yield kbest
            continue
        tree = kbest.first_best()
        current = spotted_words(tree.text) if tree else []
        if tree and before and current == words and tree.text != before.text:
            raise InputError(
                "this tree and the one before are different parses of the same words; say "
                "--format berkeley if blank lines end your lists, or --format trees if each "
                "tree is a sentence",
                tree.source,
                tree.line,
            )
        before, words = tree, current
        yield kbest
