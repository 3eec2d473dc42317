"""Superscripts, which every reader puts between `UP` and `DOWN`, and formulas."""

import re

UP, DOWN, FORMULA = "\ufdd0", "\ufdd1", "[formula]"
_RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_DIGITS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_NOTE = re.compile(r"[\[(]?(?:[\d,\s–*†‡§¶-]+|[a-z])[\])]?")
_BASE = re.compile(
    r"(?:(?<![$€£¥\d,.])(?!(?:19|20)\d\d\Z)\d[\d.,]*(?<=\d)|\b(?:[b-zB-HJ-Z]|[ckmμ]m|ft))\Z"
)
"""A number that is no price or year, a variable, or a unit."""


def _written(found: re.Match[str]) -> str:
    own, before = found[1].strip(), found.string[max(0, found.start() - 20) : found.start()]
    if _BASE.search(before) and re.fullmatch(r"[-+−]?\d+|[a-z]", own):
        return found[1].replace(own, f"^{own}" if own.isalpha() else own.translate(_DIGITS))
    return " " * found[1].endswith(" ") if _NOTE.fullmatch(own) else found[1]


def settled(text: str) -> str:
    """A power stays raised, the mark of a note goes, and an ending joins its word.

    >>> settled("10{0}6{1} cells{0}2,3{1} cost $5{0}1{1} on the 2{0}nd{1}".format(UP, DOWN))
    '10⁶ cells cost $5 on the 2nd'
    """
    return re.sub(f"[{UP}{DOWN}]", "", _RAISED.sub(_written, text.replace(DOWN + UP, "")))
