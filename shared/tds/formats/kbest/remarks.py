"""Passing over the comments among lists."""

from collections.abc import Iterator

from tds.core.lines import Line

from ..treebank import is_comment
from .stanford import HEADER


def without_remarks(lines: Iterator[Line]) -> Iterator[Line]:
    """The lines that are neither comments nor SGML. Stanford's headers only look like comments."""
    for line in lines:
        text = line[1]
        if not (text and text[0] in "#<*;%" and is_comment(text) and not HEADER.fullmatch(text)):
            yield line
