"""Converting one tree to a `Structure`."""

from ..formats.treebank import TreeText
from ..trees.forest import Forest, Node
from ..trees.parse import Parse
from ..trees.span_tree import SpanTree
from ..trees.structure import Block, Category, Structure
from .converter import convert_forest
from .partial_blocks import PartialBlock, derived_as_conjunct, derived_as_dependent
from .words import CATEGORY_NAMES

CATEGORIES = tuple(Category(name) for name in CATEGORY_NAMES)


def convert_tree(tree: TreeText | SpanTree, function_tags: bool = False) -> Parse:
    """A tree with its TDS. With `function_tags`, those that it has help to decide categories."""
    forest = Forest(function_tags)
    root = tree.add_to(forest)
    if isinstance(tree, SpanTree):
        return Parse(structure_of(forest, root), tree)
    return Parse(structure_of(forest, root), SpanTree.of(forest, root), tree[1:], tree.text)


def structure_of(forest: Forest, root: Node | None) -> Structure:
    """The TDS of a forest's only tree."""
    if root is None:
        return Structure((), (), None)
    tags = tuple(node.label.name for node in forest.nodes if not node.children)
    return Structure(tuple(forest.words), tags, _block(convert_forest(forest)[root.index]))


def _positions(words: list[Node]) -> tuple[int, ...]:
    return tuple(sorted([word.start for word in words]))


def _block(root: PartialBlock) -> Block:
    order = [(root, root.original)]
    for partial, derived in order:
        order += [
            (other, derived_as_conjunct(partial, derived, other)) for other in partial.conjuncts
        ]
        order += [(other, derived_as_dependent(partial, other)) for other in partial.dependents]
    blocks: dict[int, Block] = {}
    for partial, derived in reversed(order):
        blocks[id(partial)] = Block(
            CATEGORIES[partial.original],
            CATEGORIES[derived],
            _positions(partial.content),
            _positions(partial.functional),
            _positions(partial.punctuation),
            tuple([blocks[id(other)] for other in partial.dependents]),
            tuple([blocks[id(other)] for other in partial.conjuncts]),
            _positions(partial.conjunctions),
        )
    return blocks[id(root)]
