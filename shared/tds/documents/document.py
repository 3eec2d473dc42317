"""A text with its parsed sentences."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from ..drawing.svg import draw_svg
from ..formats.nltk_trees import span_tree_to_nltk
from ..trees.errors import InputError, TdsError, excerpt
from ..trees.parse import Location, Parse
from ..trees.structure import Structure
from .indexes import BlockRow, NodeRow, block_rows, node_rows
from .views import BlockView, Span, Token

if TYPE_CHECKING:
    import nltk

_DRAWN_SENTENCES = 20


class Document:
    """A `text` and its `sentences`. `source` names where it came from, and `meta` is what the
    caller gave with it. One that could not be parsed has an `error` and no sentences."""

    def __init__(
        self,
        text: str,
        parses: Sequence[Parse] = (),
        source: str | None = None,
        meta: Any = None,
        error: TdsError | None = None,
    ) -> None:
        self.text, self.source, self.meta, self.error = text, source, meta, error
        self.sentences = [Sentence(self, parse) for parse in parses]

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


class Sentence:
    """The part of its `document` from `start` to `end`. One with no parse has no tokens.

    `structure` is its TDS, and `confidence` the expected F1 of its tree, from 0 to 1, or None
    if the tree was not made from text.
    """

    def __init__(self, document: Document, parse: Parse) -> None:
        location = parse.location
        assert isinstance(location, Location) and location.start is not None
        self.document, self._parse, self._offsets = document, parse, location.offsets
        self.start: int = location.start
        self.end: int = location.start + len(location.text)
        self.structure: Structure = parse.structure
        self.confidence: float | None = parse.confidence

    @property
    def text(self) -> str:
        """It, as it was written."""
        return self.document.text[self.start : self.end]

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
        tree = self._parse.tree
        return span_tree_to_nltk(tree.bare()) if tree and tree.words else None

    def phrases(self, *labels: str) -> list[Span]:
        """Those with any of these labels, or all: from the left, and the outer before the inner."""
        rows = enumerate(self._nodes)
        return [
            Span(self, n)
            for n, row in rows
            if row.children and row.label in (labels or [row.label])
        ]

    def blocks(self) -> list[BlockView]:
        """Every block of the TDS, from the root down."""
        return [BlockView(self, number) for number in range(len(self._blocks))]

    @cached_property
    def _nodes(self) -> list[NodeRow]:
        if self._parse.tree is None:
            raise InputError("this sentence has a TDS and no phrase tree", *self._parse.place)
        return node_rows(self._parse.tree)

    @cached_property
    def _blocks(self) -> list[BlockRow]:
        return block_rows(self.structure)

    def __getstate__(self) -> dict[str, Any]:
        """What is cached is left out, since a deep `nltk.Tree` does not pickle."""
        return {n: v for n, v in vars(self).items() if n not in ("tree", "_nodes", "_blocks")}

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Sentence {excerpt(self.text)}>"

    def _repr_svg_(self) -> str:
        return draw_svg(self.structure)
