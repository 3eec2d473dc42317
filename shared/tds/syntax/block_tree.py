"""A structure's blocks with their links in both directions, for rules and patterns to walk."""

from collections.abc import Sequence

from .spelling import canonical
from .structure import Block, Category, Role, Structure

_PENN = {
    "VERB": ("V", "MD", "NN", "JJ", "GW"),
    "CCONJ": ("CC", "RB", "SYM", "DT"),
    "PRON": ("PRP", "W", "DT", "EX", "NN", "GW"),
    "NOUN": ("N", "G", "J", "V", "FW", "AFX", "SYM"),
}


def own_positions(block: Block) -> list[int]:
    """A block's own words."""
    return sorted(block.content + block.functional + block.punctuation + block.conjunctions)


class BlockNode:
    """A block, which reaches over `words` with all that is below it. A conjunct has its junction's
    `governor` and `role`. `word` and `tag` are those of the word at `head`."""

    def __init__(self, tree: "BlockTree", block: Block) -> None:
        self.tree, self.block, self.number = tree, block, len(tree.nodes)
        self.governor: BlockNode | None = None
        self.junction: BlockNode | None = None
        self.role: Role | None = block.role
        self.dependents: list[BlockNode] = []
        self.conjuncts: list[BlockNode] = []
        self.head, self.word, self.tag, self.words = 0, "", "", range(0)

    @property
    def lemma(self) -> str:
        """Its head word's, in small letters."""
        return self.tree.lemma(self.head)

    @property
    def is_verb(self) -> bool:
        """Whether that is its own category."""
        return self.block.original == Category.VERB

    @property
    def parent(self) -> "BlockNode | None":
        """Its junction, or else its governor."""
        return self.junction or self.governor

    @property
    def functional(self) -> list[str]:
        """Its functional words."""
        return [self.tree.words[word] for word in self.block.functional]

    def having(self, role: Role) -> "list[BlockNode]":
        """Its dependents of one role."""
        return [each for each in self.dependents if each.role == role]

    def with_junctions(self) -> "list[BlockNode]":
        """It, and then the junctions whose words and dependents it shares."""
        found = [self]
        while (above := found[-1].junction) is not None:
            found.append(above)
        return found

    def members(self) -> "list[BlockNode]":
        """It, or if it is a junction the standard blocks that it joins, in order."""
        found: list[BlockNode] = []
        stack = [self]
        while stack:
            top = stack.pop()
            if top.conjuncts:
                stack += top.conjuncts[::-1]
            else:
                found.append(top)
        return found


class BlockTree:
    """`nodes` are in the order of `Structure.blocks`. `words` are in small letters, with straight
    apostrophes. `tags` are Penn's if the sentence has those."""

    def __init__(self, structure: Structure) -> None:
        self.structure, annotation = structure, structure.annotation
        self.words = [canonical(word).lower().replace("’", "'") for word in structure.words]
        self.is_english = _is_english(structure)
        self.tags: Sequence[str] = annotation.xpos if annotation else structure.tags
        self.nodes: list[BlockNode] = []
        self._lemmas: dict[int, str] = {}
        stack: list[tuple[Block, BlockNode | None, bool]] = []
        if structure.root is not None:
            stack.append((structure.root, None, False))
        while stack:
            block, above, is_conjunct = stack.pop()
            node = BlockNode(self, block)
            self.nodes.append(node)
            if above is not None and is_conjunct:
                node.junction, node.governor, node.role = above, above.governor, above.role
                above.conjuncts.append(node)
            elif above is not None:
                node.governor = above
                above.dependents.append(node)
            for other in block.dependents[::-1]:
                stack.append((other, node, False))
            for other in block.conjuncts[::-1]:
                stack.append((other, node, True))
        for node in self.nodes[::-1]:
            self._finish(node)

    def _finish(self, node: BlockNode) -> None:
        block = node.block
        node.head = block.content[-1] if block.content else node.conjuncts[0].head
        node.word, node.tag = self.words[node.head], self.tags[node.head]
        first, last = node.head, node.head
        for own in block.content, block.functional, block.punctuation, block.conjunctions:
            if own:
                first, last = min(first, own[0]), max(last, own[-1])
        for other in node.dependents + node.conjuncts:
            first, last = min(first, other.words.start), max(last, other.words.stop - 1)
        node.words = range(first, last + 1)

    def lemma(self, word: int) -> str:
        """That of the word at a position, in small letters."""
        if word not in self._lemmas:
            self._lemmas[word] = self.structure.lemma(word).lower()
        return self._lemmas[word]

    @property
    def has_roles(self) -> bool:
        """A file may have been written without them."""
        return all(node.role or node.governor is None for node in self.nodes) and all(
            node.block.kind or not node.conjuncts for node in self.nodes
        )


def _is_english(structure: Structure) -> bool:
    """One from UD is, if it has Penn's tags for its verbs and nouns, and is in Latin letters."""
    if not structure.annotation:
        return True
    rows = zip(structure.words, structure.tags, structure.annotation.xpos, strict=True)
    return all(
        own.startswith(_PENN[upos]) and (word < "\u0250" or not word[0].isalpha())
        for word, upos, own in rows
        if upos in _PENN
    )
