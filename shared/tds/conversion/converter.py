"""Converting each distinct node of a forest, from the words up."""

from typing import Final

from ..trees.forest import ROOT, Forest, Node
from .partial_blocks import NO_BLOCKS, PartialBlock, set_content, with_content
from .rules import convert_phrase
from .words import FUNCTIONAL, PROPER_NOUNS, PUNCTUATION, fixed_positions, labels

_NEVER_IN_NAMES: Final = labels(", POS")
_NAME_BREAKERS: Final = labels("and or")


def convert_forest(forest: Forest) -> list[PartialBlock]:
    """The block for each node of the forest, in the same order. A root's block has content."""
    words = [word.lower() for word in forest.words]
    fixed = fixed_positions(words)
    blocks: list[PartialBlock] = []
    for node in forest.nodes:
        label = node.label
        if not node.children:
            blocks.append(_word(node, words[node.start], node.start in fixed))
            continue
        block = convert_phrase(label.name, [blocks[child.index] for child in node.children])
        block.adverbial = block.adverbial or label.adverbial
        blocks.append(with_content(block) if label.name == ROOT else block)
    return blocks


def head_word(node: Node, block: PartialBlock) -> Node:
    """That of a node's block, or the node's last word if it has no content."""
    if block.head is not None:
        return block.head
    while node.children:
        node = node.children[-1]
    return node


def _word(node: Node, word: str, fixed: bool) -> PartialBlock:
    tag = node.label.name
    block = PartialBlock(tag, NO_BLOCKS, node.start, node.end)
    block.word = word
    if tag in PUNCTUATION:
        block.punctuation = [node]
    elif fixed or tag in FUNCTIONAL:
        block.functional = [node]
    else:
        block.nameable = tag in PROPER_NOUNS
        return set_content(block, [node])
    block.nameable = tag not in _NEVER_IN_NAMES and word not in _NAME_BREAKERS
    return block
