"""Reading parses from treebanks, which are converted, and from TDS JSON Lines and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, starmap
from operator import itemgetter

from tds.conversion.from_ud import from_ud
from tds.conversion.single import convert_tree
from tds.core.errors import InputError, collecting_notices, notice
from tds.syntax.dependencies import ConlluSentence, has_blocks
from tds.syntax.labels import tally_tree, tally_warnings
from tds.syntax.sentence import Location, Sentence
from tds.syntax.span_tree import SpanTree
from tds.syntax.structure import Structure
from tds.syntax.tree_text import TreeText

from .conllu_blocks import from_blocks
from .conllu_places import located
from .conllu_reading import read_conllu
from .files import InputPath, StrPath, expand_folders, is_pipe, read_lines, source_name
from .jsonl import from_json, to_json
from .registry import TextOptions, recognised
from .treebank import root_label, split_trees


def _items(
    path: InputPath, blanks: bool, by_line: bool, probabilities: bool, options: TextOptions | None
) -> Iterator[Sentence | TreeText]:
    if path.format == "store":
        from .store.reading import stored_sentences

        yield from stored_sentences(path, probabilities)
        return
    source, lines = source_name(path), read_lines(path)
    if path.format in ("tds", "jsonl"):
        for number, text in filter(itemgetter(1), lines):
            try:
                yield from_json(text, source, number, probabilities)
            except InputError as error:
                if options is None:
                    raise
                options.refuse(error, "line")
    elif path.format == "conllu":
        yield from starmap(_of_conllu, located(read_conllu(lines, source)))
    else:
        trees = split_trees(lines, source, blanks)
        yield from _a_line_each(trees) if by_line else trees


def _is_sound(path: InputPath, options: TextOptions) -> bool:
    """A file is read through before any of it is used, so that a bad one gives no rows at all."""
    try:
        with collecting_notices():
            for item in _items(path, False, False, False, options):
                if isinstance(item, TreeText):
                    item.words()
    except InputError as error:
        options.refuse(error, "file")
        return False
    return True


def _of_conllu(sentence: ConlluSentence, location: Location) -> Sentence:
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
    options: TextOptions | None = None,
) -> Iterator[Sentence]:
    """Stream treebanks, TDS JSON Lines and CoNLL-U files, in any mixture. With `blanks`, a blank
    line among trees that have a line each is a parse whose `written` is empty. The
    `options` say whether bad input is skipped."""
    files: Iterable[InputPath] = map(recognised, expand_folders(paths))
    if options and options.skip_bad:
        files = (path for path in files if is_pipe(path) or _is_sound(path, options))
    for item in (i for path in files for i in _items(path, blanks, False, probabilities, options)):
        if isinstance(item, Sentence):
            yield item
        elif item.text:
            yield convert_tree(item, function_tags)
        else:
            yield Sentence(Structure((), (), None), SpanTree(), item[1:], "")


def read_written_trees(paths: Iterable[StrPath], blanks: bool = False) -> Iterator[TreeText]:
    """The phrase trees of the same files, as they were written and as evalb takes them."""
    files = map(recognised, expand_folders(paths))
    for item in (each for path in files for each in _items(path, blanks, True, False, None)):
        if isinstance(item, TreeText):
            yield item
        else:
            yield TreeText(item.written or item.phrase_tree().bracketed(), *item.place)


def warning_of_labels(parses: Iterable[Sentence]) -> Iterator[Sentence]:
    """Pass some parses on, and warn at their end if their labels are not Penn's."""
    tallies, count = Counter[str](), 0
    for parse in parses:
        tallies.update(tally_tree(parse.tree) if parse.tree else ())
        count += 1
        yield parse
    for warning in tally_warnings(tallies, count):
        notice(warning)


def write_parse(parse: Sentence, number: int, format: str, function_tags: bool = False) -> str:
    """A sentence's text, without the last line end. With `function_tags`, every format has the
    phrase tree, with the function tags that it has. TDS JSON Lines always has both."""
    if parse.tree and not (function_tags or format == "tds"):
        parse = replace(parse, tree=parse.tree.bare())
    if format == "tds":
        return to_json(parse)
    if format != "trees":
        from .conllu_writing import to_conllu, to_ud

        return (to_ud if format == "ud" else to_conllu)(parse, number, function_tags)
    return parse.phrase_tree().bracketed()
