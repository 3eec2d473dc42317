"""Converting one tree to a `Structure`."""

from tds.syntax.forest import Forest, Node
from tds.syntax.sentence import Sentence
from tds.syntax.span_tree import SpanTree
from tds.syntax.structure import Block, Category, JunctionKind, Role, Structure
from tds.syntax.tree_text import TreeText

from .converter import convert_forest
from .mending import mended
from .partial_blocks import PartialBlock, derived_as_conjunct, derived_as_dependent
from .roles import roles_under
from .words import CATEGORY_NAMES

CATEGORIES = tuple(Category(name) for name in CATEGORY_NAMES)
_ROLES = {role.value: role for role in Role}
_KINDS = {kind.value: kind for kind in JunctionKind}


def structure_for_users(tree: SpanTree) -> Structure:
    """The TDS of a tree that the parser chose. Its function tags decide categories and roles."""
    forest = Forest(function_tags=True)
    return mended(structure_of(forest, tree.add_to(forest), True, with_roles=True))


def convert_tree(tree: TreeText | SpanTree, function_tags: bool = False) -> Sentence:
    """A tree with its TDS. It keeps any function tags that it has, but only with `function_tags`
    do they decide categories and roles."""
    forest = Forest(function_tags=True)
    root = tree.add_to(forest)
    structure = mended(structure_of(forest, root, function_tags, with_roles=True))
    if isinstance(tree, SpanTree):
        return Sentence(structure, tree)
    return Sentence(structure, SpanTree.of(forest, root), tree[1:], tree.text)


def structure_of(
    forest: Forest, root: Node | None, function_tags: bool = False, with_roles: bool = False
) -> Structure:
    """The TDS of a forest's only tree. No metric needs its roles."""
    if root is None:
        return Structure((), (), None)
    tags = tuple(node.label.name for node in forest.nodes if not node.children)
    top = convert_forest(forest, function_tags)[root.index]
    return Structure(tuple(forest.words), tags, _block(top, roles_under(top) if with_roles else {}))


def _positions(words: list[Node]) -> tuple[int, ...]:
    return tuple(sorted([word.start for word in words]))


def _block(root: PartialBlock, roles: dict[int, str]) -> Block:
    order = [(root, root.original)]
    for partial, derived in order:
        order += [
            (other, derived_as_conjunct(partial, derived, other)) for other in partial.conjuncts
        ]
        order += [(other, derived_as_dependent(partial, other)) for other in partial.dependents]
    blocks: dict[int, Block] = {}
    dependents = (
        {id(other) for partial, _ in order for other in partial.dependents} if roles else ()
    )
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
            _ROLES[roles[id(partial)]] if id(partial) in dependents else None,
            _KINDS.get(partial.kind),
        )
    return blocks[id(root)]
