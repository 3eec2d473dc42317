"""What is one token whatever the treebank does: addresses, names of files, times, emoji, and words
such as *o'clock* and *Ph.D.*
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from .english import DEGREE, OPENERS

_URL_PART = r"""[^\s<>"“”«»()\[\]{}]"""
_URL_REST = rf"(?:{_URL_PART}|\({_URL_PART}*+\)|\[{_URL_PART}*+\]){{0,2000}}(?<=[\w/=)\]])"
EMOTICON = r"(?:[:;=]['’]?[-^]?(?:\)+|\(+|[DPpO/|])|</?3|\^_*\^|[-T]_[-T]|[oO]_[oO])"
_WHOLE = re.compile(
    rf"(?<![\w.+-])(?:(?:(?i:https?|ftp)://|www\.){_URL_REST}"
    r"|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w"
    r"|(?P<name>\w[\w-]{0,63}+(?:\.[\w-]{1,63}+){0,8}\.(?P<suffix>[A-Za-z][A-Za-z0-9]{0,4})\b)"
    rf"(?:/{_URL_REST})?"
    r"|@\w+|#[^\W\d_]\w*)"
    rf"|(?:(?<!\S)|(?<=[a-z.!?])(?=:-?[()]))(?:{EMOTICON})(?=[\s.,!?]|\Z)"
)
_TIME = re.compile(r"(?<![\d:.])(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?(?![\d:]|,\d{3})")
_WITH_APOSTROPHE = re.compile(
    r"\b(?:[^\W\d_]['’](?!(?i:ll|re|ve)\b)[^\W\d_]{2,}|(?i:ma['’]am|n?e['’]er|rock['’]n['’]roll))\b"
)
_HINT = re.compile(r"[@#^_<:;=]|\.\w")
_INNER_STOP = re.compile(r"\.[A-Z]")
_CAPITALS = frozenset("com org net edu gov txt pdf doc docx html exe jpg png csv md js".split())
_MAY_BE_EMOJI = re.compile("[\xa9\xae\u203c-\U0001faff]")


@cache
def _emoji() -> Any:
    import regex

    return regex.compile(r"(?=[\p{Extended_Pictographic}\p{RI}]|[\d#*]\uFE0F?\u20E3)\X")


def _is_name(name: str, suffix: str) -> bool:
    """`main.py` is one. `e.g` is not, nor `late.i`, which lacks a space."""
    if len(name) < 4 or name[-2:-1] == name[-4:-3] == ".":
        return False
    return suffix not in OPENERS if suffix.islower() else suffix.lower() in _CAPITALS


def whole_tokens(text: str) -> Iterator[tuple[int, int, bool]]:
    """The range of each, and whether a token must end at its edges. A name or a time may be part
    of a longer token, such as `src/main.py` or `10:30am`."""
    for found in _WHOLE.finditer(text) if _HINT.search(text) else ():
        if not found["name"] or _is_name(found["name"], found["suffix"]):
            yield *found.span(), not found["name"]
    if "'" in text or "’" in text:
        yield from ((*found.span(), False) for found in _WITH_APOSTROPHE.finditer(text))
    if _INNER_STOP.search(text):
        yield from ((*found.span(), False) for found in DEGREE.finditer(text))
    if ":" in text:
        yield from ((*found.span(), False) for found in _TIME.finditer(text))
    if _MAY_BE_EMOJI.search(text):
        yield from ((found.start(), found.end(), True) for found in _emoji().finditer(text))
