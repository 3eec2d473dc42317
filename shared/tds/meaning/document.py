"""The last step, which sees a whole document in order.

Each sentence gives its `Clues`, and gets back its `Context`. The step is the same wherever it runs,
and its result does not depend on how the sentences were batched on their way here.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from .entities.mentions import Mention
from .entities.resolution import Referent, Resolver, Utterance
from .quotations import LONGEST, Mark, Quoted, Speaker, Speech, quoted_words

T = TypeVar("T")
_SECTION = 2000
"""A long document is taken so many sentences at a time, so that memory stays flat."""


class Clues(NamedTuple):
    """All that the step reads of a sentence. `writer` is the name of the document's *I*. It has
    its `text` only where a page will show which sentence a name came from."""

    speech: Speech
    mentions: Sequence[Mention] = ()
    writer: str | None = None
    text: str = ""

    @classmethod
    def of(cls, data: Any) -> "Clues":
        """From JSON data, in which each tuple has become a list."""
        [*own, marks, speakers, is_cited], mentions, *rest = data
        speech = Speech._make(
            [*own, [*map(Mark._make, marks)], [*map(Speaker._make, speakers)], is_cited]
        )
        return cls(
            speech, [Mention._make([*each[:-1], tuple(each[-1])]) for each in mentions], *rest
        )


NO_CLUES = Clues(Speech(0, 0, False, (), ()))


class Context(NamedTuple):
    """What its document tells of a sentence: its quoted words, and what each of its `mentions` is
    of. `speakers` has that for those of its quotations' speakers, by sentence and head word."""

    quoted: list[Quoted]
    mentions: Sequence[Mention]
    referents: list[Referent]
    speakers: dict[tuple[int, int], Referent]

    def quotation(self, word: int) -> Quoted | None:
        """The innermost one that a word is in."""
        return next((each for each in self.quoted if word in each.words), None)

    def of_block(self, block: int) -> tuple[Mention, Referent] | None:
        """The mention that a block is, if it is one."""
        for mention, referent in zip(self.mentions, self.referents, strict=True):
            if mention.block == block:
                return mention, referent
        return None


def utterances_of(clues: Sequence[Clues], first: int = 0) -> list[Utterance]:
    """Those of some sentences in a row, the first of which has that number in its document."""
    quoted = quoted_words([each.speech for each in clues], first)
    return [
        Utterance(each.mentions, own, each.speech.words, each.speech.gap, each.text)
        for each, own in zip(clues, quoted, strict=True)
    ]


def _section(utterances: list[Utterance], first: int) -> list[Utterance]:
    """It ends a little early if that keeps a quotation with its speaker."""
    if len(utterances) <= _SECTION:
        return utterances
    parted = {
        end
        for number in range(max(0, _SECTION - LONGEST), len(utterances))
        for each in utterances[number].quoted
        for end in range(min(number, each.said_in - first), max(number, each.said_in - first))
    }
    ends = (end for end in range(_SECTION, _SECTION // 2, -1) if end - 1 not in parted)
    return utterances[: next(ends, _SECTION)]


def in_context(sentences: Iterable[T], clues: Callable[[T], Clues]) -> Iterator[tuple[T, Context]]:
    """One document's sentences, or whatever stands for them, each with its context. A section is
    read with a margin on both sides that is as long as a quotation may be."""
    waiting = ((each, clues(each)) for each in sentences)
    held, start, done = list(islice(waiting, _SECTION + LONGEST)), 0, 0
    resolver = Resolver(next((own.writer for _, own in held if own.writer), None))
    while start < len(held):
        utterances = _section(utterances_of([own for _, own in held], done - start)[start:], done)
        end = start + len(utterances)
        referents = resolver.resolve(utterances, done)
        wanted = {(q.said_in, q.speaker.head) for p in utterances for q in p.quoted if q.speaker}
        speakers = {
            (number, head): referent
            for number, head in wanted
            if 0 <= (place := number - done) < len(utterances)
            for mention, referent in zip(utterances[place].mentions, referents[place], strict=True)
            if mention.head == head
        }
        for (each, _), own, found in zip(held[start:end], utterances, referents, strict=True):
            yield each, Context(list(own.quoted), own.mentions, found, speakers)
        held, start = held[max(0, end - LONGEST) :], min(end, LONGEST)
        held += islice(waiting, len(utterances))
        done += len(utterances)
