"""A phrase tree as a file has it."""

from typing import NamedTuple

from tds.core.errors import InputError

from .forest import Forest, Node
from .span_tree import SpanTree


class TreeText(NamedTuple):
    """One tree as it was written, on one line, and where it starts."""

    text: str
    source: str | None = None
    line: int | None = None

    def add_to(self, forest: Forest) -> Node | None:
        """Read the tree into a forest; an error names this place."""
        try:
            return forest.add(self.text)
        except InputError as error:
            raise InputError(error.cause, self.source, self.line) from None

    def spans(self, function_tags: bool = False, is_own: bool = False) -> SpanTree:
        """The tree as data. The arguments are a `Forest`'s."""
        forest = Forest(function_tags, is_own)
        return SpanTree.of(forest, self.add_to(forest))

    def words(self) -> list[str]:
        """The tree's words, which are none if the parser failed."""
        forest = Forest()
        self.add_to(forest)
        return forest.words
