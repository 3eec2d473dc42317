"""Dependencies in the scheme of spaCy's English models, which is ClearNLP's."""

from tds.syntax.structure import Structure

from .to_ud import Dependencies

_RENAMED = {
    "root": "ROOT", "obj": "dobj", "iobj": "dative", "nsubj:pass": "nsubjpass",
    "aux:pass": "auxpass", "csubj:pass": "csubjpass", "nmod:poss": "poss", "acl:relcl": "relcl",
    "compound:prt": "prt", "obl": "npadvmod", "vocative": "npadvmod", "discourse": "intj",
    "fixed": "pcomp", "dislocated": "dep",
}  # fmt: skip
_COPULAS = ("be", "become", "remain", "seem")


def clear_dependencies(structure: Structure) -> tuple[list[int], list[str]]:
    """Each word's head, which for the root is itself, and its relation. Unlike UD, a copula and a
    preposition are heads, a name's head is its last word, and a conjunction joins the conjunct
    before it."""
    found, tags = Dependencies(structure, has_copula_heads=True), structure.tags
    heads, relations = found.heads, found.relations
    for word in range(len(heads)):
        head = heads[word]
        if relations[word] == "flat":
            heads = [word if each == head else each for each in heads]
            heads[word], relations[word] = heads[head], relations[head]
            heads[head], relations[head] = word, "compound"
    for word, head in list(enumerate(heads)):
        relation = relations[word]
        if relation == "mark" and tags[word] == "TO":
            relations[word] = "aux"
        elif relation == "cc" and relations[head] == "conj":
            heads[word] = heads[head]
        elif relation == "advmod" and structure.lemma(word) in ("not", "never"):
            relations[word] = "neg"
        elif relation == "xcomp" and not tags[word].startswith("VB"):
            is_copula = structure.lemma(head) in _COPULAS
            relations[word] = "acomp" if tags[word][0] == "J" else "attr" if is_copula else "oprd"
    for word in range(len(heads)):
        noun = heads[word]
        is_gerund = (
            relations[word] == "mark"
            and tags[noun] == "VBG"
            and "nsubj" not in (r for h, r in zip(heads, relations, strict=True) if h == noun)
        )
        is_preposition = (relations[word] == "case" or is_gerund) and tags[word] in ("IN", "TO")
        if is_preposition and heads[noun] >= 0:
            is_agent = found.words[word] == "by" and tags[heads[noun]] == "VBN"
            name = relations[noun] if relations[noun] == "conj" else "agent" if is_agent else "prep"
            heads[word], relations[word] = heads[noun], name
            heads[noun], relations[noun] = word, "pcomp" if is_gerund else "pobj"
    own = [word if head < 0 else head for word, head in enumerate(heads)]
    return own, [_RENAMED.get(each, each) for each in relations]
