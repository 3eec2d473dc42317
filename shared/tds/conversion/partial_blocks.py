"""What a word or phrase converts to: a block so far, which larger phrases build on.

A partial block is fixed when the function that makes it returns. It is then shared by every
candidate that has its phrase, so no rule changes a block that it was given.
"""

from typing import Final

from tds.syntax.forest import Node

from .words import ADJECTIVE, ADVERB, NOUN, ORIGINAL_CATEGORY, VERB, labels

NO_NODES: Final[list[Node]] = []
NO_BLOCKS: Final[list["PartialBlock"]] = []
_NO_TAGS: Final[list[str]] = []
_ADVERBIAL_PHRASES: Final = labels("ADVP WHADVP PP WHPP PRT PRN RB RBR RBS")


class SentenceFacts:
    """What a rule may know beyond its phrase: the `words` in small letters, the first that is no
    punctuation, and whether function tags say what is adverbial, so that no rule need guess."""

    def __init__(self, words: list[str], first_word: int, is_annotated: bool) -> None:
        self.words: Final = words
        self.first_word: Final = first_word
        self.is_annotated: Final = is_annotated


class PartialBlock:
    """A block and the phrase that it came from. With no `head` it has no content word yet.

    `word` is a tagged word's, in small letters. `nameable` says that it could be part of a name.
    `role` is set by a rule that knows it before the structure is whole, and `kind` by a junction's.
    """

    def __init__(
        self,
        sentence: SentenceFacts,
        label: str,
        children: list["PartialBlock"],
        start: int,
        end: int,
    ) -> None:
        self.sentence: Final = sentence
        self.label: Final = label
        self.children: Final = children
        self.start: Final = start
        self.end: Final = end
        self.word = ""
        self.function_tags = _NO_TAGS
        self.adverbial = False
        self.nameable = False
        self.role = ""
        self.kind = ""
        self.head: Node | None = None
        self.original = NOUN
        self.content = NO_NODES
        self.functional = NO_NODES
        self.punctuation = NO_NODES
        self.conjunctions = NO_NODES
        self.conjuncts = NO_BLOCKS
        self.dependents = NO_BLOCKS
        # A memo for packing: the table row of this block under the derived category last seen.
        self.row = -1
        self.row_derived = -1


def over(label: str, children: list[PartialBlock]) -> PartialBlock:
    """An empty block over some children."""
    first = children[0]
    return PartialBlock(first.sentence, label, children, first.start, children[-1].end)


def emptied(source: PartialBlock, label: str = "") -> PartialBlock:
    """An empty block for the same phrase or word, perhaps under another label."""
    label = label or source.label
    block = PartialBlock(source.sentence, label, source.children, source.start, source.end)
    block.word, block.function_tags = source.word, source.function_tags
    block.adverbial = source.adverbial
    return block


def with_role(source: PartialBlock, role: str) -> PartialBlock:
    """A copy that has a role."""
    block = take_block(emptied(source), source)
    block.role, block.adverbial = role, role == "adverbial" or source.adverbial
    return block


def head_text(block: PartialBlock) -> str:
    """Its head word in small letters, if it has one."""
    return "" if block.head is None else block.sentence.words[block.head.start]


def take_block(block: PartialBlock, source: PartialBlock) -> PartialBlock:
    """Give a new block the block of another."""
    block.head = source.head
    block.kind = source.kind
    block.original = source.original
    block.content = source.content
    block.functional = source.functional
    block.punctuation = source.punctuation
    block.conjunctions = source.conjunctions
    block.conjuncts = source.conjuncts
    block.dependents = source.dependents
    return block


def set_content(block: PartialBlock, words: list[Node]) -> PartialBlock:
    """Give a new block its content words, and the category of the first."""
    block.content = words
    block.head = words[-1]
    block.original = ORIGINAL_CATEGORY.get(words[0].label.name, NOUN)
    return block


def attach(
    block: PartialBlock, before: list[PartialBlock], after: list[PartialBlock]
) -> PartialBlock:
    """Add the blocks on each side to a new block: as dependents, or as words if they lack
    content."""
    block.dependents = _with_dependents(before, block.dependents, after)
    if len(before) + len(after):
        block.functional = _with_words(before, block.functional, after, False)
        block.punctuation = _with_words(before, block.punctuation, after, True)
    return block


def _with_dependents(
    before: list[PartialBlock], own: list[PartialBlock], after: list[PartialBlock]
) -> list[PartialBlock]:
    joined = [other for other in before if other.head is not None]
    joined.extend(own)
    for other in after:
        if other.head is not None:
            joined.append(other)
    return joined


def _with_words(
    before: list[PartialBlock], own: list[Node], after: list[PartialBlock], marks: bool
) -> list[Node]:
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


def headed(label: str, children: list[PartialBlock], head: int) -> PartialBlock:
    """A phrase that takes the block of one child, which the other children join or depend on."""
    block = take_block(over(label, children), children[head])
    return attach(block, children[:head], children[head + 1 :]) if len(children) > 1 else block


def with_content(source: PartialBlock) -> PartialBlock:
    """The block itself if it has content; else its last word that is no punctuation becomes it."""
    if source.head is not None:
        return source
    block = take_block(emptied(source), source)
    if source.functional:
        block.functional = source.functional[:-1]
        return set_content(block, source.functional[-1:])
    block.punctuation = source.punctuation[1:]
    return set_content(block, source.punctuation[:1])


def derived_by_label(governor: PartialBlock, dependent: PartialBlock) -> int:
    """The category that a dependent takes under its governor, going by its phrase's label. Scorers
    see this one: roles add nothing to their accuracy, and models are trained without them."""
    if governor.original == NOUN:
        return ADJECTIVE
    return ADVERB if governor.original != VERB or dependent.label in _ADVERBIAL_PHRASES else NOUN


def derived_as_dependent(governor: PartialBlock, dependent: PartialBlock) -> int:
    """The same, going by its role too."""
    if governor.original != NOUN and dependent.role == "subject":
        return NOUN
    if governor.original == VERB and dependent.adverbial:
        return ADVERB
    return derived_by_label(governor, dependent)


def derived_as_conjunct(junction: PartialBlock, derived: int, conjunct: PartialBlock) -> int:
    """A junction's functional words transfer it as a whole; else each conjunct is transferred."""
    return conjunct.original if junction.functional else derived
