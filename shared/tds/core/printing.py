"""Users' text, made safe to show."""

import re
import unicodedata

_SPELLING = re.compile("[\u200c\u200d\U000e0020-\U000e007f\U0001f000-\U0001faff]")
"""Persian, Indic scripts and emoji are spelt with these, and Python may not know the newest."""
_IN_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "→": r"$\rightarrow$", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip


def _is_control(character: str) -> bool:
    is_unseen = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp")
    return is_unseen and not _SPELLING.match(character)


def printable(text: str) -> str:
    """With any control character, which XML forbids and terminals obey, spelled out."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) else c for c in text)


def latex_text(text: str) -> str:
    r"""After `\\`, a first `[` or `*` would be taken for an argument.

    >>> print(latex_text("[5%] [a]"))
    {[}5\%] [a]
    """
    return re.sub(
        r"[\\~^&%$#_{}→<>|]|^[\[*]", lambda c: _IN_LATEX.get(c[0], "\\" + c[0]), printable(text)
    )
