"""English lemmas, from a word and its Penn tag. `models/lemmas.py` makes the table of endings."""

import gzip
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import orjson

from .spelling import as_typed, canonical

_INFLECTED = {
    **dict.fromkeys("VBD VBG VBN VBZ AUX AUXG".split(), "VERB"),
    "VBP": "VBP",
    **dict.fromkeys(("JJR", "JJS"), "ADJ"),
    **dict.fromkeys(("RBR", "RBS"), "ADV"),
    "NNS": "NOUN",
    "NNPS": "NOUN",
}
_BY_TAG = {
    "PRP": "i=I me=I him=he her=she us=we them=they 's=we s=we",
    "DT": "an=a these=this those=that",
    "MD": "ca=can wo=will sha=shall 'll=will 'd=would ll=will d=would",
    "RB": "n't=not nt=not",
    "VBP": "m=be re=be ve=have 'm=be 're=be ai=be 've=have wan=want",
    "VBZ": "s=be 's=be ai=be",
    "VBD": "'d=have d=have",
    "VB": "'ve=have ve=have wan=want",
    "VBG": "gon=go",
    "TO": "na=to ta=to",
    "POS": "s='s '='s",
    "NNS": "thanks=thanks leaves=leaf",
    "BES": "'s=be",
    "HVS": "'s=have",
}
_FUNCTION_WORDS = {tag: dict(e.split("=") for e in row.split()) for tag, row in _BY_TAG.items()}
_PASSED = ("RB", "PRP", "NN", "DT")
_OBJECT_TAGS = frozenset("DT PRP PRP$ NN NNS NNP NNPS CD".split())
_KEEPING_AN_OBJECT = frozenset("called named considered dubbed".split())
_ONLY_PERFECT = frozenset(
    "been got gotten had come become arrived happened died fallen lived worked seemed stayed "
    "remained existed tried decided learned learnt managed begun started stopped grown".split()
)
_NO_COMPARISONS = frozenset("more most less least".split())
_KEEPING_CASE = frozenset("NNP NNPS ADD SYM".split())


@cache
def _table() -> Any:
    return orjson.loads(gzip.decompress((files(__package__) / "lemmas.json.gz").read_bytes()))


@cache
def _common() -> frozenset[str]:
    return frozenset(_table()["common"].split())


def _changed(word: str, kind: str) -> str:
    """By its longest ending that is known. After a hyphen, a word begins anew."""
    endings, key = _table()["endings"][kind], f" {word.lower()[-30:].replace('-', ' ')}"
    cut, added = next(endings[key[n:]] for n in range(len(key) + 1) if key[n:] in endings)
    changed = word[: len(word) - cut] + (added.upper() if word.isupper() else added)
    return changed if changed[1:][-1:].isalnum() else word


def third_person(verb: str) -> str:
    """The form after *she*, as *carries* is of *carry*."""
    return _changed(verb, "to VBZ")


@lru_cache(maxsize=1 << 16)
def lemma(word: str, tag: str) -> str:
    """In small letters, except for a name. Pronouns and clitics follow Universal Dependencies.

    >>> lemma("Leaves", "NNS"), lemma("leaves", "VBZ"), lemma("n’t", "RB"), lemma("Paris", "NNP")
    ('leaf', 'leave', 'not', 'Paris')
    """
    word = as_typed(canonical(word))
    word = word if tag in _KEEPING_CASE else word.lower().replace("’", "'")
    if known := _FUNCTION_WORDS.get(tag, {}).get(word):
        return known
    if tag not in _INFLECTED or word in _NO_COMPARISONS or not word[-1].isalpha():
        return word
    return _changed(word, _INFLECTED[tag])


def is_common(word: str) -> bool:
    """Whether the dictionary has a word in small letters, as it has no name or nationality."""
    return word.lower() in _common()


def lemma_at(words: Sequence[str], tags: Sequence[str], at: int) -> str:
    """That of a sentence's word. What *'s* and *'d* stand for shows in the verb after them.

    >>> lemma_at("She 's been ill".split(), "PRP VBZ VBN JJ".split(), 1)
    'have'
    """
    word, tag = words[at].lower().lstrip("'’"), tags[at]
    if word not in ("s", "d") or tag not in ("VBZ", "VBD", "MD"):
        return lemma(words[at], tag)
    later = (n for n in range(at + 1, min(at + 6, len(tags))) if not tags[n].startswith(_PASSED))
    verb, is_asked = next(later, at), at > 0 and tags[at - 1].startswith("W")
    if tags[verb] in ("VB", "VBP") and is_asked and tags[at + 1] in ("PRP", "NNP", "DT"):
        return "do" if tag != "MD" or word == "s" else "would"
    if word == "d":
        is_perfect = tags[verb] in ("VBN", "VBD") or (tag == "VBD" and tags[verb] != "VB")
        return "have" if is_perfect else "would"
    if tags[verb] not in ("VBN", "VBD") or verb == at:
        return "be"
    participle = words[verb].lower()
    following = next((each for each in tags[verb + 1 :] if not each.startswith("JJ")), "")
    has_object = following in _OBJECT_TAGS and participle not in _KEEPING_AN_OBJECT
    return "have" if participle in _ONLY_PERFECT or has_object else "be"
