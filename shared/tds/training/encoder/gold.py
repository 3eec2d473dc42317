"""A treebank as the encoder's training reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...batch.packed_forest import PackedForest
from ...formats.kbest.lists import in_batches
from ...formats.treebank import TreeText
from ...trees.forest import Forest
from ...trees.span_tree import SpanTree
from .examples import EncoderExample, ExampleMaker

TREES_A_BATCH = 1000


def with_function_tags(tree: TreeText) -> SpanTree:
    """A tree as data, with any function tags that it has."""
    forest = Forest(function_tags=True)
    return SpanTree.of(forest, tree.add_to(forest))


@dataclass(frozen=True)
class GoldTrees:
    """Trees that have words: as they were written, and converted in batches."""

    texts: Sequence[TreeText]
    batches: Sequence[PackedForest]

    @classmethod
    def of(cls, trees: Iterable[TreeText]) -> "GoldTrees":
        """Trees with no words are passed over."""
        texts = [tree for tree in trees if tree.add_to(Forest())]
        return cls(texts, list(map(PackedForest.from_trees, in_batches(texts, TREES_A_BATCH))))

    @cached_property
    def trees(self) -> list[SpanTree]:
        """As data, with their function tags."""
        return list(map(with_function_tags, self.texts))

    def examples(self, maker: ExampleMaker) -> list[EncoderExample]:
        """A file with no function tag at all teaches nothing about them."""
        placed = list(zip((text.source for text in self.texts), self.trees, strict=True))
        with_tags = {source for source, tree in placed if tree != tree.bare()}
        annotated = (tree if source in with_tags else None for source, tree in placed)
        return [
            example
            for packed in self.batches
            for example in maker.examples(packed, [next(annotated) for _ in packed.candidate_node])
        ]
