"""The morphological features of UD that an English word's tag and lemma give."""

_FINITE = "Mood=Ind|{}Tense={}|VerbForm=Fin"
_BY_TAG = {
    "NN": "Number=Sing", "NNP": "Number=Sing", "NNS": "Number=Plur", "NNPS": "Number=Plur",
    "JJ": "Degree=Pos", "JJR": "Degree=Cmp", "JJS": "Degree=Sup", "RBR": "Degree=Cmp",
    "RBS": "Degree=Sup", "CD": "NumType=Card", "MD": "VerbForm=Fin", "VB": "VerbForm=Inf",
    "VBD": _FINITE.format("", "Past"), "VBP": _FINITE.format("", "Pres"),
    "VBZ": _FINITE.format("Number=Sing|Person=3|", "Pres"), "VBG": "Tense=Pres|VerbForm=Part",
    "VBN": "Tense=Past|VerbForm=Part", "FW": "Foreign=Yes",
}  # fmt: skip
_PERSONS = {
    "Number=Sing|Person=1": "i me my myself", "Number=Plur|Person=1": "we us our ourselves",
    "Gender=Masc|Number=Sing|Person=3": "he him his himself",
    "Gender=Fem|Number=Sing|Person=3": "she her her herself",
    "Number=Plur|Person=3": "they them their themselves",
    "Gender=Neut|Number=Sing|Person=3": "it it its itself", "Person=2": "you you your yourself",
}  # fmt: skip
_DETERMINERS = {
    "the": "Definite=Def|PronType=Art", "a": "Definite=Ind|PronType=Art",
    "an": "Definite=Ind|PronType=Art", "this": "Number=Sing|PronType=Dem",
    "that": "Number=Sing|PronType=Dem", "these": "Number=Plur|PronType=Dem",
    "those": "Number=Plur|PronType=Dem", "no": "PronType=Neg", "all": "PronType=Tot",
    "each": "PronType=Tot", "every": "PronType=Tot", "both": "PronType=Tot",
    "some": "PronType=Ind", "any": "PronType=Ind",
}  # fmt: skip


def _pronoun(word: str, tag: str, relation: str) -> str:
    for person, forms in _PERSONS.items():
        subject, other, owner, reflexive = forms.split()
        if word == owner and tag == "PRP$":
            return f"Case=Gen|{person}|Poss=Yes|PronType=Prs"
        if word == reflexive:
            return f"Case=Acc|{person}|PronType=Prs|Reflex=Yes"
        if word in (subject, other):
            is_subject = word != other or (word == subject and relation[:4] in ("nsub", "expl"))
            return f"Case={'Nom' if is_subject else 'Acc'}|{person}|PronType=Prs"
    return "PronType=Prs"


def features(word: str, tag: str, upos: str, relation: str, use: str) -> str:
    """`word` is in small letters. Its `use` may be `passive`, `request` or `relative`.

    >>> features("barks", "VBZ", "VERB", "root", "")
    'Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin'
    """
    if upos == "PART":
        return "Polarity=Neg" if word in ("not", "n't", "nt") else "_"
    if tag in ("PRP", "PRP$") and upos == "PRON":
        return _pronoun(word, tag, relation)
    if tag in ("WP", "WDT", "WRB", "WP$") and upos in ("PRON", "DET", "ADV"):
        return "Poss=Yes|" * (tag == "WP$") + f"PronType={'Rel' if use == 'relative' else 'Int'}"
    if tag in ("DT", "PDT"):
        return _DETERMINERS.get(word, "_") if upos in ("DET", "PRON") else "_"
    if upos not in ("NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV", "NUM", "X"):
        return "_"
    if (tag, use) == ("VB", "request"):
        return "Mood=Imp|VerbForm=Fin"
    return _BY_TAG.get(tag, "_") + "|Voice=Pass" * ((tag, use) == ("VBN", "passive"))
