"""Writing sentences' distinct phrases and blocks into the columns of a `PackedForest`."""

from typing import Final

from tds.conversion.converter import convert_forest, head_word
from tds.conversion.partial_blocks import PartialBlock, derived_as_conjunct, derived_by_label
from tds.conversion.words import CATEGORY_NAMES
from tds.syntax.forest import Forest, Node

CONTENT: Final = 0
FUNCTIONAL: Final = 1
PUNCTUATION: Final = 2
CONJUNCTION: Final = 3
ROLE_NAMES: Final = ["content", "functional", "punctuation", "conjunction"]
"""The roles that a word can have in its block."""


def category_pair(original: int, derived: int) -> int:
    """A block's two categories as one number."""
    return original * len(CATEGORY_NAMES) + derived


def _member(word: Node, role: int) -> int:
    return word.index * len(ROLE_NAMES) + role


class Packer:
    """Growing columns. `PackedForest` says what each one holds."""

    def __init__(self) -> None:
        self.labels: Final[dict[str, int]] = {}
        self.words: Final[list[str]] = []
        self.sentence_words: Final[list[int]] = []
        self.sentence_candidates: Final[list[int]] = []
        self.candidate_node: Final[list[int]] = []
        self.candidate_block: Final[list[int]] = []
        self.node_label: Final[list[int]] = []
        self.node_head: Final[list[int]] = []
        self.node_start: Final[list[int]] = []
        self.node_length: Final[list[int]] = []
        self.node_arity: Final[list[int]] = []
        self.node_children: Final[list[int]] = []
        self.core_size: Final[list[int]] = []
        self.core_leaves: Final[list[int]] = []
        self.core_roles: Final[list[int]] = []
        self.block_core: Final[list[int]] = []
        self.block_head: Final[list[int]] = []
        self.block_start: Final[list[int]] = []
        self.block_length: Final[list[int]] = []
        self.block_categories: Final[list[int]] = []
        self.block_conjuncts: Final[list[int]] = []
        self.block_arity: Final[list[int]] = []
        self.block_children: Final[list[int]] = []
        self._first_node = 0
        self._first_word = 0
        self._cores: dict[object, int] = {}
        self._blocks: dict[object, int] = {}

    def add(self, forest: Forest, roots: list[Node]) -> None:
        """Convert and append one sentence, whose candidates are the trees at `roots`."""
        self._first_node, self._first_word = len(self.node_label), len(self.words)
        self._cores, self._blocks = {}, {}
        blocks = convert_forest(forest)
        for node in forest.nodes:
            self._add_node(node, head_word(node, blocks[node.index]))
        for root in roots:
            self.candidate_node.append(self._first_node + root.index)
            self.candidate_block.append(self._add_structure(blocks[root.index]))
        self.words.extend(forest.words)
        self.sentence_words.append(len(forest.words))
        self.sentence_candidates.append(len(roots))

    def _add_node(self, node: Node, head: Node) -> None:
        label = node.label
        if label.number < 0:
            label.number = self.labels.setdefault(label.name, len(self.labels))
        self.node_label.append(label.number)
        self.node_head.append(self._first_node + head.index)
        self.node_start.append(self._first_word + node.start)
        self.node_length.append(node.end - node.start)
        self.node_arity.append(len(node.children))
        for child in node.children:
            self.node_children.append(node.index - child.index)

    def _add_structure(self, root: PartialBlock) -> int:
        blocks, categories = [root], [root.original]
        while blocks:
            block, derived, height = blocks[-1], categories[-1], len(blocks)
            for other in block.conjuncts:
                category = derived_as_conjunct(block, derived, other)
                if other.row_derived != category:
                    blocks.append(other)
                    categories.append(category)
            for other in block.dependents:
                category = derived_by_label(block, other)
                if other.row_derived != category:
                    blocks.append(other)
                    categories.append(category)
            if len(blocks) == height:
                block.row = self._add_block(blocks.pop(), categories.pop())
                block.row_derived = derived
        return root.row

    def _add_block(self, block: PartialBlock, derived: int) -> int:
        core, categories = self._add_core(block), category_pair(block.original, derived)
        key = [(core * 16 + categories) * 16384 + len(block.conjuncts)]
        for other in block.conjuncts:
            key.append(other.row)
        for other in block.dependents:
            key.append(other.row)
        row = len(self.block_core)
        known = self._blocks.setdefault(tuple(key), row)
        if known == row:
            assert block.head is not None
            self.block_core.append(core)
            self.block_head.append(self._first_node + block.head.index)
            self.block_start.append(self._first_word + block.start)
            self.block_length.append(block.end - block.start)
            self.block_categories.append(categories)
            self.block_conjuncts.append(len(block.conjuncts))
            self.block_arity.append(len(key) - 1)
            for index in range(1, len(key)):
                self.block_children.append(row - key[index])
        return known

    def _add_core(self, block: PartialBlock) -> int:
        key = [_member(word, CONTENT) for word in block.content]
        for word in block.functional:
            key.append(_member(word, FUNCTIONAL))
        for word in block.punctuation:
            key.append(_member(word, PUNCTUATION))
        for word in block.conjunctions:
            key.append(_member(word, CONJUNCTION))
        row = len(self.core_size)
        known = self._cores.setdefault(tuple(key), row)
        if known == row:
            self.core_size.append(len(key))
            for member in key:
                self.core_leaves.append(self._first_node + member // len(ROLE_NAMES))
                self.core_roles.append(member % len(ROLE_NAMES))
        return known
