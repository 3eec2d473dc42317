"""A treebank as the encoder's training reads it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import in_batches
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText

from ..progress import SILENT, Progress
from .examples import EncoderExample, ExampleMaker

_TREES_A_BATCH = 1000


@dataclass(frozen=True)
class GoldTrees:
    """Trees that have words: as they were written, and converted in batches."""

    texts: Sequence[TreeText]
    batches: Sequence[PackedForest]

    @classmethod
    def of(cls, trees: Iterable[TreeText], progress: Progress = SILENT) -> "GoldTrees":
        """Trees with no words are passed over."""
        texts, batches = list[TreeText](), []
        for some in in_batches(filter(TreeText.words, trees), _TREES_A_BATCH):
            texts += some
            batches.append(PackedForest.from_trees(some))
            progress.step("Converting the treebank", len(texts), None)
        return cls(texts, batches)

    @cached_property
    def trees(self) -> list[SpanTree]:
        """As data, with their function tags."""
        return [text.spans(function_tags=True) for text in self.texts]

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
