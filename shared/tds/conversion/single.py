"""Converting one tree to a `Structure`."""

from ..formats.treebank import TreeText
from ..trees.forest import Forest, Node
from ..trees.structure import Block, Category, Structure
from .converter import convert_forest
from .parts import Part, derived_as_conjunct, derived_as_dependent
from .words import CATEGORY_NAMES

CATEGORIES = tuple(Category(name) for name in CATEGORY_NAMES)


def convert_text(tree: TreeText, function_tags: bool = True) -> Structure:
    """The TDS of one tree."""
    forest = Forest(function_tags)
    return structure_of(forest, tree.add_to(forest))


def structure_of(forest: Forest, root: Node | None) -> Structure:
    """The TDS of a forest's only tree."""
    if root is None:
        return Structure((), (), None)
    tags = tuple(node.label.name for node in forest.nodes if not node.children)
    return Structure(tuple(forest.words), tags, _block(convert_forest(forest)[root.index]))


def _positions(words: list[Node]) -> tuple[int, ...]:
    return tuple(sorted([word.start for word in words]))


def _block(root: Part) -> Block:
    order = [(root, root.original)]
    for part, derived in order:
        order += [(other, derived_as_conjunct(part, derived, other)) for other in part.conjuncts]
        order += [(other, derived_as_dependent(part, other)) for other in part.dependents]
    blocks: dict[int, Block] = {}
    for part, derived in reversed(order):
        blocks[id(part)] = Block(
            CATEGORIES[part.original],
            CATEGORIES[derived],
            _positions(part.content),
            _positions(part.functional),
            _positions(part.punctuation),
            tuple([blocks[id(other)] for other in part.dependents]),
            tuple([blocks[id(other)] for other in part.conjuncts]),
            _positions(part.conjunctions),
        )
    return blocks[id(root)]
