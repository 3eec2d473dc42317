"""A phrase tree's nodes as rows, from the top down, with their links in both directions."""

from dataclasses import dataclass, field

from tds.syntax.forest import Forest, Node
from tds.syntax.span_tree import SpanTree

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
