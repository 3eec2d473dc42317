"""A text with its parsed sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from tds.conversion.node_rows import NodeRow, node_rows
from tds.core.errors import TdsError, excerpt
from tds.drawing.svg import draw_svg
from tds.formats.nltk_trees import to_nltk
from tds.formats.placing import placed
from tds.meaning.document import Context, in_context
from tds.meaning.propositions.rows import Proposition
from tds.meaning.sentence import Meaning
from tds.pipeline.as_a_guest import at_work
from tds.questions.kinds import Entities
from tds.syntax.block_tree import BlockNode, BlockTree
from tds.syntax.sentence import Location, Sentence, by_document
from tds.syntax.structure import Frame, Structure

from .mentions import Entity, Mention
from .views import BlockView, Span, Token

if TYPE_CHECKING:
    import nltk

_DRAWN_SENTENCES = 20


class _Caching:
    def __getstate__(self) -> dict[str, Any]:
        """What is cached is left out, since deep trees do not pickle."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}


class Document(_Caching):
    """A `text` and its `sentences`. `source` names where it came from, and `meta` is what the
    caller gave with it. One that could not be parsed has an `error` and no sentences."""

    def __init__(
        self,
        text: str,
        parses: Sequence[Sentence] = (),
        source: str | None = None,
        meta: Any = None,
        error: TdsError | None = None,
    ) -> None:
        self.text, self.source, self.meta, self.error = text, source, meta, error
        self.sentences = [SentenceView(self, number, parse) for number, parse in enumerate(parses)]

    @cached_property
    def contexts(self) -> list[Context]:
        """What the whole document tells of each sentence."""
        with at_work():
            return [own for _, own in in_context(self.sentences, lambda each: each.meaning.clues)]

    @cached_property
    def entities(self) -> list[Entity]:
        """The things that it mentions, in the order in which they first come."""
        found: dict[int, Entity] = {}
        for each in (mention for sentence in self.sentences for mention in sentence.mentions):
            own = Entity(each.entity, each.name, each.type, [])
            found.setdefault(each.entity, own).mentions.append(each)
        return list(found.values())

    def parses(self) -> list[Sentence]:
        """Its sentences', with its source and its meta. With no sentence it has a blank one."""
        blank = Sentence(Structure((), (), None), location=Location(None, "", 0, ()))
        own, named = (
            [each.parse for each in self.sentences],
            {"source": self.source, "meta": self.meta},
        )
        return [replace(p, location=replace(p.located, **named)) for p in own or [blank]]

    def to_dict(self) -> dict[str, Any]:
        """As plain data, with its sentences'."""
        own = {"source": self.source, "meta": self.meta, "text": self.text}
        return own | {"sentences": [sentence.to_dict() for sentence in self.sentences]}

    def __repr__(self) -> str:
        return f"<Document of {len(self.sentences):,} sentence(s): {excerpt(self.text)}>"

    def _repr_html_(self) -> str:
        shown = [
            f"<figure><figcaption>{escape(sentence.text)}</figcaption>"
            f'<div style="overflow-x: auto">{sentence._repr_svg_()}</div></figure>'
            for sentence in self.sentences[:_DRAWN_SENTENCES]
        ]
        if more := len(self.sentences) - len(shown):
            shown.append(f"<p>And {more:,} more sentence(s).</p>")
        return "\n".join(shown) or f"<p>{escape(str(self.error or 'No sentences.'))}</p>"


