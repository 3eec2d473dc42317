"""Teaching a parser names and genders, while all that it knows already stays as it is.

Only the two new output layers are trained, on vectors that are worked out once. Each corpus teaches
only what it marks, and marks are cut down to the name alone, without a title or an article.
"""

import random
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from annotated import Annotated, Marked, read_annotated
from torch import Tensor, nn
from torch.nn import functional

from tds.formats.kbest.lists import in_batches
from tds.formats.registry import TextOptions
from tds.ranking.scoring.contents import ModelContents
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.encoder.output_layers import ENTITY_LAYERS
from tds.ranking.scoring.encoder.subwords import Subwords, SubwordTokenizer
from tds.syntax.probabilities import NO_NAME
from tds.text.passages import lines_of, passages, whole_text
from tds.text.segmenter import Segmenter
from tds.text.sentences import sentences_of
from tds.training.encoder.export import export
from tds.training.encoder.learner import network_of, usual_sentences
from tds.training.encoder.network import EncoderNetwork
from tds.training.encoder.pretrained import pretrained_of

CORPORA = "masc", "social", "gum", "litbank"
_TYPES = "person", "organization", "place"
LABELS = {
    "name": [NO_NAME, *(f"{part}-{kind}" for kind in _TYPES for part in "BI")],
    "gender": ["he", "she", "it", "they"],
}
_PRONOUNS = {
    word: row.split()[0]
    for row in ("he him his himself", "she her hers herself", "it its itself", "they them their")
    for word in row.split()
}
_BEFORE_A_NAME = frozenset(
    "the a an mr mrs ms miss dr sir lady lord madame prof professor president senator mister aunt "
    "uncle captain colonel judge justice old young little poor dear .".split()
)
_IN_A_NAME = frozenset("of and for the de la van von & - . 's".split())
_AFTER_A_HEAD = frozenset("of in on at for with from to by who which that and or , (".split())
_PLAIN_SHARE, _SMALL_SHARE = 0.3, 0.2
"""Of the sentences with no label so many are kept, and of those with a name so many come again in
small letters."""
_EPOCHS, _WORDS_A_STEP, _RATE, _DROPOUT = 4, 1024, 1e-3, 0.3


class Labelled(NamedTuple):
    """A sentence's words, and for each layer their labels. None is a label that is not known."""

    words: list[str]
    labels: dict[str, list[str | None]]


def _genders(document: Annotated) -> dict[int | None, str]:
    """By entity, if nearly all its pronouns agree."""
    seen = defaultdict[int | None, Counter[str]](Counter)
    for start, end, *_, entity in document.mentions:
        if entity is not None and (gender := _PRONOUNS.get(document.text[start:end].lower())):
            seen[entity][gender] += 1
    commonest = ((entity, *counts.most_common(1)[0]) for entity, counts in seen.items())
    return {e: gender for e, gender, count in commonest if count >= 0.8 * seen[e].total()}


def _name_in(words: list[str], own: range, is_whole_phrase: bool) -> range | None:
    """None if it cannot be told which of a mention's words are the name."""
    while len(own) > 1 and words[own[0]].lower().rstrip(".") in {"", *_BEFORE_A_NAME}:
        own = own[1:]
    own = own[:-1] if len(own) > 1 and words[own[-1]] in ("'s", "’s") else own
    is_plain = all(words[n][0].isupper() or words[n] in _IN_A_NAME for n in own)
    return None if words[own[0]][0] in "@#" or (is_whole_phrase and not is_plain) else own


def _gender_of(mention: Marked, head: str, known: str | None) -> str | None:
    """A thing that no pronoun refers to shows its number in its spelling."""
    if known or mention.type in (None, "person", "organization"):
        return known
    return "they" if mention.form == "noun" and head[-1:] == "s" != head[-2:-1] else "it"


