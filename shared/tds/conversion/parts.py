"""What a word or phrase converts to: a block so far, which larger phrases build on.

A part is complete when the function that makes it returns. It is then shared by every candidate
that has its phrase, so no rule changes a part that it was given.
"""

from typing import Final

from ..trees.forest import Node
from .words import ADJECTIVE, ADVERB, NOUN, ORIGINAL_CATEGORY, VERB, labels

NO_WORDS: Final[list[Node]] = []
NO_PARTS: Final[list["Part"]] = []
_ADVERBIAL_PHRASES: Final = labels("ADVP PP PRN RB RBR RBS")


class Part:
    """A block and the phrase that it came from. With no `head` it has no content word yet."""

    def __init__(self, label: str, children: list["Part"], start: int, end: int) -> None:
        self.label: Final = label
        self.children: Final = children
        self.start: Final = start
        self.end: Final = end
        self.word = ""
        self.adverbial = False
        self.nameable = False
        self.head: Node | None = None
        self.original = NOUN
        self.content = NO_WORDS
        self.functional = NO_WORDS
        self.punctuation = NO_WORDS
        self.conjunctions = NO_WORDS
        self.conjuncts = NO_PARTS
        self.dependents = NO_PARTS
        # A memo for packing: the table row of this block under the derived category last seen.
        self.row = -1
        self.row_derived = -1


def over(label: str, children: list[Part]) -> Part:
    """An empty part over some children."""
    return Part(label, children, children[0].start, children[-1].end)


def take_block(part: Part, source: Part) -> Part:
    """Give a new part the block of another."""
    part.head = source.head
    part.original = source.original
    part.content = source.content
    part.functional = source.functional
    part.punctuation = source.punctuation
    part.conjunctions = source.conjunctions
    part.conjuncts = source.conjuncts
    part.dependents = source.dependents
    return part


def set_content(part: Part, words: list[Node]) -> Part:
    """Give a new part its content words, and the category of the first."""
    part.content = words
    part.head = words[-1]
    part.original = ORIGINAL_CATEGORY.get(words[0].label.name, NOUN)
    return part


def attach(part: Part, before: list[Part], after: list[Part]) -> Part:
    """Add the parts on each side to a new part: as dependents, or as words if they lack content."""
    part.dependents = _with_dependents(before, part.dependents, after)
    if len(before) + len(after):
        part.functional = _with_words(before, part.functional, after, False)
        part.punctuation = _with_words(before, part.punctuation, after, True)
    return part


def _with_dependents(before: list[Part], own: list[Part], after: list[Part]) -> list[Part]:
    joined = [other for other in before if other.head is not None]
    joined.extend(own)
    for other in after:
        if other.head is not None:
            joined.append(other)
    return joined


def _with_words(before: list[Part], own: list[Node], after: list[Part], marks: bool) -> list[Node]:
    joined: list[Node] | None = None
    for other in before:
        if other.head is None:
            if joined is None:
                joined = []
            joined.extend(other.punctuation if marks else other.functional)
    if joined is not None:
        joined.extend(own)
    for other in after:
        if other.head is None:
            if joined is None:
                joined = own.copy()
            joined.extend(other.punctuation if marks else other.functional)
    return own if joined is None else joined


def headed(label: str, children: list[Part], head: int) -> Part:
    """A phrase that takes the block of one child, which the other children join or depend on."""
    part = take_block(over(label, children), children[head])
    return attach(part, children[:head], children[head + 1 :]) if len(children) > 1 else part


def with_content(source: Part) -> Part:
    """The part itself if it has content; else its last word that is no punctuation becomes it."""
    if source.head is not None:
        return source
    part = take_block(Part(source.label, source.children, source.start, source.end), source)
    if source.functional:
        part.functional = source.functional[:-1]
        return set_content(part, source.functional[-1:])
    part.punctuation = source.punctuation[1:]
    return set_content(part, source.punctuation[:1])


def derived_as_dependent(governor: Part, dependent: Part) -> int:
    """The category that a dependent takes under its governor."""
    if governor.original == NOUN:
        return ADJECTIVE
    if governor.original != VERB or dependent.adverbial or dependent.label in _ADVERBIAL_PHRASES:
        return ADVERB
    return NOUN


def derived_as_conjunct(junction: Part, derived: int, conjunct: Part) -> int:
    """A junction's functional words transfer it as a whole; else each conjunct is transferred."""
    return conjunct.original if junction.functional else derived
