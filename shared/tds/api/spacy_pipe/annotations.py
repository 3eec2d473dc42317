"""spaCy's own annotations, from our parses."""

import numpy as np
from spacy.tokens import Doc, MorphAnalysis, Token

from tds.conversion.to_clear import clear_dependencies
from tds.meaning.enhanced import Universal
from tds.syntax.sentence import Sentence


def annotate(doc: Doc, sentences: list[tuple[list[Token], Sentence]]) -> None:
    """Each kind is left as it is if an earlier pipe has set it for every token."""
    kinds = "TAG", "POS", "MORPH", "LEMMA", "DEP"
    lacking = {
        name for name in kinds if not doc.has_annotation(name, require_complete=name != "MORPH")
    }
    own = {token.i: ("_SP", "SPACE", "_", token.text) for token in doc if token.is_space}
    links: dict[int, tuple[int, str]] = {}
    for tokens, parse in sentences if lacking else ():
        structure, found = parse.structure, Universal(parse.structure)
        columns = structure.tags, found.upos, found.features, structure.lemmas
        own |= zip((token.i for token in tokens), zip(*columns, strict=True), strict=True)
        for token, head, name in zip(tokens, *clear_dependencies(structure), strict=True):
            links[token.i] = tokens[head].i, name
    for place, (tag, upos, features, lemma) in own.items() if lacking else ():
        token = doc[place]
        token.tag_, token.pos_ = token.tag_ or tag, token.pos_ or upos
        token.lemma_ = token.lemma_ or lemma
        if "MORPH" in lacking:
            token.morph = MorphAnalysis(doc.vocab, features)
    if links and not doc.has_annotation("DEP"):
        _set_heads(doc, links)


def _set_heads(doc: Doc, links: dict[int, tuple[int, str]]) -> None:
    """White space hangs from a word of its sentence, the one before it if there is one. Setting
    heads one at a time would take quadratic time."""
    rows, last = np.zeros((len(doc), 2), np.uint64), min(links)
    for sentence in doc.sents:
        last = next((token.i for token in sentence if token.i in links), last)
        for token in sentence:
            head, name = links.get(token.i, (last, "dep"))
            last = token.i if token.i in links else last
            rows[token.i] = (head - token.i) % 2**64, doc.vocab.strings.add(name)
    doc.from_array(["HEAD", "DEP"], rows)  # type: ignore[arg-type]
