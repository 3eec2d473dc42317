"""A k-best list that a chart made, which stays data until it has to be written."""

from dataclasses import dataclass

from tds.core.errors import InputError
from tds.syntax.forest import Forest, Node
from tds.syntax.span_tree import SpanTree

from .lists import KBestList


@dataclass(frozen=True, slots=True)
class SpanList:
    """A sentence's trees, best first, and their scores."""

    trees: list[SpanTree]
    scores: list[float] | None

    def written(self) -> KBestList:
        """The list with its trees as text."""
        trees = [tree.bracketed() for tree in self.trees]
        return KBestList(trees, self.scores, [0] * len(trees))


AnyList = KBestList | SpanList


def forest_of(kbest: AnyList) -> tuple[Forest, list[Node]]:
    """A list's forest, and each candidate's root in it."""
    forest, roots = Forest(), []
    if isinstance(kbest, SpanList):
        return forest, [root for tree in kbest.trees if (root := tree.add_to(forest))]
    for text, line in zip(kbest.trees, kbest.lines, strict=True):
        try:
            root = forest.add(text)
        except InputError as error:
            raise InputError(error.cause, kbest.source, line) from None
        if root is None:
            raise InputError("this candidate has no words", kbest.source, line)
        roots.append(root)
    return forest, roots
