"""English lemmas, from a word and its Penn tag."""

import sys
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
_FUNCTION_WORDS = {
    "PRP": {"i": "I", "me": "I", "him": "he", "her": "she", "us": "we", "them": "they", "'s": "we"},
    "DT": {"an": "a", "these": "this", "those": "that"},
    "MD": {"ca": "can", "wo": "will", "sha": "shall", "'ll": "will", "'d": "would"},
    "RB": {"n't": "not", "nt": "not"},
    "VBP": {
        "m": "be",
        "re": "be",
        "ve": "have",
        "'m": "be",
        "'re": "be",
        "ai": "be",
        "'ve": "have",
    },
    "VBZ": {"s": "be", "'s": "be", "ai": "be"},
    "VBD": {"'d": "have"},
    "VB": {"'ve": "have"},
    "POS": {"s": "'s", "'": "'s"},
    "NNS": {"thanks": "thanks", "leaves": "leaf"},
    "BES": {"'s": "be"},
    "HVS": {"'s": "have"},
}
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
    return str(next(iter(lexicon().getLemma(word, _INFLECTED[tag])), "")) or word
