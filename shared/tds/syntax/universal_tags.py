"""Penn tags as universal ones."""

_UPOS = {
    tag: upos
    for upos, tags in {
        "NOUN": "NN NNS", "PROPN": "NNP NNPS ADD",
        "VERB": "VB VBD VBG VBN VBP VBZ BES HVS AUX AUXG",
        "ADJ": "JJ JJR JJS AFX", "ADV": "RB RBR RBS WRB", "AUX": "MD", "NUM": "CD LS",
        "PRON": "PRP PRP$ PRO$ WP WP$ EX", "DET": "DT PDT WDT", "ADP": "IN RP TO", "PART": "POS",
        "CCONJ": "CC", "INTJ": "UH", "SYM": "SYM $ #",
        "PUNCT": ", . : `` '' -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP",
    }.items()
    for tag in tags.split()
}  # fmt: skip
PENN_TAGS = frozenset([*_UPOS, "FW", "GW", "XX"])
UNIVERSAL_TAGS = frozenset([*_UPOS.values(), "PROPN", "SCONJ", "X"])
_PRONOUNS = frozenset(
    [first + last for first in ("some", "any", "every", "no") for last in ("one", "body", "thing")]
    + ["none"]
)


def is_punctuation(tag: str) -> bool:
    """In either set of tags."""
    return _UPOS.get(tag, tag) == "PUNCT"


def universal_tag(word: str, tag: str, relation: str) -> str:
    """`word` is in small letters, and `relation` is its universal one.

    >>> universal_tag("to", "TO", "mark"), universal_tag("that", "DT", "obj")
    ('PART', 'PRON')
    """
    upos, relation = _UPOS.get(tag, "X"), relation.partition(":")[0]
    if relation in ("aux", "cop"):
        return "AUX"
    if word in ("not", "n't", "nt") or (tag == "TO" and relation != "case"):
        return "PART"
    if upos == "ADP" and relation == "advmod":
        return "ADV"
    if relation == "case" and upos in ("ADJ", "PROPN", "PRON", "DET", "NUM"):
        return "ADP"
    if upos == "ADP" and relation == "mark":
        return "SCONJ"
    if (
        upos == "DET"
        and relation not in ("det", "cc")
        and word not in ("all", "some", "both", "any", "each")
    ):
        return "PRON"
    if upos == "NOUN" and word in _PRONOUNS:
        return "PRON"
    if word == "%" or (tag == "NFP" and len(set(word)) > 1):
        return "SYM"
    return upos
