"""An example plug-in: the parser's score, less a little for each long dependency."""

import math
from collections.abc import Sequence

import tds


class ShortLinks(tds.Scorer):
    """Prefers structures whose dependents stand near their governors."""

    def score(self, candidates: Sequence[tds.Candidate]) -> list[float]:
        return [(c.parser_score or 0.0) - 0.5 * link_length(c.structure) for c in candidates]


def link_length(structure: tds.Structure) -> float:
    """The sum of the logarithms of the distances between dependents and their governors."""
    return sum(
        math.log(abs(head_word(block) - head_word(dependent)))
        for block in structure.blocks()
        for dependent in block.dependents
    )


def head_word(block: tds.Block) -> int:
    """A block's last content word, or that of a junction's first conjunct."""
    while block.is_junction:
        block = block.conjuncts[0]
    return block.content[-1]
