"""What questions put into a store, and how they get their answers out of one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from tds.formats import flat
from tds.formats.files import StrPath, source_name
from tds.formats.store.database import naming_damage
from tds.formats.store.reading import Stretch, stretches
from tds.formats.store.rows import mention_values, proposition_values
from tds.text.characters import on_one_line

from .answers import Answer, words_in
from .kinds import Entities, Extract, Listing, Search
from .row_tests import RowTest
from .rows import Row

if TYPE_CHECKING:
    from tds.meaning.document import Context
    from tds.meaning.sentence import Meaning

_OF_A_SENTENCE = {"sentence", "page", "confidence"}
_NOT_PLAIN = {"adjuncts", "negated", "offsets", "sentence_text"}
"""SQL has these in another form than a row does."""


def kept_draft(meaning: "Meaning") -> Any:
    """What a sentence alone tells of its `Stored`."""
    sentence, at = meaning.sentence, meaning.sentence.located
    sure = round(10_000 * (sentence.confidence or 0))
    values = at.start, at.text, at.page, words_in(sentence), sure, at.before, at.after
    record = flat.word_columns(sentence) | flat.phrase_columns(sentence)
    record |= flat.block_columns(sentence) | flat.frame_columns(meaning.frames)
    record |= flat.probability_columns(sentence.probabilities)
    return values, *(each.drafts([meaning])[0] for each in (Extract(), Entities())), record


def kept(draft: Any, context: "Context") -> Any:
    """The `Stored` itself, as JSON data."""
    values, claims, places, record = draft
    [rows], [mentions] = (
        Extract().finish([(claims, context)]),
        Entities().finish([(places, context)]),
    )
    return (
        values,
        [proposition_values(row, values[0]) for row in rows],
        [mention_values(row, *values[:2]) for row in mentions],
        flat.in_its_context(record, context),
    )


def _answers(
    question: Listing,
    path: StrPath,
    found: Callable[[Stretch], Iterable[tuple[int, Row]]],
    tests: Iterable[Callable[[Any], bool]] = (),
) -> Iterator[Answer]:
    """Where nothing is asked of single sentences, one answer stands for a document's."""
    is_merged = question.read is not None and _OF_A_SENTENCE.isdisjoint(question.read)
    with naming_damage(path):
        for stretch in stretches(path, tests):
            parts, rows = stretch.parts, defaultdict[int, list[Row]](list)
            owners = [number for number, part in enumerate(parts) for _ in range(part.size)]
            for sentence, row in found(stretch):
                rows[owners[sentence] if is_merged else sentence].append(row)
            words = stretch.values("words") if question.by else [0] * len(owners)
            pages = [] if is_merged else stretch.values("page")
            starts = accumulate((part.size for part in parts), initial=0)
            for number, (part, start) in enumerate(zip(parts, starts, strict=False)):
                end, whole = start + part.size, (part.source, part.meta, None, None, part.is_last)
                if is_merged:
                    own = words[start:end]
                    how = part.is_first, None, 0, 0, len(own) - own.count(0)
                    yield Answer(rows[number], sum(own), *whole, None, *how)
                    continue
                for at in range(start, end):
                    is_last = part.is_last and at == end - 1
                    more = stretch.confidences[at], part.is_first and at == start
                    yield Answer(rows[at], words[at], *part[:2], pages[at], None, is_last, *more)


def _fields(question: Listing) -> list[str]:
    read = question.read
    return [name for name in question.columns if read is None or name in read]


def _passing(name: str, tests: Sequence[RowTest]) -> Callable[[Any], bool]:
    return lru_cache(10_000)(lambda value: all(test({name: value}) for test in tests))


def ready_answers(question: Listing, path: StrPath, view: str) -> Iterator[Answer]:
    """From rows that are kept as they are. SQL drops those that fail a test, which is far quicker
    than to make them first."""
    fields, tests = _fields(question), question.tests
    plain = ({test.name for test in tests} & {*fields}) - _NOT_PLAIN
    passing = {
        name: _passing(name, [each for each in tests if each.name == name]) for name in plain
    }

    def found(stretch: Stretch) -> Iterator[tuple[int, Row]]:
        for sentence, row in stretch.rows(
            view, [n for n in fields if n != "sentence_text"], passing
        ):
            if "sentence_text" in fields:
                row["sentence_text"] = on_one_line(stretch.texts[sentence][0])
            yield sentence, stretch.decoded(sentence, row)

    return _answers(question, path, found, passing.values())


def searched_answers(question: Search, path: StrPath) -> Iterator[Answer]:
    """Only a sentence that a page will draw becomes an object."""

    def found(stretch: Stretch) -> list[tuple[int, Row]]:
        given = stretch.columns, lambda: stretch.texts, lambda: stretch.confidences
        rows = question.matcher.rows(*given, _fields(question))
        if question.format == "html":
            from .outlines import outline

            drawn = {n: outline(stretch.sentence(n, source_name(path), False)) for n in dict(rows)}
            return [(number, row | {"outline": drawn[number]}) for number, row in rows]
        return rows

    return _answers(question, path, found)
