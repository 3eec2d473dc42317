"""Keeping gold trees in step with the parses that they judge."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from ..core.errors import InputError, excerpt, notice
from ..formats.kbest.lists import BlankLine, KBestList
from ..formats.treebank import TreeText
from ..text.sentences import RawSentence
from ..trees.parse import Place
from ..trees.spelling import folded

T = TypeVar("T")
G = TypeVar("G")


def check_same_words(
    number: int, gold: Sequence[str], test: Sequence[str], gold_at: Place, test_at: Place
) -> None:
    """Refuse a pair of sentences that differ. A sentence with no parse matches any gold, even one
    that has only empty elements."""
    if test and not gold:
        raise InputError(f"the gold for sentence {number} has no words", *gold_at)
    if not test or gold == test:
        return
    pairs = zip_longest(map(folded, gold), map(folded, test))
    first = next((i for i, (a, b) in enumerate(pairs) if a != b), None)
    if first is not None:
        start = max(0, first - 20)
        texts = [excerpt(" ".join(words[start:]), 400) for words in (gold, test)]
        raise InputError(
            f"sentence {number} differs from the gold's at word {first + 1}; is a sentence "
            f"missing from one file? The gold is at {gold_at[0]}:{gold_at[1]}\n"
            f"  gold: {texts[0]}\n  here: {texts[1]}",
            *test_at,
        )


def ended_early(number: int, which: str, words: Sequence[str], place: Place) -> InputError:
    """The error for a sentence that only one of two files has."""
    text = excerpt(" ".join(words), 400)
    cause = (
        f"sentence {number} has no partner: {which} after {number - 1} sentences\n  here: {text}"
    )
    return InputError(cause, *place)


def with_failures(
    tests: Iterable[T],
    gold: Iterable[G],
    is_blank: Callable[[T], bool],
    test_words: Callable[[T], Sequence[str]],
    gold_words: Callable[[G], Sequence[str]],
) -> Iterator[tuple[T | None, G | None]]:
    """Two streams in pairs, with None where one has ended.

    A blank line is a failed parse if the tree after it is not the gold's next sentence, unless the
    file has had a blank line after every tree.
    """
    truths, blanks, failures, parted, adjacent = iter(gold), list[T](), 0, 0, False
    for place, test in enumerate(chain(tests, [None])):
        if test is not None and is_blank(test):
            blanks.append(test)
            continue
        truth, had = next(truths, None), bool(blanks)
        adjacent |= place > 0 and not had
        if parted > 1 and not adjacent:
            del blanks[:1]
        words = list(map(folded, test_words(test))) if blanks and test is not None else None
        while blanks and truth is not None and words not in ([], [*map(folded, gold_words(truth))]):
            yield blanks.pop(0), truth
            truth, failures, had = next(truths, None), failures + 1, False
        parted, blanks = parted + had, []
        if test is not None or truth is not None:
            yield test, truth
    if failures:
        notice(f"{failures:,} blank line(s) were taken as failed parses")


def with_gold(
    lists: Iterable[KBestList], gold: Iterable[TreeText]
) -> Iterator[tuple[KBestList, TreeText]]:
    """Pair each list with its gold tree, checking that they have the same words."""
    pairs = with_failures(
        lists,
        gold,
        lambda kbest: isinstance(kbest, BlankLine),
        lambda kbest: best.words() if (best := kbest.first_best()) else [],
        TreeText.words,
    )
    for number, (kbest, tree) in enumerate(pairs, 1):
        if kbest is None:
            assert tree is not None
            raise ended_early(number, "the lists end", tree.words(), tree[1:])
        best, place = kbest.first_best(), (kbest.source, kbest.line)
        words = best.words() if best else kbest.words if isinstance(kbest, RawSentence) else []
        if tree is None:
            raise ended_early(number, "the gold ends", words, place)
        check_same_words(number, tree.words(), words, tree[1:], place)
        yield kbest, tree
