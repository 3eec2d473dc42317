"""`nlp.add_pipe("tds")`, which spaCy finds through an entry point."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import raise_error

from tds.formats.kbest.lists import in_batches
from tds.pipeline.as_a_guest import at_work

from . import annotations
from .attributes import add_attributes, store

if TYPE_CHECKING:
    import tds


class Component:
    """Parses spaCy's own tokens, less those that are white space, and fills in what no earlier pipe
    has: sentences, tags, lemmas, features, heads, relations, entities and their chains."""

    def __init__(self, parser: "tds.Parser") -> None:
        self._parser, self.name = parser, "tds"
        self._on_error: Callable[..., Any] = raise_error
        add_attributes()

    def __reduce__(self) -> tuple[Any, ...]:
        """So that another process gets the attributes too."""
        return Component, (self._parser,)

    def set_error_handler(self, handler: Callable[..., Any]) -> None:
        """spaCy calls this with that of `nlp.set_error_handler`."""
        self._on_error = handler

    def __call__(self, doc: Doc) -> Doc:
        """One document."""
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Many, in batches. A document that fails costs only itself."""
        for batch in in_batches(docs, batch_size):
            try:
                self._annotate(batch)
            except Exception:
                yield from self._one_by_one(batch)
            else:
                yield from batch

    def _one_by_one(self, docs: list[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                yield self(doc)
            except Exception as error:
                self._on_error(self.name, self, [doc], error)

    @at_work()
    def _annotate(self, docs: list[Doc]) -> None:
        sentences = [self._sentences(doc) for doc in docs]
        words = ([token.text for token in each] for own in sentences for each in own)
        parsed = iter(self._parser.tokens(words).sentences)
        for doc, own in zip(docs, sentences, strict=True):
            pairs = [(tokens, next(parsed).parse) for tokens in own]
            annotations.annotate(doc, pairs)
            document = store(doc, pairs)
            if any(annotations.wants_entities(doc)):
                annotations.set_entities(doc, document.entities)

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        if len(doc) > 1 and not doc.has_annotation("SENT_START", require_complete=True):
            annotations.set_sentence_starts(doc, self._parser.sentence_starts(doc.text)[1:])
        found = ([token for token in each if not token.is_space] for each in doc.sents)
        return list(filter(None, found))


@Language.factory(
    "tds",
    default_config={"model": None, "k": None, "fuse": False, "device": None},
    assigns=[f"token.{name}" for name in "tag pos morph lemma dep head is_sent_start".split()]
    + ["doc.ents", "doc.spans"],
)
def make_component(
    nlp: Language, name: str, model: str | None, k: int | None, fuse: bool, device: str | None
) -> Component:
    """The settings are those of `tds.Parser`."""
    from ..parser import Parser

    return Component(Parser(model, k=k, fuse=fuse, device=device))
