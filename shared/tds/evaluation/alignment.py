"""Keeping gold trees in step with the parses that they judge."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from ..formats.kbest.lists import KBestList
from ..formats.treebank import TreeText
from ..text.passages import Passage
from ..trees.errors import InputError, excerpt
from ..trees.spelling import folded

Place = tuple[str | None, int | None]


def check_same_words(
    number: int, gold: Sequence[str], test: Sequence[str], gold_at: Place, test_at: Place
) -> None:
    """Refuse a pair of sentences that differ. A sentence with no parse matches any gold."""
    if not gold:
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


def with_gold(
    lists: Iterable[KBestList], gold: Iterable[TreeText]
) -> Iterator[tuple[KBestList, TreeText]]:
    """Pair each list with its gold tree, checking that they have the same words."""
    for number, (kbest, tree) in enumerate(zip_longest(lists, gold), 1):
        if kbest is None:
            raise ended_early(number, "the lists end", tree.words(), tree[1:])
        best, place = kbest.first_best(), (kbest.source, kbest.line)
        words = best.words() if best else kbest.words if isinstance(kbest, Passage) else []
        if tree is None:
            raise ended_early(number, "the gold ends", words, place)
        check_same_words(number, tree.words(), words, tree[1:], place)
        yield kbest, tree
