"""spaCy's own annotations, from our parses. All are set for a whole document at once, since
setting them a token at a time takes quadratic time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from tds.conversion.to_clear import clear_dependencies
from tds.meaning.enhanced import Universal
from tds.syntax.sentence import Sentence

if TYPE_CHECKING:
    import tds

_KINDS = "TAG", "POS", "MORPH", "LEMMA"
_LABELS = {
    "person": "PERSON",
    "organization": "ORG",
    "place": "GPE",
    "time": "DATE",
    "amount": "QUANTITY",
}
"""The nearest of those that spaCy's own models give."""
_CHAIN = "coref_clusters_"


def set_sentence_starts(doc: Doc, starts: list[int]) -> None:
    """At the tokens that begin at one of some characters, where no earlier pipe has decided."""
    earlier = doc.to_array("SENT_START").view(np.int64)
    values = np.where(earlier, earlier, np.where(np.isin(doc.to_array("IDX"), [0, *starts]), 1, -1))
    doc.from_array(["SENT_START"], values.astype(np.uint64))  # type: ignore[arg-type]


def annotate(doc: Doc, sentences: list[tuple[list[Token], Sentence]]) -> None:
    """What an earlier pipe has set is left as it is."""
    lacking = [n for n in _KINDS if not doc.has_annotation(n, require_complete=n != "MORPH")]
    if lacking:
        _set_words(doc, sentences, lacking)
    if sentences and not doc.has_annotation("DEP"):
        links: dict[int, tuple[int, str]] = {}
        for tokens, parse in sentences:
            for token, head, name in zip(tokens, *clear_dependencies(parse.structure), strict=True):
                links[token.i] = tokens[head].i, name
        _set_heads(doc, links)


def _set_words(doc: Doc, sentences: list[tuple[list[Token], Sentence]], lacking: list[str]) -> None:
    own = {token.i: ("_SP", "SPACE", "_", token.text) for token in doc if token.is_space}
    for tokens, parse in sentences:
        structure, found = parse.structure, Universal(parse.structure)
        columns = structure.tags, found.upos, found.features, structure.lemmas
        own |= zip((token.i for token in tokens), zip(*columns, strict=True), strict=True)
    strings, morphology = doc.vocab.strings, doc.vocab.morphology
    keys: dict[str, Any] = {
        "TAG": strings.add,
        "POS": IDS.get,
        "MORPH": morphology.add,
        "LEMMA": strings.add,
    }
    for name in lacking if own else ():
        texts = [own[place][_KINDS.index(name)] for place in range(len(doc))]
        numbers = {text: keys[name](text) for text in set(texts)}
        values, earlier = np.array([numbers[text] for text in texts], np.uint64), doc.to_array(name)
        kept = values if name == "MORPH" else np.where(earlier, earlier, values)
        doc.from_array([name], kept)  # type: ignore[arg-type]


def _set_heads(doc: Doc, links: dict[int, tuple[int, str]]) -> None:
    """White space hangs from a word of its sentence, the one before it if there is one."""
    rows, last = [], min(links)
    for start, end in [(each.start, each.end) for each in doc.sents]:
        last = next((place for place in range(start, end) if place in links), last)
        for place in range(start, end):
            head, name = links.get(place, (last, "dep"))
            last = place if place in links else last
            rows.append(((head - place) % 2**64, doc.vocab.strings.add(name)))
    doc.from_array(["HEAD", "DEP"], np.array(rows, np.uint64))  # type: ignore[arg-type]


def wants_entities(doc: Doc) -> tuple[bool, bool]:
    """Whether no earlier pipe has set its names, and its chains."""
    return not doc.has_annotation("ENT_IOB"), not any(key.startswith(_CHAIN) for key in doc.spans)


def set_entities(doc: Doc, entities: Sequence["tds.Entity"]) -> None:
    """`ents` has the names, and the times and amounts with a number. Each entity with several
    mentions is a group of `spans`."""
    (has_no_names, has_no_chains), names, chains = wants_entities(doc), list[Span](), 0

    def span(mention: "tds.Mention", label: str = "") -> Any:
        return doc.char_span(mention.start, mention.end, label, alignment_mode="expand")

    for entity in entities:
        for each in entity.mentions if has_no_names and entity.type in _LABELS else ():
            is_figure = each.type in ("time", "amount") and any(map(str.isdigit, each.text))
            names += [span(each, _LABELS[entity.type])] if each.form == "name" or is_figure else []
        if has_no_chains and entity.mentions[1:]:
            doc.spans[f"{_CHAIN}{(chains := chains + 1)}"] = list(map(span, entity.mentions))
    if has_no_names:
        doc.set_ents(filter_spans(names))
