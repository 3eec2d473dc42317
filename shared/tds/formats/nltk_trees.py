"""To and from `nltk.Tree`, without NLTK's own reader, which misreads some words and deep trees."""

import re
from typing import TYPE_CHECKING, Any, TypeAlias

from tds.core.errors import InputError, excerpt
from tds.syntax.forest import NO_PARSE
from tds.syntax.tree_text import TreeText

from .treebank import one_line

if TYPE_CHECKING:
    import nltk

TreeLike: TypeAlias = "nltk.Tree | str | None"
"""A tree, its bracketed text, or None for a sentence with no parse."""

_TOKEN = re.compile(r"\([ \t\n\r\f\v]*[^() \t\n\r\f\v]*|\)|[^() \t\n\r\f\v]+")
_SPACE = re.compile(r"[ \t\n\r\f\v]")


def to_nltk(text: str) -> "nltk.Tree":
    """A checked tree's text as an `nltk.Tree`, with its labels and words as they are."""
    from nltk import Tree

    stack = [Tree("", [])]
    for token in _TOKEN.findall(text):
        if token == ")":
            stack.pop()
        elif token.startswith("("):
            stack.append(Tree(token[1:].strip(), []))
            stack[-2].append(stack[-1])
        else:
            stack[-1].append(token)
    return stack[0][0]


def to_text(tree: TreeLike, source: str | None = None, line: int | None = None) -> TreeText:
    """Any of the accepted forms as text on one line."""
    if tree is None:
        return TreeText(NO_PARSE, source, line)
    if isinstance(tree, str):
        return TreeText(one_line(tree, source, line), source, line)
    out: list[str] = []
    stack: list[Any] = [tree]
    while stack:
        item = stack.pop()
        if item is _CLOSE:
            out.append(")")
        elif isinstance(item, str):
            if _SPACE.search(item):
                raise InputError(f"the word {excerpt(item)} has white space in it", source, line)
            out.append(" " + item.replace("(", "-LRB-").replace(")", "-RRB-"))
        elif hasattr(item, "label"):
            out.append(f" ({item.label()}")
            stack += [_CLOSE, *reversed(item)]
        else:
            cause = f"expected an nltk.Tree or a string, found {type(item).__name__}"
            raise InputError(cause, source, line)
    return TreeText(one_line("".join(out), source, line), source, line)


_CLOSE = object()
