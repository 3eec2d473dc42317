"""What a page needs to draw a sentence's structure."""

from typing import Any

from ..drawing.words import heading
from ..trees.block_tree import BlockTree
from .sentence import CorpusSentence


def outline(sentence: CorpusSentence) -> dict[str, Any]:
    """Its `words` with their `starts` in the document, and its `blocks` from the root down. A block
    has the number of the one above it, whether it is a conjunct, its role, its heading, and its
    content, functional and joining words."""
    words = range(len(sentence.parse.structure.words))
    blocks = []
    for node in BlockTree(sentence.parse.structure).nodes:
        block, above = node.block, node.parent.number if node.parent else -1
        own = block.content, block.functional, block.conjunctions
        blocks.append([above, int(bool(node.junction)), block.role or "", heading(block), *own])
    return {
        "words": [sentence.text(words[n : n + 1]) for n in words],
        "starts": [start for start, _ in sentence.location.offsets],
        "blocks": blocks,
    }
