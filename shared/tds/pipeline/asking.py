"""Putting a question to a corpus of any kind. Only text and records are parsed."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import groupby
from typing import Any

from ..conversion.placing import placed
from ..conversion.reading import read_parses
from ..core.errors import notice
from ..corpus.questions import Answer, answer_of, question_of
from ..formats.files import InputPath, StrPath, expand_folders
from ..formats.jsonl import from_json
from ..formats.registry import PARSED, TextOptions, recognised
from ..scoring.scorers import Scorers
from ..trees.parse import Parse
from .plan import Plan
from .runner import LocalRunner, Runner
from .sources import Source
from .writing import Result

Item = StrPath | list[Parse]
"""A file, a folder, or one document's sentences."""
Opening = tuple[Answer, bool]
"""An answer, and whether it is its document's first."""


def _of_parses(parses: Iterable[Parse], question: Mapping[str, Any]) -> Iterator[Opening]:
    asked, last = question_of(question), -1
    for number, parse in placed(parses):
        yield answer_of(asked, parse), number != last
        last = number


def _of_results(results: Iterable[Result]) -> Iterator[Opening]:
    last = None
    for result in results:
        for each in result.notices:
            notice(*each)
        for answer in map(Answer._make, result.answers):
            yield answer, not last or last.is_last or last.source != answer.source
            last = answer


def _with_formats(corpus: Iterable[Item], options: TextOptions) -> Iterator[Any]:
    for item in corpus:
        if isinstance(item, list):
            yield item
        else:
            yield from (recognised(path, options) for path in expand_folders([item]))


def _kind(item: InputPath | list[Parse]) -> str:
    return "documents" if isinstance(item, list) else "parses" if item.format in PARSED else "text"


def ask(
    corpus: Iterable[Item],
    question: Mapping[str, Any],
    options: TextOptions,
    planned: Callable[[], tuple[Plan, Scorers]],
    runner: Runner,
    is_followed: bool = False,
) -> Generator[Answer, None, None]:
    """Text is answered where it is parsed. The model is loaded, by `planned`, only if there is
    some. Closing the answers ends any pool of processes."""

    def answers() -> Generator[Opening, None, None]:
        for kind, same in groupby(_with_formats(corpus, options), _kind):
            if kind == "documents":
                yield from (answer for parses in same for answer in _of_parses(parses, question))
            elif kind == "parses":
                parses = read_parses(same, True, probabilities=question["kind"] == "extract")
                yield from _of_parses(parses, question)
            else:
                source = Source(list(same), text=options, is_followed=is_followed)
                with runner.results(*planned(), source) as results:
                    yield from _of_results(results)

    document = number = 0
    with closing(answers()) as found:
        for answer, is_first in found:
            document, number = document + is_first, 1 if is_first else number + 1
            yield answer._replace(document=document, number=number)


def parses_of(
    paths: Iterable[StrPath], options: TextOptions, planned: Callable[[], tuple[Plan, Scorers]]
) -> Iterator[Parse]:
    """The sentences of the same files, of which text is parsed here as it is needed."""
    for path in (recognised(each, options) for each in expand_folders(paths)):
        if path.format in PARSED:
            yield from read_parses([path], function_tags=True)
            continue
        with LocalRunner().results(*planned(), Source([path], text=options)) as results:
            yield from (from_json(line) for result in results for line in result.documents)
