"""What a question finds in each sentence, on its way from the parser to a table."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from tds.formats.kbest.lists import in_batches
from tds.meaning.document import NO_CLUES, Clues, in_context
from tds.meaning.sentence import Meaning
from tds.syntax.sentence import Sentence, by_document
from tds.syntax.universal_tags import is_punctuation
from tds.text.characters import on_one_line

from .rows import Row, document_fields

if TYPE_CHECKING:
    from .kinds import Question

_is_mark = lru_cache(1000)(is_punctuation)
_SENTENCES_AT_ONCE = 500


class Answer(NamedTuple):
    """The rows that were `found` in one sentence, which has so many `words` besides punctuation.

    While it has `clues`, its document has not been seen whole, and `found` is the question's draft.
    `document` and `number` count from 1, in the corpus and in the document. Whoever asked fills
    them in, since no worker can know them. Where a store is only counted in, one answer may stand
    for several `sentences`.
    """

    found: Any
    words: int
    source: str | None
    meta: Any
    page: int | None
    sent_id: str | None
    is_last: bool
    confidence: float | None
    is_first: bool = False
    clues: Clues | None = None
    document: int = 0
    number: int = 0
    sentences: int | None = None

    @classmethod
    def of(cls, data: Sequence[Any]) -> "Answer":
        """From JSON data."""
        own = cls(*data)
        return own._replace(clues=Clues.of(own.clues)) if own.clues else own

    def fields(self, taken: Iterable[str] = ()) -> Row:
        """Its document's fields."""
        return document_fields(self.source, self.meta, taken)

    def place(self, columns: Iterable[str]) -> Row:
        """Its document's fields and its own, as they stand before some `columns` in a table."""
        own: Row = {"page": self.page} if self.page else {}
        own |= {"sent_id": self.sent_id} if self.sent_id else {}
        own["sentence"] = self.number
        return self.fields({*own, *columns}) | own


def words_in(sentence: Sentence) -> int:
    """Those that are no punctuation."""
    return len(sentence.structure.tags) - sum(map(_is_mark, sentence.structure.tags))


def drafted(question: "Question", sentences: Iterable[Sentence]) -> Iterator[Answer]:
    """Each sentence's answer, as far as the sentence alone can give it."""
    for some in in_batches(map(Meaning, sentences), _SENTENCES_AT_ONCE):
        for meaning, found in zip(some, question.drafts(some), strict=True):
            sentence, at = meaning.sentence, meaning.sentence.located
            annotation = sentence.structure.annotation
            place = at.source, at.meta, at.page, annotation and annotation.sent_id, at.is_last
            clues = meaning.clues if question.needs_document else None
            if clues and question.format == "html":
                clues = clues._replace(text=on_one_line(at.text))
            yield Answer(found, words_in(sentence), *place, sentence.confidence, at.is_first, clues)


def _finished(question: "Question", document: Iterator[Answer]) -> Iterator[Answer]:
    if not (first := next(document)).clues:
        yield first
        yield from document
        return
    placed = in_context(chain([first], document), lambda answer: answer.clues or NO_CLUES)
    for some in in_batches(placed, _SENTENCES_AT_ONCE):
        rows = iter(question.finish([(each.found, own) for each, own in some if each.clues]))
        yield from (e._replace(found=next(rows), clues=None) if e.clues else e for e, _ in some)


def answers_in_batch(question: "Question", sentences: Sequence[Sentence]) -> list[Answer]:
    """A worker's part: the documents that lie wholly in its batch are finished here."""
    found: list[Answer] = []
    for own in map(list, by_document(drafted(question, sentences), lambda each: each.is_first)):
        found += _finished(question, iter(own)) if own[0].is_first and own[-1].is_last else own
    return found


def completed(question: "Question", answers: Iterable[Answer]) -> Iterator[Answer]:
    """The asker's part: the other documents are finished, and all are numbered."""
    last: Answer | None = None

    def is_first(answer: Answer) -> bool:
        nonlocal last
        before, last = last, answer
        return answer.is_first or (before is not None and before.is_last)

    for document, own in enumerate(by_document(answers, is_first), 1):
        for number, answer in enumerate(_finished(question, own), 1):
            yield Answer(*answer[:-3], document, number, answer.sentences)


def rows_of(answers: Iterable[Answer], columns: Iterable[str]) -> Iterator[Row]:
    """A row for each thing that was found, after its document's fields and its sentence's."""
    for answer in answers:
        if answer.found:
            start = answer.place({*columns, *answer.found[0]})
            yield from (start | each for each in answer.found)
