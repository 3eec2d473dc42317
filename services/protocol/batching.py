"""Cutting a run's input into batches of whole sentences, by size."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tds.formats.kbest.lists import KBestList
from tds.pipeline.data import Batch
from tds.text.sentences import RawSentence

from .sources import Input

_FIRST_TREE_WEIGHT = 6
"""A list's first tree shares nothing, so it costs about as much as this many of the others."""
_WORD_WEIGHT = 600
"""A word of raw text takes about as long as this many characters of a list."""


def _name(kbest: KBestList, names: Mapping[str, str]) -> str:
    return names.get(kbest.source or "", kbest.source or "")


def as_batch(sentences: Sequence[Input], names: Mapping[str, str] | None = None) -> Batch:
    """Some sentences as one batch."""
    lists, gold = [kbest for kbest, _ in sentences], [tree for _, tree in sentences if tree]
    return Batch(lists, gold, _name(lists[0], names) if names else "")


def cut_batches(
    sentences: Iterable[Input | None], size: int, names: Mapping[str, str] | None = None
) -> Iterator[Batch]:
    """Batches of about `size` characters. A None among the sentences ends a batch early, and
    with `names` so does a file of another name."""
    held: list[Input] = []
    weight = 0
    for sentence in sentences:
        if sentence is not None:
            if names and held and _name(held[-1][0], names) != _name(sentence[0], names):
                yield as_batch(held, names)
                held, weight = [], 0
            trees, gold = sentence[0].trees, sentence[1]
            held.append(sentence)
            weight += 100 + sum(map(len, trees)) + _FIRST_TREE_WEIGHT * sum(map(len, trees[:1]))
            weight += _FIRST_TREE_WEIGHT * len(gold.text) if gold else 0
            if isinstance(raw := sentence[0], RawSentence):
                weight += _WORD_WEIGHT * len(raw.bounds) // 2 + 10 * len(raw.text)
                weight += len(str(raw.meta)) if raw.meta else 0
        if held and (sentence is None or weight >= size):
            yield as_batch(held, names)
            held, weight = [], 0
    if held:
        yield as_batch(held, names)
