"""The Tesnière Dependency Structure: blocks of words, junctions and categories.

Words are named by position, from 0, and every tuple is in word order. Nothing here recurses, so
a structure may be as deep as its sentence is long.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, NamedTuple, TypeVar

from .lemmas import lemma_at

B = TypeVar("B")


class Category(StrEnum):
    """Tesnière's four categories, which he writes O, A, I and E."""

    NOUN = "noun"
    ADJECTIVE = "adjective"
    VERB = "verb"
    ADVERB = "adverb"


class Role(StrEnum):
    """What a dependent is to its governor. Tesnière calls the first three actants."""

    SUBJECT = "subject"
    OBJECT = "object"
    INDIRECT_OBJECT = "indirect-object"
    PREDICATIVE = "predicative"
    COMPLEMENT = "complement"
    ADVERBIAL = "adverbial"
    MODIFIER = "modifier"
    RELATIVE = "relative"
    ASIDE = "aside"


class JunctionKind(StrEnum):
    """An `opening` is a sentence's first conjunction, with the one conjunct after it."""

    COORDINATION = "coordination"
    APPOSITION = "apposition"
    OPENING = "opening"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Block:
    """A standard block, which has `content`, or a junction, which has `conjuncts`.

    A dependent has a `role`, and a junction a `kind`. Both are None in a file that was written
    without them, and neither counts when blocks are compared.
    """

    original: Category
    derived: Category
    content: tuple[int, ...] = ()
    functional: tuple[int, ...] = ()
    punctuation: tuple[int, ...] = ()
    dependents: tuple["Block", ...] = ()
    conjuncts: tuple["Block", ...] = ()
    conjunctions: tuple[int, ...] = ()
    role: Role | None = None
    kind: JunctionKind | None = None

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
        return _from_rows, (self._rows(), [(block.role, block.kind) for block in self.walk()])

    def __repr__(self) -> str:
        own = f"{len(self.conjuncts)} conjuncts" if self.conjuncts else f"content={self.content}"
        return f"<Block {self.original}>{self.derived} {own}, {len(self.dependents)} dependents>"


_Row = tuple[Any, ...]


def _from_rows(rows: tuple[_Row, ...], labels: list[_Row]) -> Block:
    built: list[Block] = []
    for row, role_and_kind in zip(reversed(rows), reversed(labels), strict=True):
        conjuncts, dependents = (tuple([built.pop() for _ in range(size)]) for size in row[6:])
        fields: _Row = (*row[:5], dependents, conjuncts, row[5], *role_and_kind)
        built.append(Block(*fields))
    return built[0]


class Frame(NamedTuple, Generic[B]):
    """A verb's valency: its subject, and its objects, the indirect one included."""

    subject: B | None
    objects: tuple[B, ...]


class Annotation(NamedTuple):
    """What a file of Universal Dependencies says of a sentence besides its syntax. `spaces` tells
    for each word whether a space follows it."""

    sent_id: str | None
    lemmas: tuple[str, ...]
    xpos: tuple[str, ...]
    features: tuple[str, ...]
    spaces: tuple[bool, ...]
    relations: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Structure:
    """A sentence and its TDS. One that the parser failed on has no words and no root. Its `tags`
    are Penn's, or universal ones if it came from UD, and then it has an `annotation`."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    root: Block | None
    annotation: Annotation | None = field(default=None, compare=False, repr=False)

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

    @property
    def lemmas(self) -> tuple[str, ...]:
        """Each word's, as its file gave it, or else if it is English."""
        return tuple(map(self.lemma, range(len(self.words))))

    def lemma(self, word: int) -> str:
        """That of the word at a position."""
        if self.annotation:
            return self.annotation.lemmas[word]
        return lemma_at(self.words, self.tags, word)

    def junctions(self) -> dict[tuple[int, ...], Block]:
        """Those with several conjuncts, by the head words of those."""
        heads, joined = self.head_words(), (b for b in self.blocks() if len(b.conjuncts) > 1)
        return {tuple(heads[id(each)] for each in block.conjuncts): block for block in joined}

    def frames(self) -> dict[int, Frame[Block]]:
        """By `id` of each verb's block: its own subject and objects, or where it has none of its
        own, those that it shares through the junctions above it. A junction's has its conjuncts'
        objects too, and the subject of one that stands alone."""
        shared: dict[int, Frame[Block]] = {}
        frames: dict[int, Frame[Block]] = {}
        for block in self.blocks():
            above = shared.get(id(block)) or Frame(None, ())
            subjects = (each for each in block.dependents if each.role == Role.SUBJECT)
            objects = tuple(each for each in block.dependents if each.role in _OBJECTS)
            roles = {each.role for each in objects}
            objects += tuple(each for each in above.objects if each.role not in roles)
            frame = Frame(next(subjects, above.subject), objects)
            shared |= {id(conjunct): frame for conjunct in block.conjuncts}
            if block.original == Category.VERB:
                frames[id(block)] = frame
        for block in reversed([each for each in self.blocks() if each.conjuncts]):
            if own := frames.get(id(block)):
                inner = [frames[id(each)] for each in block.conjuncts if id(each) in frames]
                joined = {id(each): each for frame in (*inner, own) for each in frame.objects}
                subject = inner[0].subject if len(block.conjuncts) == 1 and inner else own.subject
                frames[id(block)] = Frame(subject, tuple(joined.values()))
        return frames

    def frame(self, block: Block) -> Frame[Block] | None:
        """That of one of its blocks, or None if that is no verb."""
        return self.frames().get(id(block))


_OBJECTS = (Role.OBJECT, Role.INDIRECT_OBJECT)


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
