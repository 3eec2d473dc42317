"""Collecting a list as its candidates are read."""

from tds.core.errors import InputError
from tds.core.limits import MAX_CANDIDATES, MAX_LIST_CHARACTERS
from tds.syntax.forest import is_failure

from .lists import KBestList


class ListBuilder:
    """Collects a list in file order, within the limits."""

    def __init__(self, source: str | None, line: int | None, name: str | int | None = None) -> None:
        self._place = source, line
        self._name = name
        self._size = 0
        self._trees: list[str] = []
        self._scores: list[float] = []
        self._lines: list[int] = []

    def add(self, tree: str, score: float | None, line: int) -> None:
        """Add a candidate. A failure such as `(())` is none."""
        if is_failure(tree):
            return
        if score is not None:
            self._scores.append(score)
        self._trees.append(tree)
        self._lines.append(line)
        self._size += len(tree)
        if self._size > MAX_LIST_CHARACTERS or len(self._trees) > MAX_CANDIDATES:
            raise InputError(
                f"the list is past the limit of {MAX_CANDIDATES:,} candidates or "
                f"{MAX_LIST_CHARACTERS:,} characters",
                *self._place,
            )

    def build(self) -> KBestList:
        """The list in file order."""
        trees, scores, lines = self._trees, self._scores, self._lines
        if scores and len(scores) != len(trees):
            raise InputError(
                "some candidates of this list have a score and some none", *self._place
            )
        return KBestList(trees, scores or None, lines, *self._place, self._name)
