"""Making English of the words that are left when all conjuncts but one are gone."""

import re
from collections.abc import Collection

from tds.syntax.block_tree import BlockNode
from tds.syntax.lemmas import lemma, third_person
from tds.syntax.structure import Role

_THIRD = {"are": "is", "'re": "is", "were": "was", "have": "has", "'ve": "has", "do": "does"}
_FIRST = {"are": "am", "'re": "am", "were": "was"}
_PLURALS = frozenset(
    "we you they us them these those many several both few others some all".split()
)
_PORTIONS = frozenset("couple half lot majority most number percent % quarter rest third".split())
_VOWEL = re.compile(
    r"(?i:(?!uni[^nm]|us[aeu]|ut[eio]|ur[aeio]|eu|ewe|one\b|once)[aeiou]|hour|hones|hono|heir|8|1[18]\b)"
)
_LETTER = re.compile(r"[AEFHILMNORSX][A-Z]{0,2}\b")


def article(following: str) -> str:
    """By the sound that a word's spelling suggests.

    >>> [article(word) for word in ("old", "hour", "useful", "red", "FBI", "UN")]
    ['an', 'an', 'a', 'a', 'an', 'a']
    """
    if following.isupper() and len(following) <= 3:
        return "an" if _LETTER.match(following) else "a"
    return "an" if _VOWEL.match(following) else "a"


def _finite_verbs(verb: BlockNode) -> list[int]:
    """That of a block, or those of the conjuncts that share its subject."""
    found, waiting, tags = [], [verb], verb.tree.tags
    for row in waiting:
        own = sorted(row.block.functional + row.block.content)
        if finite := [word for word in own if tags[word] in ("VBP", "VBD", "MD", "VBZ")][:1]:
            found += finite
        else:
            waiting += row.conjuncts
    return found


def agreement(junction: BlockNode, conjunct: BlockNode, dropped: Collection[int]) -> dict[int, str]:
    """New forms, by position, for what agreed with a junction and now has one `conjunct` of it."""
    head, words, tags = conjunct.word, conjunct.tree.words, conjunct.tree.tags
    if conjunct.conjuncts or head in _PLURALS or tags[conjunct.head] in ("NNS", "NNPS"):
        return {}
    parts = (each for each in conjunct.dependents if each.head > conjunct.head)
    if head in _PORTIONS and any(tags[each.head] in ("NNS", "NNPS", "PRP") for each in parts):
        return {}
    verbs, forms = [], dict[int, str]()
    governor = junction.governor
    if governor and (
        junction.role == Role.SUBJECT or "EX" in map(tags.__getitem__, governor.block.functional)
    ):
        verbs.append(governor)
    for clause in (each for each in junction.dependents if each.role == Role.RELATIVE):
        subjects = (each for each in clause.dependents if each.role == Role.SUBJECT)
        verbs += [clause] * all(tags[each.head] in ("WP", "WDT") for each in subjects)
    for verb in verbs:
        for word in _finite_verbs(verb):
            if head in ("i", "me"):
                forms[word] = _FIRST.get(words[word], words[word])
            elif words[word] in _THIRD:
                forms[word] = _THIRD[words[word]]
            elif tags[word] == "VBP":
                forms[word] = third_person(words[word])
        for each in (n for n in verb.dependents if n.role == Role.PREDICATIVE):
            if tags[each.head] == "NNS" and not (each.block.functional or each.conjuncts):
                first = next((word for word in each.words if word not in dropped), each.words[-1])
                forms[each.head] = lemma(each.word, "NNS")
                start = forms.get(first, words[first])
                forms[first] = f"{article(start)} {start}"
    return {word: form for word, form in forms.items() if form != words[word]}
