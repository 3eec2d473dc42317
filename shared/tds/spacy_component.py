"""`nlp.add_pipe("tds")`, which spaCy finds through an entry point.

A `Doc` keeps its parses as TDS JSON Lines in its `user_data`, so they go wherever it goes. The
attributes are worked out from those.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from .core.errors import InputError
from .trees.parse import Location

if TYPE_CHECKING:
    import nltk

    import tds

_KEY = "tds"
_documents: "WeakKeyDictionary[Doc, tds.Document]" = WeakKeyDictionary()


class Component:
    """Parses spaCy's own sentences and tokens, less those that are white space."""

    def __init__(self, parser: "tds.Parser") -> None:
        self._parser = parser

    def __call__(self, doc: Doc) -> Doc:
        """One document."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Many, in batches."""
        waiting = iter(docs)
        while batch := list(islice(waiting, batch_size)):
            sentences = [_sentences(doc) for doc in batch]
            words = ([token.text for token in each] for own in sentences for each in own)
            parsed = iter(self._parser.tokens(words).sentences)
            for doc, own in zip(batch, sentences, strict=True):
                doc.user_data[_KEY] = [_stored(next(parsed), tokens) for tokens in own]
                _documents.pop(doc, None)
                yield doc


def _sentences(doc: Doc) -> list[list[Token]]:
    if len(doc) > 1 and not doc.has_annotation("SENT_START"):
        raise InputError('tds needs sentences; add a parser or "sentencizer" to the pipeline first')
    found = ([token for token in each if not token.is_space] for each in doc.sents)
    return list(filter(None, found))


def _stored(sentence: "tds.Sentence", tokens: list[Token]) -> str:
    from .formats.jsonl import to_json

    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    text = tokens[0].doc[tokens[0].i : tokens[-1].i + 1].text
    return to_json(replace(sentence.parse, location=Location(None, text, offsets[0][0], offsets)))


def _document(doc: Doc) -> "tds.Document":
    from .documents.document import Document
    from .formats.jsonl import from_json

    if doc not in _documents:
        if _KEY not in doc.user_data:
            raise InputError('this document has not been through the pipe "tds"')
        _documents[doc] = Document(doc.text, list(map(from_json, doc.user_data[_KEY])))
    return _documents[doc]


def _edges(span: Span) -> tuple[int, int]:
    words = [token for token in span if not token.is_space]
    return (words[0].idx, words[-1].idx + len(words[-1])) if words else (-1, -1)


def _overlapping(span: Span) -> "list[tds.Sentence]":
    sentences, (start, end) = _document(span.doc).sentences, _edges(span)
    first = bisect_right(sentences, start, key=lambda each: each.end)
    return sentences[first : bisect_right(sentences, end - 1, key=lambda each: each.start)]


def _chain(span: Span) -> "list[tds.Span]":
    """The nodes over exactly its words, from the top down to any tag."""
    edges = _edges(span)
    found = [n for s in _overlapping(span)[:1] for n in s.phrases() if (n.start, n.end) == edges]
    above = found[-1:] or [n for s in _overlapping(span)[:1] for n in s.phrases()]
    return found + [
        n for each in above for n in each.children if (n.start, n.end) == edges and not n.children
    ]


def _span(doc: Doc, node: "tds.Span", label: str = "") -> Span:
    found = doc.char_span(node.start, node.end, label, alignment_mode="expand")
    assert found is not None
    return found


def _labels(span: Span) -> tuple[str, ...]:
    return tuple(node.label for node in _chain(span) if node.children)


def _tree(span: Span) -> "nltk.Tree | None":
    import nltk

    def built(node: "tds.Span") -> nltk.Tree:
        return nltk.Tree(node.label, list(map(built, node.children)) or [node.head.form])

    if chain := _chain(span):
        return built(chain[0])
    return next((s.tree for s in _overlapping(span) if (s.start, s.end) == _edges(span)), None)


def _parse_string(span: Span) -> str | None:
    return tree.pformat(margin=1 << 30).replace("\\)", "\\ )") if (tree := _tree(span)) else None


def _children(span: Span) -> Iterator[Span]:
    return (_span(span.doc, child) for node in _chain(span)[-1:] for child in node.children)


def _constituents(span: Span) -> Iterator[Span]:
    waiting = [span] if _chain(span) else []
    while waiting:
        yield (first := waiting.pop())
        waiting += reversed(list(_children(first)))


def _parent(span: Span) -> Span | None:
    return next((_span(span.doc, n.parent) for n in _chain(span)[:1] if n.parent), None)


def _within(span: Span, views: Iterable[Any]) -> list[Any]:
    return [view for view in views if span.start_char <= view.start and view.end <= span.end_char]


def _phrases(span: Span) -> list[Span]:
    nodes = _within(span, (node for each in _overlapping(span) for node in each.phrases()))
    return [_span(span.doc, node, node.label) for node in nodes]


def _blocks(span: Span) -> "list[tds.BlockView]":
    return _within(span, (block for each in _overlapping(span) for block in each.blocks()))


def _of_token(getter: Callable[[Span], Any], token: Token) -> Any:
    return getter(token.doc[token.i : token.i + 1])


def _add_attributes() -> None:
    of_tokens = _labels, _parse_string, _parent
    for getter in *of_tokens, _children, _constituents, _tree, _phrases, _blocks:
        Span.set_extension(name := getter.__name__[1:], getter=getter, force=True)
        if getter in of_tokens:
            Token.set_extension(name, getter=partial(_of_token, getter), force=True)
    Doc.set_extension("tds", getter=_document, force=True)


@Language.factory("tds", default_config={"model": None, "k": None, "fuse": False, "device": None})
def make_component(
    nlp: Language, name: str, model: str | None, k: int | None, fuse: bool, device: str | None
) -> Component:
    """The settings are those of `tds.Parser`."""
    from .documents.parser import Parser

    _add_attributes()
    return Component(Parser(model, k=k, fuse=fuse, device=device))
