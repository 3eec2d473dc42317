"""What a sentence and the views of its parts share."""

from functools import cached_property
from typing import Any

from ..conversion.node_rows import NodeRow, node_rows
from ..propositions.extraction import deep_frames
from ..propositions.frames import DeepFrames
from ..trees.block_tree import BlockNode, BlockTree
from ..trees.parse import Parse
from ..trees.structure import Frame


class Analysis:
    """A `parse` that has its `location`, with the tables that views look their parts up in."""

    def __init__(self, parse: Parse) -> None:
        assert parse.location and parse.location.start is not None
        self.parse, self.location, self.structure = parse, parse.location, parse.structure
        self.start: int = parse.location.start

    @cached_property
    def node_rows(self) -> list[NodeRow]:
        """The phrase tree's."""
        return node_rows(self.parse.phrase_tree())

    @cached_property
    def block_tree(self) -> BlockTree:
        """The structure's."""
        return BlockTree(self.structure)

    @cached_property
    def frames(self) -> dict[int, Frame[BlockNode]]:
        """Each verb's surface frame, by its block's number."""
        nodes = {id(node.block): node for node in self.block_tree.nodes}
        return {
            nodes[key].number: Frame(nodes.get(id(subject)), tuple(nodes[id(e)] for e in objects))
            for key, (subject, objects) in self.structure.frames().items()
        }

    @cached_property
    def deep_frames(self) -> DeepFrames:
        """Its verbs'."""
        return deep_frames(self.parse, self.block_tree)

    @cached_property
    def bracket_probabilities(self) -> dict[tuple[int, int, str], float] | None:
        """As `Probabilities` gives them."""
        return self.parse.probabilities.of_brackets() if self.parse.probabilities else None

    @cached_property
    def link_probabilities(self) -> dict[tuple[int, int], float] | None:
        """The same for attachments."""
        return self.parse.probabilities.of_attachments() if self.parse.probabilities else None

    def __getstate__(self) -> dict[str, Any]:
        """What is cached is left out, since a deep `nltk.Tree` does not pickle."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}
