"""Keeping gold trees in step with the parses that they judge."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from tds.core.errors import InputError, excerpt, notice
from tds.formats.kbest.lists import BlankLine, KBestList
from tds.formats.kbest.unread import UnreadLists
from tds.syntax.sentence import Place
from tds.syntax.spelling import folded
from tds.syntax.tree_text import TreeText
from tds.text.sentences import RawSentence

T = TypeVar("T")
G = TypeVar("G")
L = TypeVar("L", bound=KBestList | RawSentence)
PlacedWords = tuple[Sequence[str], Place]
"""Its words, and where it is."""


def check_same_words(number: int, wanted: PlacedWords, found: PlacedWords) -> None:
    """Refuse a pair of sentences that differ. A sentence with no parse matches any gold, even one
    that has only empty elements."""
    (gold, gold_at), (test, test_at) = wanted, found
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


def _alone(number: int, which: str, sentence: PlacedWords) -> InputError:
    cause = f"sentence {number} has no partner: {which} after {number - 1} sentences"
    return InputError(f"{cause}\n  here: {excerpt(' '.join(sentence[0]), 400)}", *sentence[1])


def in_step(
    tests: Iterable[T],
    gold: Iterable[G],
    is_blank: Callable[[T], bool],
    of_test: Callable[[T], PlacedWords],
    of_gold: Callable[[G], PlacedWords],
    test_ends: str = "the test ends",
    done: int = 0,
) -> Iterator[tuple[T, G]]:
    """Two streams in pairs. Neither may end before the other. So many pairs are `done`.

    A blank line is a failed parse if the tree after it is not the gold's next sentence, unless the
    file has had a blank line after every tree.
    """
    trees = done
    truths, blanks, failures, parted, adjacent = iter(gold), list[T](), 0, 0, done > 1
    for place, test in enumerate(chain(tests, [None])):
        if test is not None and is_blank(test):
            blanks.append(test)
            continue
        truth, had = next(truths, None), bool(blanks)
        adjacent |= place > 0 and not had
        if parted > 1 and not adjacent:
            del blanks[:1]
        words = list(map(folded, of_test(test)[0])) if blanks and test is not None else None
        while blanks and truth is not None and words not in ([], [*map(folded, of_gold(truth)[0])]):
            yield blanks.pop(0), truth
            truth, failures, had = next(truths, None), failures + 1, False
        parted, blanks = parted + had, []
        trees += 1
        if test is not None and truth is not None:
            yield test, truth
        elif test is not None:
            raise _alone(trees + failures, "the gold ends", of_test(test))
        elif truth is not None:
            raise _alone(trees + failures, test_ends, of_gold(truth))
    if failures:
        notice(f"{failures:,} blank line(s) were taken as failed parses")


def _of_list(kbest: KBestList | RawSentence) -> PlacedWords:
    if isinstance(kbest, RawSentence):
        return kbest.words, (kbest.source, kbest.line)
    return best.words() if (best := kbest.first_best()) else [], (kbest.source, kbest.line)


def _of_tree(tree: TreeText) -> PlacedWords:
    return tree.words(), tree[1:]


def check_list(number: int, kbest: KBestList | RawSentence, tree: TreeText) -> None:
    """Refuse a list that has other words than its gold."""
    check_same_words(number, _of_tree(tree), _of_list(kbest))


def with_gold(
    lists: Iterable[L], gold: Iterable[TreeText], done: int = 0
) -> Iterator[tuple[L, TreeText]]:
    """Pair each list with its gold tree, checking that they have the same words."""
    how = lambda kbest: isinstance(kbest, BlankLine), _of_list, _of_tree, "the lists end", done
    for number, (kbest, tree) in enumerate(in_step(lists, gold, *how), done + 1):
        check_list(number, kbest, tree)
        yield kbest, tree


def cut_with_gold(
    items: Iterable[KBestList | UnreadLists], gold: Iterable[TreeText]
) -> Iterator[tuple[KBestList | UnreadLists, TreeText | list[TreeText]]]:
    """The same, but unread lists get as many trees as they are, and whoever reads them checks."""
    done, waiting, truths = 0, iter(items), iter(gold)
    for item in waiting:
        trees = list(islice(truths, item.lists)) if isinstance(item, UnreadLists) else []
        if not isinstance(item, UnreadLists) or len(trees) < item.lists:
            waiting, truths = chain([item], waiting), chain(trees, truths)
            break
        yield item._replace(number=done + 1), trees
        done += item.lists
    read = (each.read() if isinstance(each, UnreadLists) else [each] for each in waiting)
    yield from with_gold(chain.from_iterable(read), truths, done)
