"""The order of the rules, applied from the words up to each distinct node of a forest."""

from typing import Final

from ..trees.forest import ROOT, Forest, Node
from .junctions import apposition, coordination, is_conjunction, opening_conjunction, titled_name
from .parts import NO_PARTS, Part, over, set_content, take_block, with_content
from .phrases import (
    dissolve_small_clause,
    is_adjective,
    is_name,
    join_adverbs,
    join_names,
    lone_word,
    name,
    plain_phrase,
)
from .words import FUNCTIONAL, PROPER_NOUNS, PUNCTUATION, fixed_positions, labels

_NEVER_IN_NAMES: Final = labels(", POS")
_NAME_BREAKERS: Final = labels("and or")


def convert_forest(forest: Forest) -> list[Part]:
    """The part for each node of the forest, in the same order. A root's part has content."""
    words = [word.lower() for word in forest.words]
    fixed = fixed_positions(words)
    parts: list[Part] = []
    for node in forest.nodes:
        label = node.label
        if not node.children:
            parts.append(_word(node, words[node.start], node.start in fixed))
            continue
        part = _phrase(label.name, [parts[child.index] for child in node.children])
        part.adverbial = part.adverbial or label.adverbial
        parts.append(with_content(part) if label.name == ROOT else part)
    return parts


def _word(node: Node, word: str, fixed: bool) -> Part:
    tag = node.label.name
    part = Part(tag, NO_PARTS, node.start, node.end)
    part.word = word
    if tag in PUNCTUATION:
        part.punctuation = [node]
    elif fixed or tag in FUNCTIONAL:
        part.functional = [node]
    else:
        part.nameable = tag in PROPER_NOUNS
        return set_content(part, [node])
    part.nameable = tag not in _NEVER_IN_NAMES and word not in _NAME_BREAKERS
    return part


def _phrase(label: str, children: list[Part]) -> Part:
    if len(children) == 1:
        child = children[0]
        if child.label == label and child.children:
            part = take_block(over(label, child.children), child)
            part.adverbial = child.adverbial
        else:
            part = lone_word(label, child)
        part.nameable = child.nameable and label != "PP"
        return part
    if is_name(label, children):
        return name(label, children)
    children = dissolve_small_clause(label, children)
    proper = phrases = conjunctions = adjectives = 0
    for child in children:
        if child.head is not None and child.children:
            phrases += 1
        elif child.nameable and child.head is not None:
            proper += 1
        if is_adjective(child):
            adjectives += 1
        if is_conjunction(child):
            conjunctions += 1
    if proper > 1:
        children = join_names(children)
    if adjectives:
        children = join_adverbs(children)
    found: Part | None = None
    if conjunctions:
        found = coordination(label, children) or opening_conjunction(label, children)
    elif phrases > 1:
        found = apposition(label, children)
    else:
        found = titled_name(label, children)
    return found if found is not None else plain_phrase(label, children)
