"""English lemmas, from a word and its Penn tag."""

from functools import lru_cache

from .spelling import canonical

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
    "RB": {"n't": "not"},
    "VBP": {"'m": "be", "'re": "be", "ai": "be", "'ve": "have"},
    "VBZ": {"'s": "be", "ai": "be"},
    "VBD": {"'d": "have"},
    "VB": {"'ve": "have"},
    "BES": {"'s": "be"},
    "HVS": {"'s": "have"},
}
_NO_COMPARISONS = frozenset("more most less least".split())
_KEEPING_CASE = frozenset("NNP NNPS ADD SYM".split())


@lru_cache(maxsize=1 << 16)
def lemma(word: str, tag: str) -> str:
    """In small letters, except for a name. Pronouns and clitics follow Universal Dependencies.

    >>> lemma("Leaves", "NNS"), lemma("leaves", "VBZ"), lemma("n’t", "RB"), lemma("Paris", "NNP")
    ('leaf', 'leave', 'not', 'Paris')
    """
    word = canonical(word) if tag in _KEEPING_CASE else canonical(word).lower().replace("’", "'")
    if known := _FUNCTION_WORDS.get(tag, {}).get(word):
        return known
    if tag not in _INFLECTED or word in _NO_COMPARISONS or not word[-1].isalpha():
        return word
    from lemminflect import getLemma

    return str(next(iter(getLemma(word, _INFLECTED[tag])), "")) or word
