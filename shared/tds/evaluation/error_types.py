"""Sorting a parse's differences from the gold into the kinds of error that a paper reports."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tds.conversion.mending import as_scored
from tds.syntax.forest import Node
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Block, Category, Structure, word_heads

from .corpus import with_gold_tags
from .metrics import brackets, span_offsets

TYPES = (
    "PP attachment", "clause attachment", "modifier attachment", "other attachment",
    "coordination", "NP-internal structure", "unary", "label",
)  # fmt: skip
_PP, _CLAUSE, _MODIFIER, _OTHER, _COORDINATION, _NP, _UNARY, _LABEL = TYPES
_EXAMPLES = 3
_SHOWN_WORDS = 8


class Error(NamedTuple):
    """One of `TYPES`, in words, and for a wrong label the gold's and the test's."""

    type: str
    description: str
    confusion: str = ""


def _kind(block: Block, governor: Block | None, structure: Structure, before: bool) -> str:
    """That of a wrong governor, by the gold block that has it."""
    markers = {structure.tags[word] for word in block.functional}
    if block.original == Category.VERB and (block.dependents or markers or not before):
        return _CLAUSE
    if markers & {"IN", "TO"}:
        return _PP
    if governor and governor.original == Category.NOUN and before:
        return _NP
    return _MODIFIER if block.derived in (Category.ADJECTIVE, Category.ADVERB) else _OTHER


def _attachments(gold: Structure, test: Structure) -> Iterator[Error]:
    wanted, found, heads = word_heads(gold), word_heads(test), gold.head_words()
    links = [(None, gold.root), *((b, other) for b in gold.blocks() for other in b.dependents)]
    for governor, block in links:
        if block and wanted[word := heads[id(block)]] != found[word]:
            ours, right = (
                gold.words[h[word]] if h[word] >= 0 else "the root" for h in (found, wanted)
            )
            text = f"{gold.words[word]} hangs from {ours}, not from {right}"
            yield Error(_kind(block, governor, gold, word < wanted[word]), text)


def _junctions(gold: Structure, test: Structure) -> Iterator[Error]:
    """A wrong junction that shares a conjunct with a missed one is the same error."""

    wanted, found = gold.junctions().keys(), test.junctions().keys()
    missed = {word for each in wanted - found for word in each}
    extra = [each for each in found - wanted if missed.isdisjoint(each)]
    for verdict, junctions in ("missed", wanted - found), ("made up", extra):
        for each in sorted(junctions):
            yield Error(_COORDINATION, f"{verdict}: {' + '.join(gold.words[w] for w in each)}")


def _labels(gold: Structure, roots: tuple[Node | None, Node | None]) -> Iterator[Error]:
    """Of the spans that both trees have."""
    offsets = span_offsets(gold.tags)
    counted = [word for place, word in enumerate(gold.words) if offsets[place] < offsets[place + 1]]
    chains = [defaultdict[tuple[int, int], list[str]](list) for _ in roots]
    for side, root in zip(chains, roots, strict=True):
        for label, start, end in brackets(root, offsets):
            side[start, end].append(label)
    for (start, end), wanted in chains[0].items():
        if (found := chains[1].get((start, end), wanted)) != wanted:
            words = " ".join(counted[start:end][:_SHOWN_WORDS]) + " …" * (
                end - start > _SHOWN_WORDS
            )
            change = f"{'+'.join(wanted)} → {'+'.join(found)}"
            is_label = len(found) == len(wanted)
            yield Error(_LABEL if is_label else _UNARY, f"{change}: {words}", change * is_label)


def errors_of(gold: Sentence, test: Sentence) -> list[Error]:
    """A sentence with no parse has none that can be named."""
    test = with_gold_tags(gold, test)
    pair = as_scored(gold.structure), as_scored(test.structure)
    if test.structure.root is None:
        return []
    return [*_attachments(*pair), *_junctions(*pair), *_labels(pair[0], (gold.root(), test.root()))]


@dataclass
class ErrorTable:
    """One system's errors. The `examples` of a type are from its shortest sentences."""

    counts: Counter[str] = field(default_factory=Counter)
    confusions: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[tuple[int, int, str, str]]] = field(default_factory=dict)

    def add(self, number: int, gold: Sentence, test: Sentence) -> None:
        """Count one sentence."""
        errors, words = errors_of(gold, test), gold.structure.words
        self.counts.update(error.type for error in errors)
        self.confusions.update(error.confusion for error in errors if error.confusion)
        for kind, error in {error.type: error for error in errors}.items():
            example = max(len(words), _SHOWN_WORDS), number, error.description, " ".join(words)
            self.examples[kind] = sorted([*self.examples.get(kind, ()), example])[:_EXAMPLES]

    def record(self) -> dict[str, object]:
        """As JSON data, with the ten commonest confusions."""

        def example(_: int, number: int, error: str, text: str) -> dict[str, object]:
            return {"sentence": number, "error": error, "text": text}

        return {
            "counts": {kind: self.counts[kind] for kind in TYPES},
            "label_confusions": dict(self.confusions.most_common(10)),
            "examples": {
                kind: [example(*e) for e in self.examples.get(kind, ())] for kind in TYPES
            },
        }
