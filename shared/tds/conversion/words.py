"""Word classes and original categories, as tables."""

from typing import Final

NOUN: Final = 0
ADJECTIVE: Final = 1
VERB: Final = 2
ADVERB: Final = 3
CATEGORY_NAMES: Final = ("noun", "adjective", "verb", "adverb")
"""A packed forest holds a category as its place in this list."""


def labels(text: str) -> frozenset[str]:
    """A set of labels or words, written with spaces between them."""
    return frozenset(text.split())


PUNCTUATION: Final = labels(", . : `` '' -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP")
FUNCTIONAL: Final = labels("CC DT EX IN MD POS RP SYM TO WDT WRB #")
VERBS: Final = labels("VB VBD VBG VBN VBP VBZ AUX AUXG BES HVS")
FINITE: Final = labels("VBD VBP VBZ AUX MD")
ADVERBS: Final = labels("RB RBR RBS")
PROPER_NOUNS: Final = labels("NNP NNPS")
NOUNS: Final = labels("NN NNS NNP NNPS")

READ_AS: Final = {"BES": "VBZ", "HVS": "VBZ", "PRO$": "PRP$"}
"""Tags that the rules take for others."""

CLAUSES: Final = labels("S SINV SQ SBARQ")
ASIDES: Final = labels("PRN INTJ UH EDITED REF LST META CIT")
"""What stands outside the syntax of its sentence: parentheses, interjections, false starts."""
ADVERBIAL_FUNCTIONS: Final = labels("ADV BNF CLR DIR EXT LOC MNR PRP TMP VOC")

CONTENT_WHEN_ALONE: Final = {
    "NP": labels("DT IN WDT"),
    "ADVP": labels("DT IN WDT WRB"),
    "VP": labels("MD"),
}

ORIGINAL_CATEGORY: Final = {
    **dict.fromkeys(VERBS | {"MD"}, VERB),
    **dict.fromkeys(ADVERBS | {"WRB"}, ADVERB),
    **dict.fromkeys(labels("JJ JJR JJS PRP$ PRO$ WP$ AFX CD"), ADJECTIVE),
}
"""Any other tag is a noun's."""

AUXILIARY_TAGS: Final = {
    word: tag
    for tag, words in {
        "VB": "be",
        "VBP": "am are ai 're 'm ’re ’m re m have 've ’ve ve do get need",
        "VBZ": "is 's ’s s has does gets needs",
        "VBD": "was were had 'd ’d d did got needed",
        "VBN": "been done gotten",
        "VBG": "being having doing getting needing",
    }.items()
    for word in words.split()
}
"""The forms of be, have, do, get and need, each with its usual treebank tag."""

_FIXED: Final = """
    across from, apart from, aside from, ahead of, alongside of, because of, exclusive of,
    inside of, instead of, irrespective of, off of, out of, outside of, regardless of, along with,
    together with, as for, as from, as of, as per, as to, close by, close to, contrary to, near to,
    next to, preliminary to, preparatory to, previous to, prior to, pursuant to, subsequent to,
    thanks to, even though, except for, more like, more than, other than, rather than, such as,
    as long as, as much as, by means of, in accordance with, in addition to, in order to,
    in case of, in front of, in lieu of, in place of, in spite of, on account of, on behalf of,
    on top of, with regard to, with respect to
"""
FIXED_EXPRESSIONS: Final = frozenset(" ".join(entry.split()) for entry in _FIXED.split(","))
_LAST_WORDS: Final = frozenset(expression.split()[-1] for expression in FIXED_EXPRESSIONS)


def fixed_positions(words: list[str]) -> set[int]:
    """Where the words, in small letters, belong to a fixed expression.

    >>> sorted(fixed_positions("she stood in front of it".split()))
    [2, 3, 4]
    """
    found: set[int] = set()
    for last, word in enumerate(words):
        if word in _LAST_WORDS:
            for first in range(max(0, last - 2), last):
                if " ".join(words[first : last + 1]) in FIXED_EXPRESSIONS:
                    found.update(range(first, last + 1))
    return found
