"""Words that are functional elsewhere, and have content in a question or a short answer."""

from typing import Final

from .clauses import place_of
from .junctions import coordination
from .partial_blocks import PartialBlock, emptied, set_content
from .phrases import plain_phrase
from .words import VERBS, labels

WH_PHRASES: Final = labels("WHADVP WHNP WHPP WHADJP")
_ASKING_PHRASES: Final = labels("SBARQ SQ FRAG ROOT")
_WH_WORDS: Final = labels("WRB WDT")
_VERB_PHRASES: Final = labels("VP SQ SINV")
_DEEPEST: Final = 4


def question_words(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In *Where is it?* the wh-word is a block of its own."""
    if label not in _ASKING_PHRASES:
        return children
    return [_asking(child, 0) if child.label in WH_PHRASES else child for child in children]


def _asking(block: PartialBlock, depth: int) -> PartialBlock:
    if block.head is not None or depth > _DEEPEST:
        return block
    if not block.children:
        return _with_content(block) if block.label in _WH_WORDS else block
    children = [_asking(child, depth + 1) for child in block.children]
    return coordination(block.label, children) or plain_phrase(block.label, children)


def _with_content(word: PartialBlock) -> PartialBlock:
    return set_content(emptied(word), word.functional)


def stranded_modal(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In *I can't* and *Can you?* the verb is left out, and the modal has the content."""
    modal = place_of("MD", children)
    if label not in _VERB_PHRASES or modal < 0 or children[modal].children:
        return children
    if any(child.label == "VP" or child.label in VERBS for child in children):
        return children
    return [*children[:modal], _with_content(children[modal]), *children[modal + 1 :]]
