"""Contractions that are typed with no apostrophe, which are two words all the same."""

import re
from collections.abc import Iterator

_BARE_VERBS = (
    "be go get do have take try see let call send give make tell check ask keep say talk look put "
    "just probably never definitely"
)
_CLITICS = {
    "nt": "ai are ca could did do does had has have is must need should was were wo would",
    "m": "i",
    "re": "you they",
    "ve": "i you we they who would could should might must",
    "ll": "you they it that",
    "d": "you they",
    "s": "he she that what there who where how here",
    "na": "gon wan",
    "ta": "got",
}
_BEFORE_VERBS = {"ill": 1, "id": 1, "lets": 3}
"""These are words of their own, unless they open a clause and a bare verb follows."""
_CUTS = {
    host + clitic: len(host) for clitic, hosts in _CLITICS.items() for host in hosts.split()
} | _BEFORE_VERBS
_WORD = re.compile(r"(?<![\w'’@#/-])[A-Za-z]++(?![\w'’@/-]|\.\w)")
_VERB = re.compile(rf"\s+(?i:{'|'.join(_BARE_VERBS.split())}|like|love|rather)\b")
_OPENS_CLAUSE = re.compile(r"(?i)(?:^|[.,;:!?]|\b(?:and|but|so|then|ok|okay|think|maybe))\s*\Z")
_OF_A_NOUN = re.compile(r"(?i)\b(?:the|an?|his|my|your|our|their|its|is|was|are|were|be|of)\s+\Z")
"""As in *the cant of lawyers*, *as was his wont* and *an IM*."""
_ALSO_NOUNS = frozenset(("cant", "wont", "im"))


def contraction_cuts(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts, and where its second word does. *Well*, *were* and *its* are not cut.

    >>> list(contraction_cuts("im sure it doesnt, as is its wont"))
    [(0, 1), (11, 15)]
    """
    if _CUTS.keys().isdisjoint(_WORD.findall(text.lower())):
        return
    for found in _WORD.finditer(text):
        word, start = found[0].lower(), found.start()
        if word not in _CUTS or found[0] == "ID":
            continue
        before = text[max(0, start - 20) : start]
        if word in _ALSO_NOUNS and _OF_A_NOUN.search(before):
            continue
        if word not in _BEFORE_VERBS or (
            _VERB.match(text, found.end()) and _OPENS_CLAUSE.search(before)
        ):
            yield start, start + _CUTS[word]
