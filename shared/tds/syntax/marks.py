"""Brackets and quotation marks, which come in pairs."""

from collections.abc import Iterable, Iterator, Sequence

CLOSING = {"``": "''", "-LRB-": "-RRB-", "-LSB-": "-RSB-", "-LCB-": "-RCB-"}
"""By the tag of an opening mark."""


def pairs_among(words: Iterable[int], tags: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each opening mark with the one that closes it, the inner first."""
    opened: list[int] = []
    for word in words:
        if opened and CLOSING[tags[opened[-1]]] == tags[word]:
            yield opened.pop(), word
        elif tags[word] in CLOSING:
            opened.append(word)
