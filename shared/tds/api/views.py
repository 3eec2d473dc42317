"""Tokens, phrases and blocks, as places in a sentence. Each one's `text` is the document's from
its `start` to its `end`. Two views of the same thing are equal."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from tds.conversion.node_rows import NodeRow
from tds.syntax.block_tree import BlockNode, own_positions
from tds.syntax.structure import Block, Category, Frame, JunctionKind, Role

if TYPE_CHECKING:
    from .document import SentenceView


@dataclass(frozen=True, repr=False)
class _View(ABC):
    sentence: "SentenceView"
    index: int

    @property
    @abstractmethod
    def _words(self) -> range:
        """From its first word to its last."""

    @property
    def start(self) -> int:
        """Where it begins in the document's text."""
        return self.sentence.location.bounds(self._words)[0]

    @property
    def end(self) -> int:
        """Where it ends in the document's text."""
        return self.sentence.location.bounds(self._words)[1]

    @property
    def text(self) -> str:
        """It, as it was written."""
        return self.sentence.location.text_of(self._words)

    def _place(self) -> dict[str, Any]:
        return {"index": self.index, "text": self.text, "start": self.start, "end": self.end}

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text!r}>"


class Token(_View):
    """A word. `index` is its position in its sentence, from 0, as a `Structure` names it."""

    @property
    def _words(self) -> range:
        return range(self.index, self.index + 1)

    @property
    def form(self) -> str:
        """What the parser read, which is its leaf in the tree: `-LRB-` for `(`."""
        parse = self.sentence.parse
        return (parse.tree or parse.structure).words[self.index]

    @property
    def tag(self) -> str:
        """Its part of speech."""
        return self.sentence.structure.tags[self.index]

    @property
    def lemma(self) -> str:
        """Its dictionary form: English, unless its file gave one."""
        return self.sentence.structure.lemma(self.index)

    def to_dict(self) -> dict[str, Any]:
        """As plain data."""
        return self._place() | {"tag": self.tag, "lemma": self.lemma}


class Span(_View):
    """A node of the phrase tree: a phrase, or among a phrase's `children` a tagged word."""

    @property
    def _row(self) -> NodeRow:
        return self.sentence.node_rows[self.index]

    @property
    def _words(self) -> range:
        return self._row.words

    @property
    def label(self) -> str:
        """A phrase's label, or a word's tag."""
        return self._row.label

    @property
    def function_tags(self) -> tuple[str, ...]:
        """Those that the parser or its treebank gave it, such as `SBJ`."""
        return self._row.function_tags

    @property
    def probability(self) -> float | None:
        """How likely the parser finds a phrase with these words and this label, or a word's tag.
        None if the tree was not made from text."""
        sentence, words = self.sentence, self._words
        parts = sentence.parse.probabilities
        if parts is None or sentence.bracket_probabilities is None:
            return None
        if not self._row.children:
            return {(at, tag): p for at, _, tag, p in parts.tags}.get((words[0], self.label), 0.0)
        return sentence.bracket_probabilities.get((words[0], words[-1], self.label), 0.0)

    @property
    def tokens(self) -> list[Token]:
        """All its words."""
        return [Token(self.sentence, word) for word in self._words]

    @property
    def head(self) -> Token:
        """The head word of its TDS block. That is a content word, so a PP's is its noun."""
        return Token(self.sentence, self._row.head)

    @property
    def parent(self) -> "Span | None":
        """The phrase above it, or None at the top."""
        parent = self._row.parent
        return None if parent is None else Span(self.sentence, parent)

    @property
    def children(self) -> "list[Span]":
        """The phrases and tagged words just below it, in order."""
        return [Span(self.sentence, child) for child in self._row.children]

    def __repr__(self) -> str:
        return f"<Span {self.label} {self.text!r}>"


class BlockView(_View):
    """A block of the TDS. Its `text` is its whole extent, with all that depends on it."""

    @property
    def _node(self) -> BlockNode:
        return self.sentence.block_tree.nodes[self.index]

    @property
    def _words(self) -> range:
        return self._node.words

    @property
    def block(self) -> Block:
        """The plain data, which names words by position."""
        return self._node.block

    @property
    def original(self) -> Category:
        """Its own category."""
        return self.block.original

    @property
    def derived(self) -> Category:
        """The category that it serves in."""
        return self.block.derived

    @property
    def role(self) -> Role | None:
        """What it is to its governor. A conjunct's is its junction's, and the root has none."""
        return self._node.role

    @property
    def kind(self) -> JunctionKind | None:
        """A junction's."""
        return self.block.kind

    @property
    def frame(self) -> "Frame[BlockView] | None":
        """A verb's subject and objects, with those that it shares through a junction."""
        if (frame := self.sentence.frames.get(self.index)) is None:
            return None
        objects = tuple(BlockView(self.sentence, each.number) for each in frame.objects)
        return Frame(self._other(frame.subject), objects)

    @property
    def deep(self) -> "DeepView | None":
        """A verb's deep frame, which is the same in any voice or word order."""
        if (frame := self.sentence.meaning.frames.by_verb.get(self._node)) is None:
            return None
        agent, patient, recipient = (
            self._other(each.node if each else None)
            for each in (frame.agent, frame.patient, frame.recipient)
        )
        return DeepView(agent, frame.lemma, patient, recipient, frame.voice)

    @property
    def is_junction(self) -> bool:
        """Whether it groups conjuncts."""
        return self.block.is_junction

    @property
    def tokens(self) -> list[Token]:
        """Its own words, in order, without those of its dependents and conjuncts."""
        return [Token(self.sentence, word) for word in own_positions(self.block)]

    @property
    def head(self) -> Token:
        """Its last content word, or for a junction its first conjunct's."""
        return Token(self.sentence, self._node.head)

    @property
    def governor(self) -> "BlockView | None":
        """The block that it depends on. A conjunct's is its junction's, and the root has none."""
        return self._other(self._node.governor)

    @property
    def junction(self) -> "BlockView | None":
        """The junction of which it is a conjunct."""
        return self._other(self._node.junction)

    @property
    def dependents(self) -> "list[BlockView]":
        """The blocks that depend on it, in order."""
        return [BlockView(self.sentence, n.number) for n in self._node.dependents]

    @property
    def conjuncts(self) -> "list[BlockView]":
        """A junction's, in order."""
        return [BlockView(self.sentence, n.number) for n in self._node.conjuncts]

    @property
    def probability(self) -> float | None:
        """How likely the parser finds it that its head hangs where it does."""
        node = self._node
        while node.junction and node.junction.head == node.head:
            node = node.junction
        links, above = self.sentence.link_probabilities, node.parent or node
        return None if links is None else links.get((node.head, above.head), 0.0)

    def to_dict(self) -> dict[str, Any]:
        """As plain data. Words and other blocks are named by their `index`."""
        node, block = self._node, self.block
        labels = {name: getattr(self, name) for name in ("original", "derived", "role", "kind")}
        return self._place() | {
            **{name: value and value.value for name, value in labels.items()},
            "head": node.head,
            **{name: [*getattr(block, name)] for name in ("content", "functional", "conjunctions")},
            "governor": node.governor and node.governor.number,
            "dependents": [each.number for each in node.dependents],
            "conjuncts": [each.number for each in node.conjuncts],
        }

    def _other(self, node: BlockNode | None) -> "BlockView | None":
        return None if node is None else BlockView(self.sentence, node.number)


class DeepView(NamedTuple):
    """Who does what to whom. A relative word gives way to its noun."""

    agent: BlockView | None
    lemma: str
    patient: BlockView | None
    recipient: BlockView | None
    voice: str
