"""Cutting a run's input into batches, by size, and reading a batch."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tds.core.errors import collecting_notices
from tds.evaluation.alignment import check_list
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.unread import UnreadLists
from tds.syntax.tree_text import TreeText
from tds.text.passages import Passage
from tds.text.sentences import RawSentence, sentences_of

from .data import Batch

if TYPE_CHECKING:
    from tds.text.segmenter import Segmenter

_FIRST_TREE_WEIGHT = 6
"""A list's first tree shares nothing, so it costs about as much as this many of the others."""
TEXT_WEIGHT = 80
"""A character of raw text takes about as long as this many of a list."""
_RECORD_WEIGHT = 800

Item = KBestList | RawSentence | UnreadLists | Passage
"""A sentence that has been read, or a stretch of input that is left for a worker to read."""
Input = tuple[Item, TreeText | list[TreeText] | None]
"""With its gold tree, or those of its unread lists."""


def _trees(gold: TreeText | list[TreeText] | None) -> list[TreeText]:
    return gold if isinstance(gold, list) else [gold] if gold else []


@dataclass(frozen=True)
class InputBatch:
    """Some input, as it was cut. `names` has its files' names by their source, if each file has a
    result of its own. `notices` came of any reading so far."""

    items: list[Item]
    gold: list[TreeText] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    notices: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, inputs: list[Input], names: Mapping[str, str]) -> "InputBatch":
        """Of the `names`, it keeps those that it needs."""
        sources = dict.fromkeys(item.source for item, _ in inputs if item.source in names)
        own = {source: names[source] for source in sources if source}
        return cls(
            [item for item, _ in inputs], [t for _, gold in inputs for t in _trees(gold)], own
        )

    def read(self, segmenter: "Segmenter | None" = None, breaks: str = "auto") -> Batch:
        """Its sentences."""
        lists, raw = list[KBestList](), list[RawSentence]()
        with collecting_notices() as notices:
            for item in self.items:
                if isinstance(item, Passage):
                    raw += sentences_of(item, segmenter, breaks)
                elif isinstance(item, RawSentence):
                    raw.append(item)
                elif isinstance(item, UnreadLists):
                    for number, kbest in enumerate(item.read(), item.number):
                        if self.gold:
                            check_list(number, kbest, self.gold[len(lists)])
                        lists.append(kbest)
                else:
                    lists.append(item)
        return Batch(lists, raw, self.gold, self.names, self.notices + notices)


def weight_of(item: Item) -> int:
    """About how much work it is, in characters of a list's later trees."""
    if isinstance(item, Passage | RawSentence):
        return _RECORD_WEIGHT + TEXT_WEIGHT * len(item.text) + len(str(item.meta or ""))
    if isinstance(item, UnreadLists):  # Its stretch fills a batch, unless its file ends.
        return len(item.data) * (4 + _FIRST_TREE_WEIGHT * item.lists // (item.candidates or 1)) // 3
    return 100 + sum(map(len, item.trees)) + _FIRST_TREE_WEIGHT * sum(map(len, item.trees[:1]))


def cut_batches(
    inputs: Iterable[Input | None], size: int, names: Mapping[str, str] | None = None
) -> Iterator[InputBatch]:
    """Batches of about some `size`. A None among the inputs ends a batch early, and so does an
    error, which is raised after it."""
    held: list[Input] = []
    weight = 0
    try:
        for each in inputs:
            if each is not None:
                held.append(each)
                characters = sum([len(tree.text) for tree in _trees(each[1])])
                weight += weight_of(each[0]) + _FIRST_TREE_WEIGHT * characters
            if held and (each is None or weight >= size):
                batch, held, weight = InputBatch.of(held, names or {}), [], 0
                yield batch
    except Exception:
        if held:
            yield InputBatch.of(held, names or {})
        raise
    if held:
        yield InputBatch.of(held, names or {})
