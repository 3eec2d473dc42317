"""A k-best list that a chart made, which stays data until it has to be written."""

from dataclasses import dataclass

from ...core.errors import InputError
from ...trees.forest import Forest, Node
from ...trees.span_tree import SpanTree
from .lists import KBestList


@dataclass(frozen=True, slots=True)
class SpanList:
    """A sentence's trees, best first. The fields are those of a `KBestList`."""

    trees: list[SpanTree]
    scores: list[float] | None
    source: str | None = None
    line: int | None = None
    id: str | int | None = None

    def written(self) -> KBestList:
        """The list with its trees as text."""
        trees, lines = [tree.bracketed() for tree in self.trees], [self.line or 0] * len(self.trees)
        return KBestList(trees, self.scores, lines, self.source, self.line, self.id)


class OwnList(KBestList):
    """What `SpanList.written` gave, on its way between two workers."""


AnyList = KBestList | SpanList


def forest_of(kbest: AnyList) -> tuple[Forest, list[Node]]:
    """A list's forest, and each candidate's root in it."""
    forest, roots = Forest(is_own=isinstance(kbest, OwnList)), []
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
