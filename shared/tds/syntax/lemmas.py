"""English lemmas, from a word and its Penn tag."""

import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .spelling import as_typed, canonical

_INFLECTED = {
    **dict.fromkeys("VBD VBG VBN VBP VBZ AUX AUXG".split(), "VERB"),
    **dict.fromkeys(("JJR", "JJS"), "ADJ"),
    **dict.fromkeys(("RBR", "RBS"), "ADV"),
    "NNS": "NOUN",
    "NNPS": "PROPN",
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
_RARE = frozenset("rout bide tar stay ax jell".split())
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
def lexicon(part: str = "Lemmatizer") -> Any:
    """LemmInflect's `Lemmatizer` or `Inflections`. Its `__init__` would take seconds to import
    spaCy, so its modules are loaded under an empty package of another name."""
    installed = find_spec("lemminflect")
    package = sys.modules.setdefault("_lemminflect", ModuleType("_lemminflect"))
    package.__path__ = list((installed and installed.submodule_search_locations) or ())
    return getattr(import_module(f"_lemminflect.core.{part}"), part)()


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
    found = lexicon().getLemma(word, _INFLECTED[tag])
    if tag == "VBP" and word in found:
        return word
    # Where a form has several, LemmInflect's first is not always the common one.
    return str(min(found, key=lambda each: each in _RARE, default="")) or word


@lru_cache(maxsize=1 << 12)
def is_common(word: str) -> bool:
    """Whether the dictionary has a word in small letters, as it has no name or nationality."""
    return bool(lexicon().getAllLemmas(word.lower()))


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
