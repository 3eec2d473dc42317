"""Reading and changing the nodes of an NLTK tree."""

import re
from collections.abc import Callable

from nltk import Tree

PUNCTUATION = {",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"}
CLAUSES = {"S", "SINV", "SQ", "SBARQ"}

Rule = Callable[[Tree], bool]


def name(node: Tree) -> str:
    """A label without its function tags."""
    label: str = node.label()
    return label if label.startswith("-") else label.partition("-")[0]


def names(node: Tree) -> list[str]:
    return [] if is_word(node) else [name(child) for child in node]


def is_word(node: Tree) -> bool:
    return isinstance(node[0], str)


def text(node: Tree) -> str:
    return " ".join(node.leaves()).lower()


def word_of(node: Tree) -> str:
    return node[0] if is_word(node) else ""


def rename(node: Tree, label: str) -> bool:
    """Give a node another name, and keep its function tags."""
    old = name(node)
    node.set_label(label + node.label().removeprefix(old))
    return old != label


def retag(node: Tree, words: str, old: str, new: str) -> bool:
    return (
        name(node) in old.split() and bool(re.fullmatch(words, word_of(node))) and rename(node, new)
    )


def splice(node: Tree, is_surplus: Callable[[Tree], bool]) -> bool:
    """Put the children of each surplus child in its place."""
    surplus = [
        n for n, child in enumerate(node) if names(node) and names(child) and is_surplus(child)
    ]
    for place in reversed(surplus):
        node[place : place + 1] = list(node[place])
    return bool(surplus)


def words_under(node: Tree) -> list[Tree]:
    return [] if is_word(node) else [child for child in node if is_word(child)]
