"""One parsed sentence: its TDS, its phrase tree, and where it stands in its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.errors import InputError
from .forest import Forest, Node
from .probabilities import Probabilities
from .span_tree import SpanTree
from .structure import Structure

Place = tuple[str | None, int | None]
"""A file and a line, for messages."""


@dataclass(frozen=True, slots=True)
class Location:
    """A sentence's own `text`, which begins `start` characters into its `source`, and the `offsets`
    of its tokens in that source.

    Where the whole source is wanted back, `before` has what lies between this sentence and the one
    before it, and the last sentence has the rest as `after`. `meta` is the user's own data, and
    `page` is that of a PDF.
    """

    source: str | None
    text: str
    start: int | None
    offsets: Sequence[tuple[int, int]]
    before: str | None = None
    after: str | None = None
    meta: Any = None
    page: int | None = None

    def bounds(self, words: range) -> tuple[int, int]:
        """Where some words are in the source."""
        return self.offsets[words[0]][0], self.offsets[words[-1]][1]

    def text_of(self, words: range) -> str:
        """As they were written."""
        (start, end), first = self.bounds(words), self.start or 0
        return self.text[start - first : end - first]


@dataclass(frozen=True, slots=True)
class Parse:
    """What readers and the pipeline give, and what writers, metrics and documents take.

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

    def root(self) -> Node | None:
        """The phrase tree as linked nodes."""
        return self.tree.add_to(Forest()) if self.tree else None

    def phrase_tree(self) -> SpanTree:
        """For a job that cannot do without."""
        if self.tree is None:
            raise InputError("this sentence has a TDS and no phrase tree", *self.place)
        return self.tree
