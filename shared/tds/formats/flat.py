"""A sentence as a record of `Columns`, and back.

Each function here gives one group of columns, so that a search makes only those that it reads.
"""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from typing import Any

from tds.meaning.document import Context
from tds.meaning.propositions.frames import DeepFrames
from tds.meaning.propositions.stance import ASSERTED, REPORTED
from tds.syntax.forest import ROOT
from tds.syntax.probabilities import Probabilities
from tds.syntax.sentence import Sentence
from tds.syntax.span_tree import SpanTree
from tds.syntax.structure import Block, Category, JunctionKind, Role, Structure

from .columns import Columns, Record

CONTENT, FUNCTIONAL, CONJUNCTION, PUNCTUATION = range(4)
ACTANTS = ("agent", "patient", "recipient")
_PARTS = ("left", "span", "label", "value")


def _transposed(table: str, names: str, rows: list[Any]) -> dict[str, Any]:
    columns = list(zip(*rows, strict=True)) or [()] * len(names.split())
    return {f"{table}.{name}": own for name, own in zip(names.split(), columns, strict=True)}


def word_columns(sentence: Sentence) -> dict[str, Any]:
    """A word's `gap` is how far it begins after the last one's end. A phrase's head is its word of
    the lowest `rank`: content before functional words and those before the rest, then the highest
    block, then the first. In a block it is the last word."""
    structure, location = sentence.structure, sentence.located
    keys = [(2, 0, 0, -word) for word in range(len(structure.words))]
    blocks = [(structure.root, 0)] if structure.root else []
    for block, depth in blocks:
        blocks += [(other, depth + 1) for other in block.dependents]
        blocks += [(other, depth) for other in block.conjuncts]
        for part, own in enumerate((block.content, block.functional)):
            for word in own:
                keys[word] = part, depth, own[0], -word
    ranks = {key: rank for rank, key in enumerate(sorted(keys))}
    offsets = [(0, location.start or 0), *location.offsets]
    return {
        "word.form": structure.words,
        "word.tag": structure.tags,
        "word.lemma": structure.lemmas,
        "word.gap": [start - end for (_, end), (start, _) in pairwise(offsets)],
        "word.length": [end - start for start, end in location.offsets],
        "word.rank": [ranks[key] for key in keys],
    }


def phrase_columns(sentence: Sentence) -> dict[str, Any]:
    """The root and the phrases, each before all that is below it. `up` is how many rows back the
    parent is: for a word, from the last phrase that begins with it or before it."""
    tree = sentence.phrase_tree()
    rows, ups = [(ROOT, 0, len(tree.words), 0)] * bool(tree.words), []
    opened, waiting = [0], sorted(tree.phrases, key=lambda each: (-each[0], each[1]))
    for word in range(len(tree.words)):
        while sum(rows[opened[-1]][1:3]) <= word:
            opened.pop()
        while waiting and waiting[-1][0] == word:
            _, end, chain = waiting.pop()
            for label in chain.split(" "):
                rows.append((label, word, end - word, len(rows) - opened[-1]))
                opened.append(len(rows) - 1)
        ups.append(len(rows) - 1 - opened[-1])
    own = {"word.leaf": tree.words, "word.up": ups}
    return own | _transposed("phrase", "label start size up", rows)


def block_columns(sentence: Sentence) -> dict[str, Any]:
    """The blocks, each before all that is below it. A block reaches from `before` its head to
    `after` it. Each word is some `part` of a `block`."""
    tree, rows = sentence.block_tree, []
    blocks, parts = [0] * len(tree.words), [0] * len(tree.words)
    for node in tree.nodes:
        block, up = node.block, node.number - (node.parent or node).number
        labels = block.role or "", block.kind or "", block.original, block.derived
        reach = node.head - node.words.start, node.words.stop - node.head
        rows.append((up, int(node.junction is not None), *map(str, labels), node.head, *reach))
        own = block.content, block.functional, block.conjunctions, block.punctuation
        for part, words in enumerate(own):
            for word in words:
                blocks[word], parts[word] = node.number, part
    names = "up joined role kind original derived head before after"
    columns = {"word.block": blocks, "word.part": parts, **_transposed("block", names, rows)}
    return columns | {"word.xpos": tree.tags}


