"""The extensions of spans, tokens and documents.

A `Doc` keeps each sentence's parse as a line of TDS JSON in its `user_data`. The key is that of an
extension of the sentence's first token, which spaCy moves when it cuts or joins documents.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from tds.core.errors import InputError
from tds.syntax.sentence import Location, Sentence

if TYPE_CHECKING:
    import nltk

    import tds

_KEY = "tds"
_documents: "WeakKeyDictionary[Doc, tds.Document]" = WeakKeyDictionary()


def store(doc: Doc, sentences: list[tuple[list[Token], Sentence]]) -> "tds.Document":
    """In the place of any earlier parses. What is stored counts from its sentence's start."""
    from tds.formats.jsonl import to_json

    for key in [key for key in doc.user_data if key == _KEY or _start_of(key) is not None]:
        del doc.user_data[key]
    _documents.pop(doc, None)
    whole, parses = doc.text, []
    for tokens, parse in sentences:
        first, text = tokens[0].idx, whole[tokens[0].idx : tokens[-1].idx + len(tokens[-1])]
        offsets = [(token.idx - first, token.idx - first + len(token)) for token in tokens]
        placed = replace(parse, location=Location(None, text, 0, offsets))
        doc.user_data["._.", _KEY, first, None] = to_json(placed)  # type: ignore[index]
        parses.append((first, placed))
    return _kept(whole, parses)


def _kept(text: str, shifted: list[tuple[int, Sentence]]) -> "tds.Document":
    """That of the sentences that it still has whole."""
    from ..document import Document

    parses, end = [], 0
    for shift, parse in shifted:
        own = parse.location
        if own and (start := shift + (own.start or 0)) >= 0 and text.startswith(own.text, start):
            offsets = [(shift + first, shift + last) for first, last in own.offsets]
            location = Location(None, own.text, start, offsets, text[end:start])
            parses.append(replace(parse, location=location))
            end = start + len(own.text)
    return Document(text, parses)


def _start_of(key: object) -> Any:
    return key[2] if isinstance(key, tuple) and key[:2] == ("._.", _KEY) else None


def _document(doc: Doc) -> "tds.Document":
    from tds.formats.jsonl import from_json

    if doc not in _documents:
        stored = [(0, line) for line in doc.user_data.get(_KEY, ())]  # These have their places.
        stored += sorted(
            (_start_of(k), v) for k, v in doc.user_data.items() if _start_of(k) is not None
        )
        if not stored and doc.text.strip():
            raise InputError('this document has not been through the pipe "tds"')
        _documents[doc] = _kept(doc.text, [(shift, from_json(line)) for shift, line in stored])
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
    """Words that spaCy has merged are one child, or none if they are the whole span."""
    found = (_span(span.doc, child) for node in _chain(span)[-1:] for child in node.children)
    return iter({(each.start, each.end): each for each in found if len(each) < len(span)}.values())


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


def _propositions(span: Span | Doc) -> "list[tds.Proposition]":
    """Those whose verb, or for an apposition whose second name, is in it."""
    span = span[:] if isinstance(span, Doc) else span
    found = (each for sentence in _overlapping(span) for each in sentence.propositions)
    ends = (
        (each, (each.offsets.get("relation") or each.offsets["object"])[-1][1]) for each in found
    )
    return [each for each, end in ends if span.start_char < end <= span.end_char]


def _of_token(getter: Callable[[Span], Any], token: Token) -> Any:
    return getter(token.doc[token.i : token.i + 1])


def add_attributes() -> None:
    """Making the pipe does this. Without one, call it before you read stored documents."""
    of_tokens = _labels, _parse_string, _parent
    for getter in *of_tokens, _children, _constituents, _tree, _phrases, _blocks, _propositions:
        Span.set_extension(name := getter.__name__[1:], getter=getter, force=True)
        if getter in of_tokens:
            Token.set_extension(name, getter=partial(_of_token, getter), force=True)
    Doc.set_extension("tds", getter=_document, force=True)
    Doc.set_extension("propositions", getter=_propositions, force=True)
