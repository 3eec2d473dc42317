"""An example plug-in: the parser's score, less a little for each long dependency."""

import math
from collections.abc import Sequence

import tds


class ShortLinks(tds.Scorer):
    """Prefers structures whose dependents stand near their governors.

    The option `cost` is the price of a link's log length. The file `free` has a word a line: the
    functional words whose blocks may stand as far off as they like.
    """

    def __init__(self, model: tds.Model | None) -> None:
        super().__init__(model)
        self.cost = float(self.options.get("cost", 0.5))
        self.free = set(self.files.get("free", b"").decode("utf-8-sig").split())

    def score(self, candidates: Sequence[tds.Candidate]) -> list[float]:
        return [
            (c.parser_score or 0.0) - self.cost * link_length(c.structure, self.free)
            for c in candidates
        ]


def link_length(structure: tds.Structure, free: set[str]) -> float:
    """The sum of the logarithms of the distances between dependents and their governors."""
    return sum(
        math.log(abs(head_word(block) - head_word(dependent)))
        for block in structure.blocks()
        for dependent in block.dependents
        if free.isdisjoint(structure.words[word] for word in dependent.functional)
    )


def head_word(block: tds.Block) -> int:
    """A block's last content word, or that of a junction's first conjunct."""
    while block.is_junction:
        block = block.conjuncts[0]
    return block.content[-1]