def frame_columns(frames: DeepFrames) -> dict[str, Any]:
    """Each verb's deep frame, and each of its actants as one of the `ACTANTS`."""
    rows, actants = [], []
    for node, frame in frames.by_verb.items():
        stance, negated = frame.stance, str(frame.stance.negated).lower().replace("none", "")
        rows.append(
            (node.number, frame.lemma, frame.voice, negated, stance.modal, stance.status or "")
        )
        actants += [(node.number, ACTANTS.index(n), f.node.number) for n, f in frame.actants()]
    own = _transposed("frame", "block lemma voice negated modal status", rows)
    return own | _transposed("actant", "block which target", actants)


def in_its_context(record: Record, context: Context) -> Record:
    """What a quotation asserts is only reported."""
    if not context.quoted:
        return record
    pairs = zip(record["frame.block"], record["frame.status"], strict=True)
    statuses = [
        REPORTED
        if status == ASSERTED and context.quotation(record["block.head"][block])
        else status
        for block, status in pairs
    ]
    return {**record, "frame.status": statuses}


def probability_columns(probabilities: Probabilities | None) -> dict[str, Any]:
    """In thousandths. `left` counts from the last row's, and `span` from that. `layer.known` says
    of each layer whether there is one."""
    layers = probabilities or [None] * len(Probabilities._fields)
    found: dict[str, Any] = {"layer.known": [int(each is not None) for each in layers]}
    for name, parts in zip(Probabilities._fields, layers, strict=True):
        rows, last = [], 0
        for left, right, label, value in parts or ():
            rows.append((left - last, right - left, label, round(1000 * value)))
            last = left
        found |= _transposed(name, " ".join(_PARTS), rows)
    return found


class Unflattener:
    """Gives back the parts of the sentences of some columns."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._firsts = {n: columns.firsts(n).tolist() for n in columns.names if "." not in n}

    def _rows(self, sentence: int, table: str, numbers: str, texts: str = "") -> list[Any]:
        rows, columns = slice(*self._firsts[table][sentence : sentence + 2]), self._columns
        own = [columns[f"{table}.{name}"][rows].tolist() for name in numbers.split()]
        return own + [columns.texts(f"{table}.{name}", rows) for name in texts.split()]

    def offsets(self, sentence: int, start: int) -> list[tuple[int, int]]:
        """Its words' places, if it begins at some `start`."""
        steps = zip(*self._rows(sentence, "word", "gap length"), strict=True)
        edges = list(accumulate((step for pair in steps for step in pair), initial=start))
        return list(zip(edges[1::2], edges[2::2], strict=True))

    def tree(self, sentence: int) -> SpanTree:
        """Its phrase tree."""
        rows = list(zip(*self._rows(sentence, "phrase", "start size", "label"), strict=True))[1:]
        phrases = [
            (start, start + size, " ".join([row[2] for row in same]))
            for (start, size), same in groupby(rows, lambda row: row[:2])
        ]
        words, tags = self._rows(sentence, "word", "", "leaf tag")
        return SpanTree(words, tags, sorted(phrases)) if words else SpanTree()

    def structure(self, sentence: int) -> Structure:
        """Its TDS."""
        blocks, parts, forms, tags = self._rows(sentence, "word", "block part", "form tag")
        columns = self._rows(sentence, "block", "up joined", "role kind original derived")
        held: list[list[list[Any]]] = [[[], [], [], [], [], []] for _ in columns[0]]
        for word, (number, part) in enumerate(zip(blocks, parts, strict=True)):
            held[number][part].append(word)
        block = None
        for number, row in reversed(list(enumerate(zip(*columns, strict=True)))):
            up, joined, role, kind, original, derived = row
            content, functional, conjunctions, marks, dependents, conjuncts = map(
                tuple, held[number]
            )
            block = Block(
                Category(original), Category(derived), content, functional, marks, dependents[::-1],
                conjuncts[::-1], conjunctions, Role(role) if role else None,
                JunctionKind(kind) if kind else None,
            )  # fmt: skip
            held[number - up][4 + joined].append(block)
        return Structure(tuple(forms), tuple(tags), block)

    def probabilities(self, sentence: int) -> Probabilities | None:
        """Those of its parts."""

        def parts(layer: str) -> Iterator[tuple[int, int, str, float]]:
            steps, *others = self._rows(sentence, layer, "left span value", "label")
            for left, span, value, label in zip(accumulate(steps), *others, strict=True):
                yield left, left + span, label, value / 1000

        [known] = self._rows(sentence, "layer", "known")
        pairs = zip(Probabilities._fields, known, strict=True)
        layers: list[Any] = [list(parts(name)) if is_known else None for name, is_known in pairs]
        return Probabilities(*layers) if known[0] else None
