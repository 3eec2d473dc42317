"""The pipeline for texts in memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tds.core.errors import InputError, notice, require_many
from tds.formats.files import StrPath
from tds.formats.registry import TextOptions
from tds.pipeline.as_a_guest import at_work
from tds.pipeline.batching import InputBatch, Item, cut_batches
from tds.pipeline.options import ScoringOptions
from tds.pipeline.plan import Plan
from tds.pipeline.planning import make_plan
from tds.pipeline.results import sentences_in, written_lists
from tds.pipeline.runner import LocalRunner, outcome_of
from tds.pipeline.sources import cut_to_size
from tds.ranking.scoring.model import Model, as_parser
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.sentence import Sentence
from tds.text.passages import lines_of, named_texts, passages, text_and_meta, whole_text
from tds.text.sentences import given_sentences, sentences_of

from .document import Document

_TEXTS_A_BATCH = 128
"""At most, so that a stream of short texts is not read far ahead."""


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
        self.model = as_parser(model, device)
        self.text_options = TextOptions(tokenized, line_breaks)
        scoring = ScoringOptions(self.model, k=k, fuse=fuse)
        self.plan, self.scorers = make_plan(
            scoring, self.text_options, documents=True, lists=k is not None
        )

    def __call__(self, text: str) -> Document:
        """One text's document."""
        if not isinstance(text, str):
            raise InputError(f"give one string, not a {type(text).__name__}; `pipe` takes many")
        (document,) = self._documents([("<text>", text)], LocalRunner(), False)
        return document

    def tokens(self, sentences: Iterable[Iterable[str]]) -> Document:
        """Sentences that are already split, each as a list of tokens. The document's text has a
        line for each, with single spaces between tokens."""
        require_many(sentences, "sentences")
        given = list(given_sentences(sentences, "<tokens>"))
        text = "\n".join(each.text for each in given)
        return Document(text, list(self._parses(given, LocalRunner())), "<tokens>")

    def sentence_starts(self, text: str) -> list[int]:
        """Where a text's sentences begin. Nothing is parsed."""
        segmenter, breaks = self.scorers.segmenter(self.plan.tokenized), self.plan.line_breaks
        found = passages(lines_of(text), whole_text("<text>"), self.plan.breaks)
        return [raw.start for each in found for raw in sentences_of(each, segmenter, breaks)]

    def pipe(
        self, texts: Iterable[str | tuple[str, Any]], *, jobs: int = 1, errors: str = "raise"
    ) -> Iterator[Document]:
        """A document for each text, or pair of a text and its `meta`, lazily and in order. A
        mapping's keys name its texts.

        `jobs` processes share the work. A bad text raises its error after the documents before it,
        or with `errors="report"` gives a warning and a document that has the `error`.
        """
        require_many(texts, "texts")
        if errors not in ("raise", "report"):
            raise InputError('errors must be "raise" or "report"')
        return self._documents(named_texts(texts), LocalRunner(jobs), errors == "report")

    def _documents(
        self, named: Iterable[tuple[str, object]], runner: LocalRunner, reports: bool
    ) -> Iterator[Document]:
        """Even a text with no sentence gives a blank one, so each is known by its last."""
        waiting, held = deque[tuple[Document, bool]](), list[Sentence]()

        def items() -> Iterator[Item | None]:
            for number, (source, item) in enumerate(named, 1):
                is_pair = isinstance(item, tuple | list) and len(item) == 2
                empty = Document("", (), source, item[1] if is_pair else None)  # type: ignore[index]
                try:
                    empty.text = text_and_meta(item, source)[0]
                    found = list(
                        passages(lines_of(empty.text), whole_text(source), self.plan.breaks)
                    )
                except InputError as error:
                    if not reports:
                        raise
                    empty.error, found = error, [whole_text(source)._replace(after="")]
                is_blank = not (found[0].text or (self.plan.tokenized and empty.text))
                waiting.append((empty, is_blank or bool(empty.error)))
                segmenter = self.scorers.segmenter(self.plan.tokenized)
                yield from cut_to_size(found, segmenter, self.plan, runner.batch_size)
                if number % _TEXTS_A_BATCH == 0:
                    yield None

        for parse in self._parses(items(), runner):
            held.append(parse)
            if parse.located.is_last:
                (empty, is_blank), own, held = waiting.popleft(), held, []
                if empty.error:
                    notice(str(empty.error), "bad text")
                yield empty if is_blank else Document(empty.text, own, empty.source, empty.meta)

    def _parses(self, items: Iterable[Item | None], runner: LocalRunner) -> Iterator[Sentence]:
        batches = cut_batches(
            (None if item is None else (item, None) for item in items), runner.batch_size
        )
        work = partial(_parsed, self.plan)
        with runner.map(work, batches, self.plan, self.scorers) as results:
            for found, notices in results:
                for each in notices:
                    notice(*each)
                yield from found


def _parsed(
    plan: Plan, batch: InputBatch, scorers: Scorers
) -> tuple[list[Sentence], list[tuple[str, str]]]:
    with at_work():
        found = sentences_in(outcome := outcome_of(batch, plan, scorers))
    if plan.lists:
        lists = (zip(e.trees, e.scores or (), strict=True) for e in written_lists(outcome))
        found = [replace(parse, rivals=list(own)) for parse, own in zip(found, lists, strict=True)]
    return found, outcome.batch.notices
