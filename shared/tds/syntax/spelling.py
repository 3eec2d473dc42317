"""When two spellings are one word, and the classes that stand in for rare words."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b
from typing import Final

_BRACKETS: Final = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip
_ESCAPES: Final = str.maketrans({bracket: name for name, bracket in _BRACKETS.items()})
_QUOTES: Final = {**dict.fromkeys(["``", "''", "“", "”"], '"'), **dict.fromkeys("`‘’", "'")}
_TYPESET: Final = {0xAD: ""} | {
    code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)
}
_ESCAPE: Final = re.compile(r"-[LR][RSC]B-|\\[/*]")
_REPEATS: Final = re.compile(r"(.)\1+", re.DOTALL)


def canonical(word: str) -> str:
    r"""Undo the treebank's escapes.

    >>> canonical("-LSB-"), canonical(r"and\/or"), canonical("\\")
    ('[', 'and/or', '\\')
    """
    if "B-" in word or "\\" in word:
        word = _ESCAPE.sub(lambda found: _BRACKETS.get(found[0], found[0][1]), word)
    return word if word.isascii() else unicodedata.normalize("NFC", word)


def escaped(word: str) -> str:
    """A word as a tree holds it.

    >>> escaped("["), escaped("f(x)")
    ('-LSB-', 'f-LRB-x-RRB-')
    """
    return word.translate(_ESCAPES)


def folded(word: str) -> str:
    """What two spellings of one word have in common, quotes included.

    >>> folded("``") == folded("”") == '"', folded("-LRB-")
    (True, '(')
    """
    return _QUOTES.get(word) or canonical(word)


def as_typed(word: str) -> str:
    """A word without a typesetter's ligatures and soft hyphens.

    >>> as_typed("Staﬀ")
    'Staff'
    """
    return word if word.isascii() else word.translate(_TYPESET) or word


def sentence_key(words: Iterable[str]) -> int:
    """A fingerprint that is the same for a sentence in a raw treebank and in cleaned gold, which
    may respell its brackets, quotes and inner spaces."""
    letters = "".join(filter(str.isalnum, canonical("".join(words))))
    return int.from_bytes(blake2b(letters.encode(), digest_size=8).digest(), "little")


def shape(word: str) -> str:
    """The runs of capitals, small letters and digits in a word.

    >>> shape("Dazap1"), shape("0.5"), shape("mRNA")
    ('Aa0', '0.0', 'aA')
    """
    marks = [
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    ]
    return _REPEATS.sub(r"\1", "".join(marks))[:4]


def rare_class(word: str) -> str:
    """What the model sees of a rare word: its shape, and its ending if that is in small letters.

    >>> rare_class("phosphorylated"), rare_class("Sox9")
    ('rare a -ed', 'rare Aa0')
    """
    ending = word[-2:]
    if len(word) > 4 and ending.isalpha() and ending.islower():
        return f"rare {shape(word)[:2]} -{ending}"
    return f"rare {shape(word)}"
