"""The rules for a phrase that is no junction. Each takes children and leaves them unchanged."""

from typing import Final

from ..trees.forest import Node
from .heads import head_child
from .parts import Part, headed, over, set_content, take_block
from .words import (
    ADVERBS,
    AUXILIARY_TAGS,
    CONTENT_WHEN_ALONE,
    NOUN,
    PROPER_NOUNS,
    VERBS,
    labels,
)

_NAME_PHRASES: Final = labels("NP NML NX NAC ADJP")
_INVERTED: Final = labels("SQ SINV")
_NEGATIONS: Final = labels("not n't n’t")
_ADJECTIVES: Final = labels("JJ ADJP")


def only_child(label: str, child: Part) -> Part:
    """A phrase of one child takes its block. X over X is read as one X."""
    if child.label == label and child.children:
        part = take_block(over(label, child.children), child)
        part.adverbial = child.adverbial
    else:
        part = _lone_word(label, child)
    part.nameable = child.nameable and label != "PP"
    return part


def _lone_word(label: str, child: Part) -> Part:
    """In (NP (DT that)) the word has content; (NP (CD two)) is a noun."""
    part = take_block(over(label, [child]), child)
    if child.children:
        return part
    if child.head is None and label in CONTENT_WHEN_ALONE:
        if child.label in CONTENT_WHEN_ALONE[label]:
            part.functional = []
            set_content(part, child.functional)
    elif label == "NP" and child.label == "CD":
        part.original = NOUN
    return part


def dissolve_small_clause(label: str, children: list[Part]) -> list[Part]:
    """(VP (VBD saw) (S (NP him) (VP go))) is read as (VP (VBD saw) (NP him) (VP go))."""
    if label != "VP":
        return children
    inner = children[1].children
    if len([child for child in inner if child.label == "NP" or child.label == "VP"]) < 2:
        return children
    return children[:1] + inner + children[2:]


def whole_name(label: str, children: list[Part]) -> Part | None:
    """A phrase of only proper nouns and functional words is one block: "the New York Times"."""
    if label in _NAME_PHRASES and any(child.head is not None for child in children):
        return _name(label, children)
    return None


def _name(label: str, children: list[Part]) -> Part:
    """One block with all the content words of the children."""
    part = over(label, children)
    content: list[Node] = []
    part.functional, part.punctuation = [], []
    for child in children:
        content.extend(child.content)
        part.functional.extend(child.functional)
        part.punctuation.extend(child.punctuation)
    part.nameable = True
    return set_content(part, content)


def join_names(label: str, children: list[Part]) -> list[Part]:
    """In "president Barack Obama" the run of proper nouns is one child."""
    joined: list[Part] = []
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


def _is_proper(child: Part) -> bool:
    return child.nameable and child.head is not None and child.label in PROPER_NOUNS


def join_adverbs(label: str, children: list[Part]) -> list[Part]:
    """In "a very old song" the bare adverb depends on the adjective after it."""
    joined: list[Part] = []
    for child in children:
        if joined and is_adjective(child) and _modifies(joined[-1]):
            joined.append(headed(child.label, [joined.pop(), child], 1))
        else:
            joined.append(child)
    return joined


def is_adjective(child: Part) -> bool:
    """Whether an adverb just before this child would depend on it."""
    return child.head is not None and child.label in _ADJECTIVES and len(child.children) <= 1


def _modifies(child: Part) -> bool:
    if child.label == "ADVP" and len(child.children) == 1:
        child = child.children[0]
    return child.label in ADVERBS and child.head is not None and child.word not in _NEGATIONS


def _verb_after_auxiliary(children: list[Part], head: int, inverted: bool) -> int:
    """In "has often sung" the place of the VP that takes over as head; else -1. In an `inverted`
    clause the subject may stand between them, and the auxiliary may have a VP to itself."""
    word = children[head]
    if inverted and word.label == "VP" and len(word.children) == 1:
        word = word.children[0]
    if word.label not in VERBS or word.word not in AUXILIARY_TAGS:
        return -1
    for index in range(head + 1, len(children)):
        label = children[index].label
        if label == "VP":
            return index if children[index].head is not None else -1
        if not inverted and label != "ADVP" and label not in ADVERBS:
            break
    return -1


def plain_phrase(label: str, children: list[Part]) -> Part:
    """The head child's block, which the other children join or depend on."""
    head = head_child(label, children)
    verb = _verb_after_auxiliary(children, head, label in _INVERTED)
    if verb < 0:
        return headed(label, children, head)
    word = children[head]
    auxiliary = Part(word.label, word.children, word.start, word.end)
    auxiliary.functional = word.content + word.functional
    return headed(label, [*children[:head], auxiliary, *children[head + 1 :]], verb)
