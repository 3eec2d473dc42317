"""Putting a question to a corpus of any kind. Only text and records are parsed."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import Any

from tds.core.errors import notice
from tds.formats.files import InputPath, StrPath, expand_folders
from tds.formats.jsonl import from_json
from tds.formats.parses import read_parses
from tds.formats.placing import placed
from tds.formats.registry import PARSED, TextOptions, recognised
from tds.questions.answers import Answer, completed, drafted
from tds.questions.kinds import Question
from tds.questions.rows import Row
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.sentence import Sentence

from .plan import Plan
from .runner import LocalRunner, Runner
from .sources import Source
from .writing import Result

Item = StrPath | list[Sentence]
"""A file, a folder, or one document's sentences."""


def answers_of(results: Iterable[Result]) -> Iterator[Answer]:
    """Those of a run that was asked a question. Its notices are passed on."""
    for result in results:
        for each in result.notices:
            notice(*each)
        yield from result.answers


def _with_formats(corpus: Iterable[Item], options: TextOptions) -> Iterator[Any]:
    for item in corpus:
        if isinstance(item, list):
            yield item
        else:
            yield from (recognised(path, options) for path in expand_folders([item]))


def _kind(item: InputPath | list[Sentence]) -> str:
    return "documents" if isinstance(item, list) else "parses" if item.format in PARSED else "text"


def ask(
    corpus: Iterable[Item],
    question: Question,
    options: TextOptions,
    planned: Callable[[], tuple[Plan, Scorers]],
    runner: Runner,
    is_followed: bool = False,
) -> Generator[Row, None, None]:
    """A question's table. Text is answered where it is parsed, and `planned` loads the model only
    if there is some. Closing the rows ends any pool of processes."""

    def answers() -> Generator[Answer, None, None]:
        items = _with_formats(corpus, options)
        files = list(items) if isinstance(corpus, list) else []
        kinds = set(map(_kind, files))
        for kind, same in groupby(files or items, _kind):
            if kind == "documents":
                yield from drafted(question, (each for own in same for each in placed(own)))
            elif kind == "parses":
                for path in same:
                    ready = question.stored(path) if path.format == "store" else None
                    found = read_parses([path], True, False, question.needs_document, options)
                    yield from ready or drafted(question, placed(found))
            else:
                source = Source(list(same), text=options, is_followed=is_followed)
                (plan, scorers), own = planned(), replace(question, is_part=len(kinds) > 1)
                with runner.results(replace(plan, question=own), scorers, source) as results:
                    yield from answers_of(results)

    with closing(answers()) as found:
        yield from question.rows(completed(question, found))


def parses_of(
    paths: Iterable[StrPath],
    options: TextOptions,
    planned: Callable[[], tuple[Plan, Scorers]],
    is_wanted: Callable[[str, object], bool] | None = None,
) -> Iterator[Sentence]:
    """The sentences of the same files, of which text is parsed here as it is needed. A store passes
    over the documents whose source and fields are not wanted."""
    for path in (recognised(each, options) for each in expand_folders(paths)):
        if path.format == "store":
            from tds.formats.store.reading import stored_sentences

            yield from stored_sentences(path, True, is_wanted)
            continue
        if path.format in PARSED:
            yield from read_parses([path], function_tags=True, options=options)
            continue
        with LocalRunner().results(*planned(), Source([path], text=options)) as results:
            yield from (from_json(line) for result in results for line in result.documents)
