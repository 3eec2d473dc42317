"""What a block shows, in any medium."""

from tds.core.printing import printable
from tds.syntax.spelling import canonical
from tds.syntax.structure import Block, Structure


def own_words(structure: Structure, block: Block) -> list[tuple[str, str]]:
    """The block's words in order, conjunctions aside, each with its role."""
    roles = dict.fromkeys(block.punctuation, "punctuation")
    roles |= dict.fromkeys(block.functional, "functional") | dict.fromkeys(block.content, "content")
    return [(shown_word(structure, word), roles[word]) for word in sorted(roles)]


def shown_word(structure: Structure, position: int) -> str:
    """A word as a reader would write it: `(` and not `-LRB-`."""
    return printable(canonical(structure.words[position]))


def categories(block: Block) -> str:
    """The category, or for a transferred block both, with an arrow from original to derived."""
    return f"{block.original} → {block.derived}" if block.is_transferred else str(block.original)


def heading(block: Block) -> str:
    """Its categories, after its kind if it is a junction."""
    return f"{block.kind or 'junction'}: " * block.is_junction + categories(block)


def conjunction_gaps(structure: Structure, block: Block, heads: dict[int, int]) -> list[str]:
    """The conjunctions before each conjunct of a junction, and after its last."""
    gaps: list[list[str]] = [[] for _ in range(len(block.conjuncts) + 1)]
    gap = 0
    for word in block.conjunctions:
        while gap < len(block.conjuncts) and heads[id(block.conjuncts[gap])] < word:
            gap += 1
        gaps[gap].append(shown_word(structure, word))
    return [" ".join(words) for words in gaps]
