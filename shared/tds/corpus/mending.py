"""Making English of the words that are left when all conjuncts but one are gone."""

import re
from collections.abc import Collection

from ..conversion.indexes import BlockRow
from ..trees.lemmas import lexicon
from ..trees.structure import Role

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


def _finite_verbs(verb: BlockRow, rows: list[BlockRow], tags: list[str]) -> list[int]:
    """That of a block, or those of the conjuncts that share its subject."""
    found, waiting = [], [verb]
    for row in waiting:
        own = sorted(row.block.functional + row.block.content)
        if finite := [word for word in own if tags[word] in ("VBP", "VBD", "MD", "VBZ")][:1]:
            found += finite
        else:
            waiting += [rows[each] for each in row.conjuncts]
    return found


def agreement(
    junction: BlockRow,
    conjunct: BlockRow,
    rows: list[BlockRow],
    words: list[str],
    tags: list[str],
    dropped: Collection[int],
) -> dict[int, str]:
    """New forms, by position, for what agreed with a junction and now has one `conjunct` of it."""
    head = words[conjunct.head]
    if conjunct.conjuncts or head in _PLURALS or tags[conjunct.head] in ("NNS", "NNPS"):
        return {}
    parts = (rows[each] for each in conjunct.dependents if rows[each].head > conjunct.head)
    if head in _PORTIONS and any(tags[each.head] in ("NNS", "NNPS", "PRP") for each in parts):
        return {}
    verbs, forms = [], dict[int, str]()
    governor = rows[junction.governor] if junction.governor is not None else None
    if governor and (
        junction.role == Role.SUBJECT or "EX" in map(tags.__getitem__, governor.block.functional)
    ):
        verbs.append(governor)
    for clause in (rows[each] for each in junction.dependents if rows[each].role == Role.RELATIVE):
        subjects = (rows[each] for each in clause.dependents if rows[each].role == Role.SUBJECT)
        verbs += [clause] * all(tags[each.head] in ("WP", "WDT") for each in subjects)
    for verb in verbs:
        for word in _finite_verbs(verb, rows, tags):
            if head in ("i", "me"):
                forms[word] = _FIRST.get(words[word], words[word])
            elif words[word] in _THIRD:
                forms[word] = _THIRD[words[word]]
            elif tags[word] == "VBP":
                forms[word] = [
                    *lexicon("Inflections").getInflection(words[word], "VBZ"),
                    words[word],
                ][0]
        for each in (rows[n] for n in verb.dependents if rows[n].role == Role.PREDICATIVE):
            if tags[each.head] == "NNS" and not (each.block.functional or each.conjuncts):
                first = next(
                    word for word in each.words if word not in dropped or word == each.words[-1]
                )
                forms[each.head] = [
                    *lexicon().getLemma(words[each.head], "NOUN"),
                    words[each.head],
                ][0]
                start = forms.get(first, words[first])
                forms[first] = f"{article(start)} {start}"
    return {word: form for word, form in forms.items() if form != words[word]}