def labelled(document: Annotated, segmenter: Segmenter | None) -> Iterator[Labelled]:
    """A document's sentences. Of two names that overlap, the outer counts."""
    found = passages(
        lines_of(document.text), whole_text(""), TextOptions(document.tokenized).breaks
    )
    splitter = None if document.tokenized else segmenter
    sentences = [each for passage in found for each in sentences_of(passage, splitter, "auto")]
    words = [word for each in sentences for word in each.words]
    places = [(s.start + start, s.start + end) for s in sentences for start, end in s.spans]
    starts, ends = [start for start, _ in places], [end for _, end in places]
    names: list[str | None] = [NO_NAME] * len(words)
    genders: list[str | None] = [None] * len(words)
    known = _genders(document)
    for mention in sorted(document.mentions, key=lambda each: each.end - each.start):
        own = range(bisect_right(ends, mention.start), bisect_left(starts, mention.end))
        if not own or mention.form == "pronoun":
            continue
        heads = own[-1:] if _AFTER_A_HEAD.isdisjoint(words[own.start : own.stop]) else own[:0]
        if mention.form == "name" and mention.type in _TYPES:
            name = _name_in(words, own, document.corpus in ("gum", "litbank"))
            for word in own:
                is_known = name and names[word] if name else not words[word][0].isupper()
                names[word] = names[word] if is_known and words[own[0]][0] not in "@#" else None
            for word in name or ():
                names[word] = f"{'B' if name and word == name[0] else 'I'}-{mention.type}"
            heads = name or heads[:0]
        for word in heads:
            genders[word] = _gender_of(mention, words[word], known.get(mention.entity))
    first = 0
    for each in sentences:
        part = slice(first, first := first + len(each.spans))
        yield Labelled(words[part], {"name": names[part], "gender": genders[part]})


def training_sentences(folder: Path, segmenter: Segmenter | None) -> Iterator[Labelled]:
    """Those of all the corpora."""
    draw = random.Random(0).random
    for document in read_annotated(folder, "train", *CORPORA):
        for words, labels in labelled(document, segmenter):
            has_name = bool({*labels["name"]} - {NO_NAME, None})
            is_wanted = has_name or any(labels["gender"]) or draw() < _PLAIN_SHARE
            if is_wanted and 0 < len(words) <= 80:
                yield Labelled(words, labels)
                if has_name and draw() < _SMALL_SHARE:
                    yield Labelled([word.lower() for word in words], labels)


def vectors(network: EncoderNetwork, sentences: Sequence[Subwords]) -> Tensor:
    """What the new layers read: a row for each word."""
    order = sorted(range(len(sentences)), key=lambda n: len(sentences[n].ids))
    found, precision = dict[int, Tensor](), network.training_precision
    with torch.no_grad(), torch.autocast("cpu", precision, enabled=precision is not None):
        for some in in_batches(order, 24):
            own = network.eval().word_vectors([sentences[n] for n in some])
            rows = torch.cat([network.heads.states(*own), own[0]], -1).half()
            found |= {n: rows[at, 1 : len(sentences[n].shapes) - 1] for at, n in enumerate(some)}
    return torch.cat([found[n] for n in range(len(sentences))])


def fit(layer: nn.Module, rows: Tensor, words: Iterable[str], labels: Iterable[int]) -> None:
    """A word that recurs with one label counts less each time, so that a novel's hero does not
    outweigh all other people."""
    pairs = list(zip(words, labels, strict=True))
    counts, targets = Counter(pairs), torch.tensor([label for _, label in pairs])
    weights = torch.tensor([counts[p] ** -0.3 if p[0][0].isupper() else 1.0 for p in pairs])
    known = (targets >= 0).nonzero()[:, 0]
    epochs = max(_EPOCHS, 1500 * _WORDS_A_STEP // len(known))
    orders = (known[torch.randperm(len(known))] for _ in range(epochs))
    steps = [step for order in orders for step in torch.split(order, _WORDS_A_STEP)]
    optimiser = torch.optim.AdamW(layer.parameters(), _RATE, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, len(steps))
    for step in steps:
        logits = layer(functional.dropout(rows[step].float(), _DROPOUT))
        losses = functional.cross_entropy(logits, targets[step], reduction="none")
        (losses * weights[step]).mean().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def with_names(contents: ModelContents, folder: Path) -> ModelContents:
    """A parser with the layers for names and genders, from the corpora in a folder."""
    encoder = contents.component(Encoder)
    assert encoder is not None
    torch.manual_seed(0)
    labels = defaultdict(list, {**encoder.labels, **LABELS})
    network = network_of(encoder, pretrained_of(encoder, None).module, labels)
    sentences = list(training_sentences(folder, contents.segmenter))
    subwords = SubwordTokenizer(encoder.tokenizer, encoder.special_tokens)
    pieces = [subwords.split(each.words) for each in sentences]
    rows, words = vectors(network, pieces), [word for each in sentences for word in each.words]
    for name in (layer.name for layer in ENTITY_LAYERS):
        own = (label for each in sentences for label in each.labels[name])
        numbers = (LABELS[name].index(label) if label else -1 for label in own)
        fit(network.heads.output_layers[name], rows, words, numbers)
    graphs = export(network, usual_sentences(pieces))
    layers = network.heads.layers
    return contents.with_component(
        replace(encoder, labels=dict(labels), output_layers=layers, graphs=graphs)
    )
