"""Reading parses from treebanks, which are converted, and from TDS JSON Lines and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, starmap

from ..core.errors import notice
from ..formats.conllu_blocks import from_blocks, has_blocks
from ..formats.conllu_places import located
from ..formats.conllu_reading import ConlluSentence, read_conllu
from ..formats.files import StrPath, expand_folders, read_lines, source_name
from ..formats.jsonl import from_json, without_probabilities
from ..formats.registry import recognised
from ..formats.treebank import TreeText, root_label, split_trees
from ..trees.labels import tally_tree, tally_warnings
from ..trees.parse import Location, Parse
from ..trees.span_tree import SpanTree
from ..trees.structure import Structure
from .from_ud import from_ud
from .single import convert_tree


def _read(
    paths: Iterable[StrPath], blanks: bool, by_line: bool = False, probabilities: bool = True
) -> Iterator[Parse | TreeText]:
    for path in map(recognised, expand_folders(paths)):
        source, lines = source_name(path), read_lines(path)
        if path.format in ("tds", "jsonl"):
            wanted = str if probabilities else without_probabilities
            yield from (from_json(wanted(text), source, number) for number, text in lines if text)
        elif path.format == "conllu":
            yield from starmap(_of_conllu, located(read_conllu(lines, source)))
        else:
            trees = split_trees(lines, source, blanks)
            yield from _a_line_each(trees) if by_line else trees


def _of_conllu(sentence: ConlluSentence, location: Location) -> Parse:
    """What we wrote of a treebank never had a text."""
    parse = from_blocks(sentence) if has_blocks(sentence) else from_ud(sentence)
    comments = sentence.comments
    if not (parse.structure.annotation or "source" in comments):
        return parse
    is_number = re.fullmatch(r"[01](?:\.\d+)?", comments.get("confidence", ""))
    return replace(parse, location=location, confidence=is_number and float(is_number[0]))


def _a_line_each(trees: Iterator[TreeText]) -> Iterator[TreeText]:
    """Trees with no root that share a line are one sentence, as evalb takes them."""
    for _, same in groupby(trees, lambda tree: tree.line):
        first, *others = same
        if others and all(root_label(tree.text) is None for tree in (first, *others)):
            yield first._replace(text=" ".join(tree.text for tree in (first, *others)))
        else:
            yield from (first, *others)


def read_parses(
    paths: Iterable[StrPath],
    function_tags: bool = False,
    blanks: bool = False,
    probabilities: bool = True,
) -> Iterator[Parse]:
    """Stream treebanks, TDS JSON Lines and CoNLL-U files, in any mixture. With `blanks`, a blank
    line among trees that have a line each is a parse whose `written` is empty."""
    for item in _read(paths, blanks, probabilities=probabilities):
        if isinstance(item, Parse):
            yield item
        elif item.text:
            yield convert_tree(item, function_tags)
        else:
            yield Parse(Structure((), (), None), SpanTree(), item[1:], "")


def read_written_trees(paths: Iterable[StrPath], blanks: bool = False) -> Iterator[TreeText]:
    """The phrase trees of the same files, as they were written and as evalb takes them."""
    for item in _read(paths, blanks, by_line=True):
        if isinstance(item, TreeText):
            yield item
        else:
            yield TreeText(item.written or item.phrase_tree().bracketed(), *item.place)


def warning_of_labels(parses: Iterable[Parse]) -> Iterator[Parse]:
    """Pass some parses on, and warn at their end if their labels are not Penn's."""
    tallies, count = Counter[str](), 0
    for parse in parses:
        tallies.update(tally_tree(parse.tree) if parse.tree else ())
        count += 1
        yield parse
    for warning in tally_warnings(tallies, count):
        notice(warning)
