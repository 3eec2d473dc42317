"""The drawings and indented trees of an explanation."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tds.core.printing import printable
from tds.drawing.svg import draw_marked
from tds.drawing.words import shown_word
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Block, Structure

from .changes import written_brackets

_DEEPEST_INDENT = 40


def _signatures(structure: Structure) -> dict[int, Hashable]:
    """By `id` of block: its words, its categories, its conjuncts and what it hangs from."""
    heads, found = structure.head_words(), dict[int, Hashable]()
    above: dict[int, Hashable] = {id(structure.root): None}
    for block in structure.blocks():
        own = heads[id(block)], block.is_junction
        above |= {id(other): ("dependent", own) for other in block.dependents}
        above |= {id(other): ("conjunct", own) for other in block.conjuncts}
        words = block.content, block.functional, block.conjunctions
        conjuncts = tuple(heads[id(other)] for other in block.conjuncts)
        found[id(block)] = words, conjuncts, block.original, block.derived, above[id(block)]
    return found


def marks_of(
    structure: Structure, other: Structure | None, gold: Structure | None
) -> dict[int, str]:
    """A block is `changed` if the other choice lacks it, and else `wrong` if the gold does."""
    marks: dict[int, str] = {}
    for mark, rival in ("wrong", gold), ("changed", other):
        theirs = set(_signatures(rival).values()) if rival else None
        marks |= {
            n: mark for n, own in _signatures(structure).items() if theirs and own not in theirs
        }
    return marks


def draw_part(
    structure: Structure, words: Collection[int], marks: dict[int, str], name: str
) -> str:
    """Only the blocks that have these words, and those between them."""
    kept: dict[int, Block] = {}
    holds: dict[int, int] = {}
    top, wanted = None, set(words)
    for block in reversed(list(structure.blocks())):
        own = wanted.intersection(
            block.content + block.functional + block.conjunctions + block.punctuation
        )
        holds[id(block)] = len(own) + sum(holds[id(b)] for b in block.conjuncts + block.dependents)
        kept[id(block)] = replace(
            block,
            conjuncts=tuple(kept[id(each)] for each in block.conjuncts),
            dependents=tuple(kept[id(each)] for each in block.dependents if holds[id(each)]),
        )
        top = top or (block if holds[id(block)] == len(wanted) else None)
    part = replace(structure, root=kept[id(top or structure.root)])
    return draw_marked(part, {id(kept[block]): mark for block, mark in marks.items()}, name)


class TreeLine(NamedTuple):
    """A phrase's label and the words that follow it at once, or some later words."""

    indent: int
    label: str
    differs: bool
    words: str


def tree_lines(parse: Sentence, others: Sequence[Sentence]) -> Iterator[TreeLine]:
    """A phrase `differs` unless all the others have it."""
    theirs, structure = list(map(written_brackets, others)), parse.structure
    stack = [(node, 0) for node in reversed(root.children)] if (root := parse.root()) else []
    line = None
    while stack:
        node, depth = stack.pop()
        indent = min(depth, _DEEPEST_INDENT)
        if node.children:
            yield from filter(None, [line])
            differs = not all((node.label.name, node.start, node.end) in each for each in theirs)
            line = TreeLine(indent, printable(node.label.name), differs, "")
            stack += [(child, depth + 1) for child in reversed(node.children)]
            continue
        if line is None or line.indent + bool(line.label) != indent:
            yield from filter(None, [line])
            line = TreeLine(indent, "", False, "")
        word = f"{shown_word(structure, node.start)}/{printable(node.label.name)}"
        line = line._replace(words=f"{line.words} {word}")
    yield from filter(None, [line])
