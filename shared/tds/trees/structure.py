"""The Tesnière Dependency Structure: blocks of words, junctions and categories.

Words are named by position, from 0, and every tuple is in word order. Nothing here recurses, so
a structure may be as deep as its sentence is long.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Category(StrEnum):
    """Tesnière's four categories, which he writes O, A, I and E."""

    NOUN = "noun"
    ADJECTIVE = "adjective"
    VERB = "verb"
    ADVERB = "adverb"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Block:
    """A standard block, which has `content`, or a junction, which has `conjuncts`."""

    original: Category
    derived: Category
    content: tuple[int, ...] = ()
    functional: tuple[int, ...] = ()
    punctuation: tuple[int, ...] = ()
    dependents: tuple["Block", ...] = ()
    conjuncts: tuple["Block", ...] = ()
    conjunctions: tuple[int, ...] = ()

    @property
    def is_junction(self) -> bool:
        """Whether the block groups conjuncts, by coordination or apposition."""
        return bool(self.conjuncts)

    @property
    def is_transferred(self) -> bool:
        """Whether the block serves in a category that is not its own."""
        return self.original != self.derived

    def walk(self) -> Iterator["Block"]:
        """This block and all below it: each block, then its conjuncts, then its dependents."""
        stack = [self]
        while stack:
            block = stack.pop()
            yield block
            stack += reversed(block.conjuncts + block.dependents)

    def _rows(self) -> tuple["_Row", ...]:
        return tuple(
            (b.original, b.derived, b.content, b.functional, b.punctuation, b.conjunctions,
             len(b.conjuncts), len(b.dependents))
            for b in self.walk()
        )  # fmt: skip

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Block) and self._rows() == other._rows()

    def __hash__(self) -> int:
        return hash(self._rows())

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle and `deepcopy` would recurse."""
        return _from_rows, (self._rows(),)

    def __repr__(self) -> str:
        own = f"{len(self.conjuncts)} conjuncts" if self.conjuncts else f"content={self.content}"
        return f"<Block {self.original}>{self.derived} {own}, {len(self.dependents)} dependents>"


_Row = tuple[Any, ...]


def _from_rows(rows: tuple[_Row, ...]) -> Block:
    built: list[Block] = []
    for original, derived, content, functional, punctuation, conjunctions, *sizes in rows[::-1]:
        conjuncts, dependents = (tuple([built.pop() for _ in range(size)]) for size in sizes)
        words = content, functional, punctuation
        built.append(Block(original, derived, *words, dependents, conjuncts, conjunctions))
    return built[0]


@dataclass(frozen=True, slots=True)
class Structure:
    """A sentence and its TDS. One that the parser failed on has no words and no root."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    root: Block | None

    def blocks(self) -> Iterator[Block]:
        """Every block, from the root down."""
        return self.root.walk() if self.root else iter(())

    def head_words(self) -> dict[int, int]:
        """By `id` of block: its last content word, or for a junction its first conjunct's."""
        heads: dict[int, int] = {}
        for block in reversed(list(self.blocks())):
            own = block.content
            heads[id(block)] = own[-1] if own else heads[id(block.conjuncts[0])]
        return heads


def word_heads(structure: Structure) -> list[int]:
    """The head of each word, or -1 for the root's. Punctuation attaches like a functional word."""
    heads = [-1] * len(structure.words)
    head_word = structure.head_words()
    above = {id(structure.root): -1}
    for block in structure.blocks():
        head = head_word[id(block)]
        for word in block.functional + block.conjunctions + block.punctuation:
            heads[word] = head
        for word in block.content:
            heads[word] = above[id(block)]
        for other in block.dependents + block.conjuncts[1:]:
            above[id(other)] = head
        if block.conjuncts:
            above[id(block.conjuncts[0])] = above[id(block)]
    return heads
