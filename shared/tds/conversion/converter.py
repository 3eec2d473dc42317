"""Converting each distinct node of a forest, from the words up."""

from typing import Final

from ..trees.forest import ROOT, Forest, Node
from .parts import NO_PARTS, Part, set_content, with_content
from .rules import convert_phrase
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
        part = convert_phrase(label.name, [parts[child.index] for child in node.children])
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
