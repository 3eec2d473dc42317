"""The last step, which sees a whole document in order.

Each sentence gives its `Clues`, and gets back its `Context`. The step is the same wherever it runs,
and its result does not depend on how the sentences were batched on their way here.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from .quotations import LONGEST, Mark, Quoted, Speaker, Speech, quoted_words

T = TypeVar("T")
_SECTION = 2000
"""A long document is taken so many sentences at a time, so that memory stays flat."""


class Clues(NamedTuple):
    """All that the step reads of a sentence."""

    speech: Speech

    @classmethod
    def of(cls, data: Any) -> "Clues":
        """From JSON data, in which each tuple has become a list."""
        [[*own, marks, speakers]] = data
        return cls(Speech._make([*own, [*map(Mark._make, marks)], [*map(Speaker._make, speakers)]]))


NO_CLUES = Clues(Speech(0, 0, False, (), ()))


class Context(NamedTuple):
    """What its document tells of a sentence."""

    quoted: list[Quoted]

    def quotation(self, word: int) -> Quoted | None:
        """The innermost one that a word is in."""
        return next((each for each in self.quoted if word in each.words), None)


def in_context(sentences: Iterable[T], clues: Callable[[T], Clues]) -> Iterator[tuple[T, Context]]:
    """One document's sentences, or whatever stands for them, each with its context. A section is
    read with a margin on both sides that is as long as a quotation may be."""
    waiting = ((each, clues(each)) for each in sentences)
    held, start = list(islice(waiting, _SECTION + LONGEST)), 0
    while start < len(held):
        end = start + _SECTION
        quoted = quoted_words([own.speech for _, own in held])
        for (each, _), own in zip(held[start:end], quoted[start:end], strict=True):
            yield each, Context(own)
        held, start = [*held[end - LONGEST :], *islice(waiting, _SECTION)], LONGEST
