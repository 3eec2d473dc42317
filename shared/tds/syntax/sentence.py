"""One parsed sentence: its TDS, its phrase tree, and where it stands in its text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, TypeVar

from tds.core.errors import InputError

from .block_tree import BlockTree
from .forest import Forest, Node
from .probabilities import Probabilities
from .span_tree import SpanTree
from .structure import Structure

T = TypeVar("T")
Place = tuple[str | None, int | None]
"""A file and a line, for messages."""


@dataclass(frozen=True, slots=True)
class Location:
    """Where a sentence stands in its document.

    Its `text` begins `start` characters into the document, and `offsets` has its tokens' places
    there. `source` and `meta` are the document's name and the user's own data about it, and `page`
    is that of a PDF. `before` has the white space between this sentence and the one before it. The
    last sentence has the rest of the document as `after`.
    """

    source: str | None
    text: str
    start: int | None
    offsets: Sequence[tuple[int, int]]
    before: str | None = None
    after: str | None = None
    meta: Any = None
    page: int | None = None
    is_first: bool = False

    @property
    def is_last(self) -> bool:
        """Whether its document is known to end with it. Through a pipe, that may not be known."""
        return self.after is not None

    def bounds(self, words: range) -> tuple[int, int]:
        """Where some words are in the source."""
        return self.offsets[words[0]][0], self.offsets[words[-1]][1]

    def text_of(self, words: range) -> str:
        """As they were written."""
        (start, end), first = self.bounds(words), self.start or 0
        return self.text[start - first : end - first]


@dataclass(frozen=True)
class Sentence:
    """A parsed sentence. Readers and the pipeline give these, and all later steps take them.

    One that was read as TDS alone has no `tree`. `written` is the tree as its file has it, and is
    empty for a blank line. Only a parse of raw text has the last four fields. `rivals` are the
    trees that it was chosen from, with their scores, if they were asked for.
    """

    structure: Structure
    tree: SpanTree | None = None
    place: Place = (None, None)
    written: str | None = None
    location: Location | None = None
    confidence: float | None = None
    probabilities: Probabilities | None = None
    rivals: Sequence[tuple[str, float]] = ()

    @property
    def located(self) -> Location:
        """Its location, where it is known to have one."""
        assert self.location
        return self.location

    @cached_property
    def block_tree(self) -> BlockTree:
        """Its blocks, with links in both directions."""
        return BlockTree(self.structure)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle would recurse along those links."""
        return {name: value for name, value in vars(self).items() if name != "block_tree"}

    def root(self) -> Node | None:
        """The phrase tree as linked nodes."""
        return self.tree.add_to(Forest()) if self.tree else None

    def phrase_tree(self) -> SpanTree:
        """For a job that cannot do without."""
        if self.tree is None:
            raise InputError("this sentence has a TDS and no phrase tree", *self.place)
        return self.tree


def by_document(items: Iterable[T], is_first: Callable[[T], bool]) -> Iterator[Iterator[T]]:
    """Sentences, or what was made of them, in a group for each document."""
    number = 0

    def document(item: T) -> int:
        nonlocal number
        return (number := number + is_first(item))

    return (own for _, own in groupby(items, document))
