"""A sentence's nodes and blocks as rows, from the top down, with their links in both directions."""

from dataclasses import dataclass, field

from ..trees.forest import Forest, Node
from ..trees.span_tree import SpanTree
from ..trees.structure import Block, Frame, Role, Structure
from .converter import convert_forest, head_word


@dataclass(slots=True)
class NodeRow:
    """A phrase or a tagged word. `head` is a word's position, and the other numbers are rows."""

    label: str
    function_tags: tuple[str, ...]
    words: range
    head: int
    parent: int | None
    children: list[int] = field(default_factory=list)


@dataclass(slots=True)
class BlockRow:
    """A block, which reaches over `words` with all that is below it."""

    block: Block
    head: int
    words: range = range(0)
    governor: int | None = None
    junction: int | None = None
    dependents: list[int] = field(default_factory=list)
    conjuncts: list[int] = field(default_factory=list)
    role: Role | None = None
    frame: Frame[int] | None = None


def own_positions(block: Block) -> list[int]:
    """A block's own words."""
    return sorted(block.content + block.functional + block.punctuation + block.conjunctions)


def node_rows(tree: SpanTree) -> list[NodeRow]:
    """All but the root."""
    forest, rows = Forest(function_tags=True), list[NodeRow]()
    root = tree.add_to(forest)
    blocks = convert_forest(forest, function_tags=True)
    stack: list[tuple[Node, int | None]] = [(n, None) for n in root.children[::-1]] if root else []
    while stack:
        node, parent = stack.pop()
        if parent is not None:
            rows[parent].children.append(len(rows))
        stack += [(child, len(rows)) for child in reversed(node.children)]
        head = head_word(node, blocks[node.index]).start
        tags = tuple(node.label.function_tags)
        rows.append(NodeRow(node.label.name, tags, range(node.start, node.end), head, parent))
    return rows


def block_rows(structure: Structure) -> list[BlockRow]:
    """In the order of `Structure.blocks`."""
    heads = structure.head_words()
    rows = [BlockRow(block, heads[id(block)]) for block in structure.blocks()]
    numbers = {id(row.block): number for number, row in enumerate(rows)}
    for number, row in enumerate(rows):
        row.dependents = [numbers[id(other)] for other in row.block.dependents]
        row.conjuncts = [numbers[id(other)] for other in row.block.conjuncts]
        for other in row.dependents:
            rows[other].governor, rows[other].role = number, rows[other].block.role
        for other in row.conjuncts:
            rows[other].governor, rows[other].junction = row.governor, number
            rows[other].role = row.role
    for key, (subject, objects) in structure.frames().items():
        places = tuple(numbers[id(each)] for each in objects)
        rows[numbers[key]].frame = Frame(numbers[id(subject)] if subject else None, places)
    for row in reversed(rows):
        below = [rows[other].words for other in row.dependents + row.conjuncts]
        edges = [*own_positions(row.block), *(words[at] for words in below for at in (0, -1))]
        row.words = range(min(edges), max(edges) + 1)
    return rows
