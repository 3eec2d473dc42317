"""The pipeline for texts in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from ..formats.files import StrPath
from ..formats.records import TextFileOptions
from ..pipeline.data import Batch
from ..pipeline.pool import in_pool
from ..pipeline.results import parses
from ..pipeline.run import run_batch
from ..pipeline.settings import PipelineSettings
from ..scoring.model import Model, as_parser, contents_of
from ..scoring.scorers import Scorers
from ..text.files import file_sentences
from ..text.sentences import (
    LINE_BREAKS,
    RawSentence,
    SentenceReader,
    given_sentences,
    lines_of,
    text_and_meta,
)
from ..trees.errors import InputError, TdsError, notice, require_many
from ..trees.parse import Parse
from .document import Document
from .forks import delaying_forks

_WORDS_A_BATCH = 2000
_SENTENCES_A_BATCH = 100
_WORDS_A_TEXT = 20
"""What a text counts for besides its words, so that a run of empty ones also fills a batch."""


@dataclass
class _Text:
    """One that has been split into sentences, or has failed to be."""

    source: str
    text: str = ""
    meta: Any = None
    sentences: list[RawSentence] = field(default_factory=list)
    error: TdsError | None = None


class Parser:
    """Parses raw text with a model that has an encoder, or its name or file; by default with `en`.

    It chooses among each sentence's likely trees, or its `k` best, or with `fuse` builds a tree
    from them. The other settings are those of `tds parse`. It can be pickled, and used from many
    threads at once.
    """

    def __init__(
        self,
        model: Model | StrPath | None = None,
        *,
        k: int | None = None,
        fuse: bool = False,
        device: str | None = None,
        line_breaks: str = "auto",
        tokenized: bool = False,
    ) -> None:
        if not (k is None or (isinstance(k, int) and k >= 1)) or line_breaks not in LINE_BREAKS:
            raise InputError(f"give a k from 1, and line_breaks from {LINE_BREAKS}")
        self.model = as_parser(model, device)
        self._scorers = Scorers(self.model)
        self._scorers.encoder()
        self._settings = PipelineSettings(
            ("parse",), (k,), fuse=fuse, is_text=True, confidence=True
        )
        self._line_breaks, self._tokenized = line_breaks, tokenized

    def __call__(self, text: str) -> Document:
        """One text's document."""
        if not isinstance(text, str):
            raise InputError(f"give one string, not a {type(text).__name__}; `pipe` takes many")
        (document,) = self._documents([self._split(text, "<text>")])
        return document

    def tokens(self, sentences: Iterable[Iterable[str]]) -> Document:
        """Sentences that are already split, each as a list of tokens. The document's text has a
        line for each, with single spaces between tokens."""
        require_many(sentences, "sentences")
        given = list(given_sentences(sentences, "<tokens>"))
        text = _Text("<tokens>", "\n".join(each.text for each in given), None, given)
        (document,) = self._documents([text])
        return document

    def pipe(
        self, texts: Iterable[str | tuple[str, Any]], *, jobs: int = 1, errors: str = "raise"
    ) -> Iterator[Document]:
        """A document for each text, or pair of a text and its `meta`, lazily and in order.

        `jobs` processes share the work. A bad text raises its error after the documents before it,
        or with `errors="report"` gives a warning and a document that has the `error`.
        """
        require_many(texts, "texts")
        if not isinstance(jobs, int) or jobs < 1 or errors not in ("raise", "report"):
            raise InputError('jobs must be at least 1, and errors "raise" or "report"')
        split = (self._split(item, f"<text {number}>") for number, item in enumerate(texts, 1))
        return self._documents(split, jobs, errors == "report")

    def _files(self, paths: Iterable[StrPath], options: TextFileOptions) -> Iterator[Parse]:
        """The sentences of some files of text or records, as they come."""
        segmenter = None if self._tokenized else contents_of(self.model).segmenter
        reader = SentenceReader(segmenter, self._line_breaks, notice)
        sentences = (each for path in paths for each in file_sentences(path, options, reader))
        while batch := list(islice(sentences, _SENTENCES_A_BATCH)):
            yield from _parse_batch(self._settings, Batch([*batch]), self._scorers)

    def _split(self, item: object, source: str) -> _Text:
        found = _Text(source)
        segmenter = None if self._tokenized else contents_of(self.model).segmenter
        try:
            if isinstance(item, tuple | list) and len(item) == 2:
                found.meta = item[1]
            found.text, _ = text_and_meta(item, source)
            reader = SentenceReader(segmenter, self._line_breaks, notice)
            found.sentences = list(reader.read(lines_of(found.text), source))
        except InputError as error:
            found.error = error
        return found

    def _documents(
        self, texts: Iterable[_Text], jobs: int = 1, report: bool = False
    ) -> Iterator[Document]:
        waiting, failures, done = deque[_Text](), list[Exception](), deque[Parse]()
        with self._run(_batches(texts, waiting, failures, report), jobs) as results:
            for batch in results:
                done += batch
                while waiting and len(waiting[0].sentences) <= len(done):
                    text = waiting.popleft()
                    if text.error:
                        notice(str(text.error), "bad text")
                    own = [done.popleft() for _ in text.sentences]
                    yield Document(text.text, own, text.source, text.meta, text.error)
        if failures:
            raise failures[0]

    def _run(
        self, batches: Iterator[Batch], jobs: int
    ) -> AbstractContextManager[Iterator[list[Parse]]]:
        work = partial(_parse_batch, self._settings)
        if jobs == 1:
            return nullcontext(work(batch, self._scorers) for batch in batches)
        return in_pool(work, batches, self._scorers, self._settings.scorers, jobs)


def _parse_batch(settings: PipelineSettings, batch: Batch, scorers: Scorers) -> list[Parse]:
    with delaying_forks():
        return parses(run_batch(batch, settings, scorers)) if batch.lists else []


def _batches(
    texts: Iterable[_Text], waiting: deque[_Text], failures: list[Exception], report: bool
) -> Iterator[Batch]:
    """Each text goes into `waiting` as it is read. An error ends the input, and goes into
    `failures` so that the texts before it are not lost."""
    batch, words = Batch([]), 0
    try:
        for text in texts:
            if text.error and not report:
                raise text.error
            waiting.append(text)
            for sentence in [*text.sentences, None]:
                batch.lists.extend(filter(None, [sentence]))
                words += 1 + len(sentence.bounds) // 2 if sentence else _WORDS_A_TEXT
                if words >= _WORDS_A_BATCH:
                    yield batch
                    batch, words = Batch([]), 0
    except Exception as error:
        failures.append(error)
    yield batch
