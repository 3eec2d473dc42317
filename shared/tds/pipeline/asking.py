"""Putting a question to a corpus of any kind. Only text and records are parsed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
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


def of_parses(parses: Iterable[Parse], question: Mapping[str, Any]) -> Iterator[Answer]:
    """The answers for sentences that have their trees."""
    asked, last = question_of(question), -1
    for number, parse in placed(parses):
        yield answer_of(asked, parse)._replace(is_first=number != last)
        last = number


def of_files(
    paths: Iterable[StrPath],
    question: Mapping[str, Any],
    options: TextOptions,
    planned: Callable[[], tuple[Plan, Scorers]],
    runner: Runner,
    is_followed: bool = False,
) -> Iterator[Answer]:
    """Text is answered where it is parsed. The model is loaded, by `planned`, only if there is
    some."""

    def of_text(files: list[InputPath]) -> Iterator[Answer]:
        source, last = Source(files, text=options, is_followed=is_followed), None
        with runner.results(*planned(), source) as results:
            for result in results:
                for each in result.notices:
                    notice(*each)
                for answer in map(Answer._make, result.answers):
                    is_first = not last or last.is_last or last.source != answer.source
                    yield (last := answer._replace(is_first=is_first))

    files = (recognised(path, options) for path in expand_folders(paths))
    for is_parsed, same in groupby(files, lambda path: path.format in PARSED):
        if is_parsed:
            parses = read_parses(same, True, probabilities=question["kind"] == "extract")
            yield from of_parses(parses, question)
        else:
            yield from of_text(list(same))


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