class SentenceView(_Caching):
    """The part of its `document` from `start` to `end`. One with no parse has no tokens.

    `structure` is its TDS, and `confidence` the expected F1 of its tree, from 0 to 1, or None
    if the tree was not made from text.
    """

    def __init__(self, document: Document, index: int, parse: Sentence) -> None:
        self.document, self.index, self.parse = document, index, parse
        self.location, self.structure, self.confidence = (
            parse.located,
            parse.structure,
            parse.confidence,
        )
        self.start = self.location.start or 0
        self.end = self.start + len(self.location.text)

    @cached_property
    def meaning(self) -> Meaning:
        """What it says by itself."""
        return Meaning(self.parse)

    @property
    def block_tree(self) -> BlockTree:
        """The table in which a `BlockView` looks itself up."""
        return self.parse.block_tree

    @cached_property
    def node_rows(self) -> list[NodeRow]:
        """The table in which a `Span` looks itself up."""
        return node_rows(self.parse.phrase_tree())

    @cached_property
    def frames(self) -> dict[int, Frame[BlockNode]]:
        """Each verb's surface frame, by its block's number."""
        nodes = {id(node.block): node for node in self.block_tree.nodes}
        return {
            nodes[key].number: Frame(nodes.get(id(subject)), tuple(nodes[id(e)] for e in objects))
            for key, (subject, objects) in self.structure.frames().items()
        }

    @cached_property
    def bracket_probabilities(self) -> dict[tuple[int, int, str], float] | None:
        """By first word, last word and label."""
        return self.parse.probabilities.of_brackets() if self.parse.probabilities else None

    @cached_property
    def link_probabilities(self) -> dict[tuple[int, int], float] | None:
        """By word and governor."""
        return self.parse.probabilities.of_attachments() if self.parse.probabilities else None

    def _propositions(self, shortest: bool) -> list[Proposition]:
        claims, context = self.meaning.claims(shortest), self.document.contexts[self.index]
        return [Proposition(**each.in_context(context)) for each in claims]

    @property
    def text(self) -> str:
        """It, as it was written."""
        return self.location.text

    @property
    def meta(self) -> Any:
        """Its document's."""
        return self.document.meta

    @property
    def tokens(self) -> list[Token]:
        """Its words."""
        return [Token(self, word) for word in range(len(self.structure.words))]

    @cached_property
    def tree(self) -> "nltk.Tree | None":
        """Its phrase tree under `ROOT`, without function tags. None if it has none."""
        tree = self.parse.tree
        return to_nltk(tree.bare().bracketed()) if tree and tree.words else None

    @property
    def tagged_tree(self) -> "nltk.Tree | None":
        """The same with function tags, such as `NP-SBJ`."""
        tree = self.parse.tree
        return to_nltk(tree.bracketed()) if tree and tree.words else None

    @property
    def best_trees(self) -> "list[tuple[nltk.Tree, float | None]]":
        """Its `tree`, and then the others of a `Parser`'s `k` best, with the parser's scores."""
        rivals = [(to_nltk(text), score) for text, score in self.parse.rivals]
        own = next((score for tree, score in rivals if tree == self.tree), None)
        others = [each for each in rivals if each[0] != self.tree]
        return [(self.tree, own), *others] if self.tree else []

    @cached_property
    def propositions(self) -> list[Proposition]:
        """Who did what to whom: one for each clause and each conjunct."""
        return self._propositions(False)

    @cached_property
    def mentions(self) -> list[Mention]:
        """Its names, pronouns and noun phrases, each with what it is of."""
        context, question = self.document.contexts[self.index], Entities()
        [rows] = question.finish([(question.drafts([self.meaning])[0], context)])
        return [Mention(**row) for row in rows]

    @cached_property
    def triples(self) -> list[Proposition]:
        """The same as the shortest facts."""
        return self._propositions(True)

    def to_dict(self) -> dict[str, Any]:
        """As plain data: its place, tokens, tree, blocks, propositions and mentions."""
        tree, stated = self.parse.tree, self.propositions if self.block_tree.has_roles else []
        return {name: getattr(self, name) for name in ("text", "start", "end", "confidence")} | {
            "tokens": [token.to_dict() for token in self.tokens],
            "tree": tree.bracketed() if tree and tree.words else None,
            "blocks": [block.to_dict() for block in self.blocks()],
            "propositions": [each.to_dict() for each in stated],
            "mentions": [asdict(each) for each in self.mentions],
        }

    def phrases(self, *labels: str) -> list[Span]:
        """Those with any of these labels, or all: from the left, and the outer before the inner."""
        rows = ((n, row) for n, row in enumerate(self.node_rows) if row.children)
        return [Span(self, n) for n, row in rows if not labels or row.label in labels]

    def blocks(self) -> list[BlockView]:
        """Every block of the TDS, from the root down."""
        return [BlockView(self, number) for number in range(len(self.block_tree.nodes))]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Sentence {excerpt(self.text)}>"

    def _repr_svg_(self) -> str:
        return draw_svg(self.structure)


def documents_of(parses: Iterable[Sentence]) -> Iterator[Document]:
    """What lay between sentences is filled with spaces, unless the parses kept it."""
    for own in by_document(placed(parses), lambda each: each.located.is_first):
        yield _document(list(own))


def _document(parses: list[Sentence]) -> Document:
    locations = [parse.location for parse in parses if parse.location]
    pieces, end = list[str](), 0
    for each in locations:
        gap = (each.start or 0) - end
        pieces += (each.before or "")[:gap].ljust(gap), each.text
        end += gap + len(each.text)
    text, first = "".join([*pieces, locations[-1].after or ""]), locations[0]
    is_empty = len(parses) == 1 and not first.text and first.after is not None
    return Document(text, [] if is_empty else parses, first.source, first.meta)
