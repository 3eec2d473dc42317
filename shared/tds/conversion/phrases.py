"""The rules for a phrase that is no junction. Each takes children and leaves them unchanged."""

from typing import Final

from tds.syntax.forest import Node

from .heads import head_child
from .partial_blocks import PartialBlock, emptied, headed, over, set_content, take_block
from .words import ADVERBS, AUXILIARY_TAGS, CONTENT_WHEN_ALONE, NOUN, PROPER_NOUNS, VERBS, labels

_NAME_PHRASES: Final = labels("NP NML NX NAC ADJP")
_INVERTED: Final = labels("SQ SINV")
_COMPLEMENTS: Final = labels("NP ADJP S UCP CC CONJP")
_NEGATIONS: Final = labels("not n't n’t nt")
_ADJECTIVES: Final = labels("JJ ADJP")


def only_child(label: str, child: PartialBlock) -> PartialBlock:
    """A phrase of one child takes its block. X over X is read as one X."""
    if child.label == label and child.children:
        block = take_block(over(label, child.children), child)
        block.adverbial, block.function_tags = child.adverbial, child.function_tags
    else:
        block = _lone_word(label, child)
    block.nameable = child.nameable and label != "PP"
    return block


def _lone_word(label: str, child: PartialBlock) -> PartialBlock:
    """In (NP (DT that)) the word has content; (NP (CD two)) is a noun."""
    block = take_block(over(label, [child]), child)
    if child.children:
        return block
    if child.head is None and label in CONTENT_WHEN_ALONE:
        if child.label in CONTENT_WHEN_ALONE[label]:
            block.functional = []
            set_content(block, child.functional)
    elif label == "NP" and child.label == "CD":
        block.original = NOUN
    return block


def whole_name(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """A phrase of only proper nouns and functional words is one block: "the New York Times"."""
    if label in _NAME_PHRASES and any(child.head is not None for child in children):
        return _name(label, children)
    return None


def _name(label: str, children: list[PartialBlock]) -> PartialBlock:
    """One block with all the content words of the children."""
    block = over(label, children)
    content: list[Node] = []
    block.functional, block.punctuation = [], []
    for child in children:
        content.extend(child.content)
        block.functional.extend(child.functional)
        block.punctuation.extend(child.punctuation)
    block.nameable = True
    return set_content(block, content)


def join_names(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In "president Barack Obama" the run of proper nouns is one child."""
    joined: list[PartialBlock] = []
    start = 0
    while start < len(children):
        end = start + 1
        if _is_proper(children[start]):
            while end < len(children) and _is_proper(children[end]):
                end += 1
        run = children[start] if end - start == 1 else _name("NNP", children[start:end])
        joined.append(run)
        start = end
    return joined


def _is_proper(child: PartialBlock) -> bool:
    return child.nameable and child.head is not None and child.label in PROPER_NOUNS


def join_adverbs(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """In "a very old song" the bare adverb depends on the adjective after it."""
    joined: list[PartialBlock] = []
    for child in children:
        if joined and is_adjective(child) and _modifies(joined[-1]):
            joined.append(headed(child.label, [joined.pop(), child], 1))
        else:
            joined.append(child)
    return joined


def is_adjective(child: PartialBlock) -> bool:
    """Whether an adverb just before this child would depend on it."""
    return child.head is not None and child.label in _ADJECTIVES and len(child.children) <= 1


def _modifies(child: PartialBlock) -> bool:
    if child.label == "ADVP" and len(child.children) == 1:
        child = child.children[0]
    return child.label in ADVERBS and child.head is not None and child.word not in _NEGATIONS


def _verb_after_auxiliary(children: list[PartialBlock], head: int, inverted: bool) -> int:
    """In "has often sung" the place of the VP that takes over as head; else -1. Only a complement
    or a conjunction parts them. In an `inverted` clause the subject does not, and the auxiliary may
    have a VP to itself."""
    word = children[head]
    if inverted and word.label == "VP" and len(word.children) == 1:
        word = word.children[0]
    if word.label not in VERBS or word.word not in AUXILIARY_TAGS:
        return -1
    for index in range(head + 1, len(children)):
        label = children[index].label
        if label == "VP":
            return index if children[index].head is not None and not children[index].role else -1
        if not inverted and label in _COMPLEMENTS:
            break
    return -1


def plain_phrase(label: str, children: list[PartialBlock]) -> PartialBlock:
    """The head child's block, which the other children join or depend on."""
    head = head_child(label, children)
    verb = _verb_after_auxiliary(children, head, label in _INVERTED)
    if verb < 0:
        return headed(label, children, head)
    word = children[head]
    auxiliary = emptied(word)
    auxiliary.functional = word.content + word.functional
    return headed(label, [*children[:head], auxiliary, *children[head + 1 :]], verb)
