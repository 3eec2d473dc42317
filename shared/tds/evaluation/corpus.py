"""Evaluating one file of parses against another, with breakdowns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

from tds.conversion.mending import as_scored
from tds.conversion.single import convert_tree
from tds.core.errors import InputError
from tds.syntax.labels import GOLD_TAGS, OF_GOLD, is_untagged, tally_tree, tally_warnings
from tds.syntax.sentence import Sentence

from .alignment import check_same_words, in_step
from .metrics import (
    NO_MATCH,
    UNSPANNED,
    Counts,
    GoldStandard,
    Match,
    block_extents,
    brackets,
    lenient_brackets,
    match,
    span_offsets,
)

_LENGTHS = ((10, "1-10"), (20, "11-20"), (30, "21-30"), (40, "31-40"), (60, "41-60"))
_UNTAGGED = UNSPANNED | {"PUNCT"}
_LONGEST = "61+"
_BROKEN_WORDS = 2
"""`XX` is also the tag of a broken word, and a sentence this short may have no other."""


def aligned(
    gold: Iterable[Sentence], test: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    """Pair two streams, checking that each pair has the same words. Empty pairs are left out."""
    sentence = attrgetter("structure.words", "place")
    pairs = in_step(test, gold, lambda parse: parse.written == "", sentence, sentence)
    for number, (found, wanted) in enumerate(pairs, 1):
        check_same_words(number, sentence(wanted), sentence(found))
        if wanted.structure.words:
            yield wanted, found


def with_gold_tags(gold: Sentence, test: Sentence) -> Sentence:
    """The test, with the gold's tags if its tree has only placeholders for them."""
    if test.tree and is_untagged(test.tree.tags):
        if gold.structure.annotation and len(test.tree.tags) <= _BROKEN_WORDS:
            return test
        if gold.structure.annotation:
            raise InputError(
                "its tags are placeholders, and UD gold has none of Penn's", *test.place
            )
        return convert_tree(test.tree._replace(tags=gold.structure.tags))
    return test


def _table() -> defaultdict[str, Match]:
    return defaultdict(Match)


@dataclass
class Evaluation:
    """Running totals: overall, by sentence length, by bracket label and by block category."""

    lenient: bool = False
    breaks_down: bool = True
    total: Counts = field(default_factory=Counts)
    by_length: dict[str, Counts] = field(
        default_factory=lambda: dict.fromkeys([*(name for _, name in _LENGTHS), _LONGEST], Counts())
    )
    by_label: defaultdict[str, Match] = field(default_factory=_table)
    by_category: defaultdict[str, Match] = field(default_factory=_table)
    has_trees: bool = True
    has_one_tag_set: bool = True
    exact: int = 0
    tags: Match = NO_MATCH
    tallies: Counter[str] = field(default_factory=Counter)

    @property
    def details(self) -> dict[str, float | None]:
        """Bracket precision and recall, exact match and tagging accuracy, as percentages. Tags
        are counted as evalb counts them, without punctuation."""
        found, sentences = self.total.f1, self.total.sentences
        return {
            "precision": 100 * found.matched / found.test if found.test else None,
            "recall": found.recall,
            "exact_match": 100 * self.exact / sentences if self.has_trees and sentences else None,
            "tagging_accuracy": self.tags.recall
            if self.has_one_tag_set and not self.tallies[GOLD_TAGS]
            else None,
        }

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the figures."""
        return tally_warnings(self.tallies, self.total.sentences)

    def add(self, gold: Sentence, test: Sentence) -> Counts:
        """Count one sentence. Once any side lacks its phrase tree, F1 is not reported."""
        given, test = test, with_gold_tags(gold, test)
        self.tallies[GOLD_TAGS] += test is not given
        gold, test = (replace(each, structure=as_scored(each.structure)) for each in (gold, test))
        both = gold.tree is not None and test.tree is not None
        self.has_trees &= both
        is_alike = bool(gold.structure.annotation) == bool(test.structure.annotation)
        self.has_one_tag_set &= is_alike or not test.structure.words
        offsets = span_offsets(gold.structure.tags)
        spans = [brackets(side.root() if both else None, offsets) for side in (gold, test)]
        spans = list(map(lenient_brackets, spans)) if self.lenient else spans
        counts = GoldStandard(gold.structure).counts(test.structure, match(*spans))
        self.total += counts
        self.exact += bool(test.structure.root) and len(set(counts.f1)) == 1
        counted = [p for p in enumerate(gold.structure.tags) if p[1] not in _UNTAGGED]
        self.tags = self.tags.plus(match(counted, enumerate(test.structure.tags)))
        for whose, side in ("", test), (OF_GOLD, gold):
            self.tallies.update(whose + key for key in (tally_tree(side.tree) if side.tree else ()))
        if self.breaks_down:
            self._break_down(gold, test, spans, counts)
        if not self.has_trees:
            self.total = replace(self.total, f1=Match())
            self.by_length = {name: replace(c, f1=Match()) for name, c in self.by_length.items()}
            self.by_label.clear()
        return counts

    def _break_down(self, gold: Sentence, test: Sentence, spans: list[Any], counts: Counts) -> None:
        words = len(gold.structure.words)
        self.by_length[next((name for most, name in _LENGTHS if words <= most), _LONGEST)] += counts
        _add_by(self.by_label, spans, lambda span: span[0])
        blocks = [
            [(str(block.derived), extent) for block, extent in block_extents(side.structure)]
            for side in (gold, test)
        ]
        _add_by(self.by_category, blocks, lambda block: block[0])


def _add_by(
    table: defaultdict[str, Match], sides: Sequence[Sequence[Hashable]], key: Callable[[Any], str]
) -> None:
    groups: defaultdict[str, tuple[list[Hashable], list[Hashable]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate(sides):
        for item in items:
            groups[key(item)][side].append(item)
    for name, (gold, test) in groups.items():
        table[name] = table[name].plus(match(gold, test))
