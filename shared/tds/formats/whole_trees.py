"""Finding where a tree ends, and joining its lines if it is written on several."""

import re
from collections.abc import Iterator
from typing import Final

from tds.core.errors import InputError
from tds.core.limits import MAX_TREE_CHARACTERS
from tds.core.lines import Line

_ROOT_START: Final = re.compile(r"\(\s*(?:\(|(?:TOP|ROOT|S1)\b)")
_ROOTS_READ_AHEAD: Final = 20
"""What looks like the next tree may be an unlabelled bracket, if the tree closes soon after it."""


def whole_tree(text: str, number: int, lines: Iterator[Line], source: str) -> str:
    """`text`, from line `number`, joined with the lines that it takes to close its brackets."""
    depth = text.count("(") - text.count(")")
    if depth > 0:
        parts, size, roots = [text], len(text), list[int]()
        for at, line in lines:
            if _ROOT_START.match(line) and (len(parts) > 1 or ")" in text):
                roots.append(at)
                if len(roots) > _ROOTS_READ_AHEAD:
                    break
            if line:
                parts.append(line)
                size += len(line)
                depth += line.count("(") - line.count(")")
            if depth <= 0 or size > MAX_TREE_CHARACTERS:
                break
        text = " ".join(parts)
        if roots and depth == 0:
            cause = (
                f"this bracket lies inside the tree that starts at line {number}, but has no label "
                "or a root's; give it a phrase's label, or remove it with its ')'"
            )
            raise InputError(cause, source, roots[0])
        if roots or (depth > 0 and size <= MAX_TREE_CHARACTERS):
            raise InputError(
                "the tree that starts here is not closed: a ')' is missing, the file is cut "
                "short, or a bare '(' is a word (write it -LRB-)",
                source,
                number,
            )
    if len(text) > MAX_TREE_CHARACTERS:
        cause = f"the tree is not closed within the limit of {MAX_TREE_CHARACTERS:,} characters"
        raise InputError(cause, source, number)
    return text


def first_tree_end(text: str, start: int) -> int:
    """The place after the bracket that closes the one at `start`, or -1."""
    depth = 0
    for place in range(start, len(text)):
        code = ord(text[place])
        if code == 40:
            depth += 1
        elif code == 41:
            depth -= 1
            if depth == 0:
                return place + 1
    return -1


def may_be_marked(tree: str) -> bool:
    """Whether it may have a node that is no word, such as `CODE`. This is quick, and few do."""
    return "(-D" in tree or "(CODE" in tree or "(SU" in tree or "(ID" in tree or "(META" in tree
