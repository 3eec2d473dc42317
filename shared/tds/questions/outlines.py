"""What a page needs to draw a sentence's structure."""

from typing import Any

from tds.drawing.words import heading
from tds.syntax.sentence import Sentence


def outline(parse: Sentence) -> dict[str, Any]:
    """Its `words` with their `starts` in the document, and its `blocks` from the root down. A block
    has the number of the one above it, whether it is a conjunct, its role, its heading, and its
    content, functional and joining words."""
    words = range(len(parse.structure.words))
    blocks = []
    for node in parse.block_tree.nodes:
        block, above = node.block, node.parent.number if node.parent else -1
        own = block.content, block.functional, block.conjunctions
        blocks.append([above, int(bool(node.junction)), block.role or "", heading(block), *own])
    return {
        "words": [parse.located.text_of(words[n : n + 1]) for n in words],
        "starts": [start for start, _ in parse.located.offsets],
        "blocks": blocks,
    }
