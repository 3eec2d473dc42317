"""What a sentence and the views of its parts share."""

from functools import cached_property
from typing import Any

from ..conversion.indexes import BlockRow, NodeRow, block_rows, node_rows
from ..core.errors import InputError
from ..trees.parse import Parse


class Analysis:
    """A `parse` that has its `location`, with the tables that views look their parts up in."""

    def __init__(self, parse: Parse) -> None:
        assert parse.location and parse.location.start is not None
        self.parse, self.location, self.structure = parse, parse.location, parse.structure
        self.start: int = parse.location.start

    @cached_property
    def node_rows(self) -> list[NodeRow]:
        """The phrase tree's."""
        if self.parse.tree is None:
            raise InputError("this sentence has a TDS and no phrase tree", *self.parse.place)
        return node_rows(self.parse.tree)

    @cached_property
    def block_rows(self) -> list[BlockRow]:
        """The structure's."""
        return block_rows(self.structure)

    def __getstate__(self) -> dict[str, Any]:
        """What is cached is left out, since a deep `nltk.Tree` does not pickle."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}
