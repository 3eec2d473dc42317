"""A phrase as it fills a place of a clause."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import ADVERBS, PREPOSITIONS, WH_TAGS
from tds.syntax.structure import JunctionKind

_ROUGHLY: Final = frozenset("about around over under up than to".split())


class Filler:
    """A phrase in a place of a clause. `marks` are the words of its preposition. It was found by a
    `rule`, unless it stands there, and `via` the blocks whose attachments that rests on. `without`
    is the relative clause from which it is seen, and `rest` what is said of it in a small clause.
    Some of its dependents may be `left_out` of its text.
    """

    def __init__(self, node: BlockNode, rule: str = "", via: list[BlockNode] | None = None) -> None:
        self.node, self.rule, self.via = node, rule, [node] if via is None else via
        self.marks = marks_of(node)
        self.without: BlockNode | None = None
        self.rest: list[BlockNode] = []
        self.left_out: list[BlockNode] = []

    def moved(self, rule: str, via: BlockNode, marks: list[int] | None = None) -> "Filler":
        """The same phrase in another place, where it has other `marks` or none."""
        found = Filler(self.node, rule, [*self.via, via])
        found.marks, found.without = marks or [], self.without
        return found

    def inner(self, preposition: str) -> "Filler | None":
        """The phrase with that preposition that follows its head."""
        later = (Filler(each) for each in self.node.dependents if each.head > self.node.head)
        return next((each for each in later if each.preposition == preposition), None)

    @property
    def preposition(self) -> str:
        """Its marks, as one text."""
        return " ".join([self.node.tree.words[word] for word in self.marks])


def marks_of(node: BlockNode) -> list[int]:
    """The words of the preposition that opens a phrase, or that a wh-phrase has left stranded. A
    clause keeps those that open it."""
    tags, own = node.tree.tags, node.block.functional
    if node.is_verb:
        return []
    if own and own[-1] > node.head and tags[own[-1]] in PREPOSITIONS and _has_wh_word(node):
        return [own[-1]]
    if not own and node.block.kind == JunctionKind.APPOSITION:
        own = node.conjuncts[0].block.functional
    if not own or any(tags[word] not in ADVERBS for word in range(node.words.start, own[0])):
        return []
    run = [word for place, word in enumerate(own) if word == own[0] + place and word < node.head]
    if node.tag in ("CD", "$") or tags[run[-1] + 1 if run else 0] in ("CD", "$"):
        run = [word for word in run if word == run[0] or node.tree.words[word] not in _ROUGHLY]
    while run and tags[run[-1]] not in PREPOSITIONS:
        run.pop()
    return [] if run and tags[run[0]] in ("DT", "PDT", "WDT") else run


def _has_wh_word(node: BlockNode) -> bool:
    return any(node.tree.tags[word] in WH_TAGS or node.word == "that" for word in node.words[:2])


def is_set_off(node: BlockNode) -> bool:
    """Whether a comma, a dash or a bracket stands before a phrase."""
    first, tags = node.words.start, node.tree.tags
    return tags[first] in (",", ":", "-LRB-") or (
        first > 0 and tags[first - 1] in (",", ":", "-LRB-")
    )


def owner_of(noun: BlockNode) -> Filler | None:
    """Its possessive, without the *'s*."""
    tags = noun.tree.tags
    for each in noun.dependents:
        own = [word for word in each.block.functional if tags[word] == "POS"]
        if own or each.tag == "PRP$":
            owner = Filler(each)
            owner.marks = own
            return owner
    return None


def is_person(node: BlockNode) -> bool:
    """A name or a personal pronoun."""
    return node.tag == "NNP" or (node.tag == "PRP" and node.word != "it")
