"""Converting each distinct node of a forest, from the words up."""

from typing import Final

from tds.syntax.forest import ROOT, Forest, Node

from .partial_blocks import NO_BLOCKS, PartialBlock, SentenceFacts, set_content, with_content
from .rules import convert_phrase
from .words import (
    ADVERBIAL_FUNCTIONS,
    FUNCTIONAL,
    PROPER_NOUNS,
    PUNCTUATION,
    READ_AS,
    fixed_positions,
    labels,
)

_NEVER_IN_NAMES: Final = labels(", POS")
_NAME_BREAKERS: Final = labels("and or")


def convert_forest(forest: Forest, function_tags: bool = False) -> list[PartialBlock]:
    """The block for each node of the forest, in the same order. A root's block has content. With
    `function_tags`, those that the forest has kept decide what is adverbial."""
    words = [word.lower() for word in forest.words]
    sentence = SentenceFacts(words, _first_word(words), function_tags and forest.is_annotated)
    fixed = fixed_positions(words)
    blocks: list[PartialBlock] = []
    for node in forest.nodes:
        label = node.label
        if not node.children:
            blocks.append(_word(sentence, node, node.start in fixed))
            continue
        block = convert_phrase(label.name, [blocks[child.index] for child in node.children])
        if function_tags and label.function_tags:
            block.function_tags = label.function_tags
            block.adverbial = block.adverbial or not ADVERBIAL_FUNCTIONS.isdisjoint(
                label.function_tags
            )
        blocks.append(with_content(block) if label.name == ROOT else block)
    return blocks


def head_word(node: Node, block: PartialBlock) -> Node:
    """That of a node's block, or the node's last word if it has no content."""
    if block.head is not None:
        return block.head
    while node.children:
        node = node.children[-1]
    return node


def _first_word(words: list[str]) -> int:
    """It goes by spelling, since the candidates that share these blocks may differ in tags."""
    for position, word in enumerate(words):
        if word[0].isalnum():
            return position
    return 0


def _word(sentence: SentenceFacts, node: Node, fixed: bool) -> PartialBlock:
    tag, word = READ_AS.get(node.label.name, node.label.name), sentence.words[node.start]
    block = PartialBlock(sentence, tag, NO_BLOCKS, node.start, node.end)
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
