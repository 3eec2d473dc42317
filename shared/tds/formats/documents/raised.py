"""Superscripts, which every reader puts between `UP` and `DOWN`, formulas and symbols."""

import re

UP, DOWN, FORMULA = "\ufdd0", "\ufdd1", "[formula]"
SYMBOL = str.maketrans(
    "abgdezhqiklmnxoprstufcywGDQLXPSFYW£³´¸»¹®¬¥¢²Ö·¼",
    "αβγδεζηθικλμνξοπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥×÷≈≠→←∞′″√•…"
)  # fmt: skip
"""What the font of that name shows."""
_RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_DIGITS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_NOTE = re.compile(r"[\[(]?(?:[\d,\s–*†‡§¶-]+|[a-z](?:, ?[a-z\d])*)[\])]?")
_BASE = re.compile(
    r"(?:(?<![$€£¥\d,.])(?!(?:19|20)\d\d\Z)\d[\d.,]*(?<=\d)|\d ?in|[-+] ?\w\)"
    r"|(?<![^\W\d])(?<!['’])(?:[b-zB-HJ-Z]|[ckmμ]m|ft))\Z"
)
"""A number that is no price or year, a variable, a sum in brackets, or a unit."""
_OPENED = re.compile(r"⁄|(?:[B-HJ-Z]|Cs|Sr|Co|Pb|Xe|Tc|Ar)\b")
"""What a raised number may stand before: a fraction's stroke, or an element."""


def _written(found: re.Match[str]) -> str:
    own, before = found[1].strip(), found.string[max(0, found.start() - 20) : found.start()]
    is_opening = not before[-1:].strip("( ") and _OPENED.match(found.string, found.end())
    if (is_opening or _BASE.search(before)) and re.fullmatch(r"[-+−–]?\d+(?:\.\d+)?|[i-nxy]", own):
        raised = f"^{own}" if own.isalpha() or "." in own else own.translate(_DIGITS)
        return found[1].replace(own, raised)
    is_note = _NOTE.fullmatch(own) and not (own == "d" and before[-1:] in "23")  # The 2d Circuit.
    return " " * found[1].endswith(" ") if is_note else found[1]


def settled(text: str) -> str:
    """A power stays raised, the mark of a note goes, and an ending joins its word.

    >>> settled("10{0}6{1} cells{0}2,3{1} cost $5{0}1{1} on the 2{0}nd{1}".format(UP, DOWN))
    '10⁶ cells cost $5 on the 2nd'
    """
    return re.sub(f"[{UP}{DOWN}]", "", _RAISED.sub(_written, text.replace(DOWN + UP, "")))
