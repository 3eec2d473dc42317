"""Reading parses from treebanks, which are converted, and from TDS JSON Lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from ..formats.files import Line, StrPath, expand_folders, read_lines, source_name
from ..formats.jsonl import from_json
from ..formats.treebank import TreeText, split_trees
from ..trees.errors import InputError, notice
from ..trees.labels import tally_tree, tally_warnings
from ..trees.parse import Parse
from ..trees.span_tree import SpanTree
from ..trees.structure import Structure
from .single import convert_tree


def _read(paths: Iterable[StrPath], blanks: bool) -> Iterator[Parse | TreeText]:
    for path in expand_folders(paths):
        source, lines, seen = source_name(path), read_lines(path), list[Line]()
        for line in lines:
            seen.append(line)
            if line[1]:
                break
        if seen and seen[-1][1].startswith("{"):
            yield from (from_json(text, source, n) for n, text in chain(seen, lines) if text)
        else:
            yield from split_trees(chain(seen, lines), source, blanks)


def read_parses(
    paths: Iterable[StrPath], function_tags: bool = False, blanks: bool = False
) -> Iterator[Parse]:
    """Stream treebanks and TDS JSON Lines files, in any mixture. With `blanks`, a blank line among
    trees that have a line each is a parse whose `written` is empty."""
    for item in _read(paths, blanks):
        if isinstance(item, Parse):
            yield item
        elif item.text:
            yield convert_tree(item, function_tags)
        else:
            yield Parse(Structure((), (), None), SpanTree(), item[1:], "")


def read_written_trees(paths: Iterable[StrPath], blanks: bool = False) -> Iterator[TreeText]:
    """The phrase trees of the same files, as they were written."""
    for item in _read(paths, blanks):
        if isinstance(item, TreeText):
            yield item
        elif item.written is None:
            raise InputError("this sentence has a TDS and no phrase tree", *item.place)
        else:
            yield TreeText(item.written, *item.place)


def warning_of_labels(parses: Iterable[Parse]) -> Iterator[Parse]:
    """Pass some parses on, and warn at their end if their labels are not Penn's."""
    tallies, count = Counter[str](), 0
    for parse in parses:
        tallies.update(tally_tree(parse.tree) if parse.tree else ())
        count += 1
        yield parse
    for warning in tally_warnings(tallies, count):
        notice(warning)
