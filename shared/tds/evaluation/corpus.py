"""Evaluating one file of parses against another, with breakdowns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter
from typing import Any

from ..conversion.single import structure_of
from ..formats.files import Line, StrPath, expand_folders, read_lines, source_name
from ..formats.jsonl import from_json
from ..formats.treebank import TreeText, split_trees
from ..trees.errors import notice
from ..trees.forest import Forest, Node
from ..trees.labels import GOLD_TAGS, OF_GOLD, is_untagged, retagged, tally_forest, tally_warnings
from ..trees.structure import Structure
from .alignment import Place, check_same_words, ended_early, with_failures
from .metrics import (
    NO_MATCH,
    UNSPANNED,
    Counts,
    GoldStandard,
    Match,
    block_extents,
    brackets,
    match,
    span_offsets,
)

_LENGTHS = ((10, "1-10"), (20, "11-20"), (30, "21-30"), (40, "31-40"), (60, "41-60"))
_LONGEST = "61+"


@dataclass(frozen=True)
class Parse:
    """A sentence's TDS, with its phrase tree unless it was read as TDS alone."""

    structure: Structure
    place: Place = (None, None)
    has_tree: bool = False
    root: Node | None = None
    text: str | None = None
    """The tree as it was written, which is empty for a blank line."""
    tallies: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, tree: TreeText, function_tags: bool = False) -> "Parse":
        """Read and convert a tree."""
        forest = Forest(function_tags)
        root = tree.add_to(forest)
        return cls(
            structure_of(forest, root), tree[1:], True, root, tree.text, tally_forest(forest)
        )


def read_parses(
    paths: Iterable[StrPath], function_tags: bool = False, blanks: bool = False
) -> Iterator[Parse]:
    """Stream treebanks and TDS JSON Lines files, in any mixture. With `blanks`, a blank line among
    trees that have a line each is a parse with no text."""
    for path in expand_folders(paths):
        source, lines, seen = source_name(path), read_lines(path), list[Line]()
        for line in lines:
            seen.append(line)
            if line[1]:
                break
        if seen and seen[-1][1].startswith("{"):
            for number, text in chain(seen, lines):
                if text:
                    yield Parse(from_json(text, source, number), (source, number))
        else:
            for tree in split_trees(chain(seen, lines), source, blanks):
                blank = Parse(Structure((), (), None), tree[1:], True, text="")
                yield Parse.of(tree, function_tags) if tree.text else blank


def checked(parses: Iterable[Parse]) -> Iterator[Parse]:
    """Pass some parses on, and warn at their end if their labels are not Penn's."""
    tallies, count = Counter[str](), 0
    for parse in parses:
        tallies, count = tallies + parse.tallies if parse.tallies else tallies, count + 1
        yield parse
    for warning in tally_warnings(tallies, count):
        notice(warning)


def aligned(gold: Iterable[Parse], test: Iterable[Parse]) -> Iterator[tuple[Parse, Parse]]:
    """Pair two streams, checking that each pair has the same words. A test with placeholders for
    tags gets the gold's."""
    words = attrgetter("structure.words")
    pairs = with_failures(test, gold, lambda parse: parse.text == "", words, words)
    for number, (found, wanted) in enumerate(pairs, 1):
        if found is None:
            assert wanted is not None
            raise ended_early(number, "the test ends", wanted.structure.words, wanted.place)
        if wanted is None:
            raise ended_early(number, "the gold ends", found.structure.words, found.place)
        check_same_words(number, words(wanted), words(found), wanted.place, found.place)
        if found.text and is_untagged(found.structure.tags):
            found = Parse.of(TreeText(retagged(found.text, wanted.structure.tags), *found.place))
            found.tallies[GOLD_TAGS] += 1
        yield wanted, found


def _table() -> defaultdict[str, Match]:
    return defaultdict(Match)


@dataclass
class Evaluation:
    """Running totals: overall, by sentence length, by bracket label and by block category."""

    total: Counts = field(default_factory=Counts)
    by_length: dict[str, Counts] = field(
        default_factory=lambda: dict.fromkeys([*(name for _, name in _LENGTHS), _LONGEST], Counts())
    )
    by_label: defaultdict[str, Match] = field(default_factory=_table)
    by_category: defaultdict[str, Match] = field(default_factory=_table)
    has_trees: bool = True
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
            "tagging_accuracy": None if self.tallies[GOLD_TAGS] else self.tags.recall,
        }

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the figures."""
        return tally_warnings(self.tallies, self.total.sentences)

    def add(self, gold: Parse, test: Parse) -> Counts:
        """Count one sentence. Once any side lacks its phrase tree, F1 is not reported."""
        self.has_trees &= gold.has_tree and test.has_tree
        offsets = span_offsets(gold.structure.tags)
        both = gold.has_tree and test.has_tree
        spans = [brackets(side.root if both else None, offsets) for side in (gold, test)]
        counts = GoldStandard(gold.structure).counts(test.structure, match(*spans))
        self.total += counts
        self.exact += bool(test.structure.root) and len(set(counts.f1)) == 1
        counted = [pair for pair in enumerate(gold.structure.tags) if pair[1] not in UNSPANNED]
        self.tags = self.tags.plus(match(counted, enumerate(test.structure.tags)))
        self.tallies.update(test.tallies)
        self.tallies.update({OF_GOLD + key: count for key, count in gold.tallies.items()})
        words = len(gold.structure.words)
        self.by_length[next((name for most, name in _LENGTHS if words <= most), _LONGEST)] += counts
        _add_by(self.by_label, spans, lambda span: span[0])
        blocks = [
            [(str(block.derived), extent) for block, extent in block_extents(side.structure)]
            for side in (gold, test)
        ]
        _add_by(self.by_category, blocks, lambda block: block[0])
        if not self.has_trees:
            self.total = replace(self.total, f1=Match())
            self.by_length = {name: replace(c, f1=Match()) for name, c in self.by_length.items()}
            self.by_label.clear()
        return counts


def _add_by(
    table: defaultdict[str, Match], sides: Sequence[Sequence[Hashable]], key: Callable[[Any], str]
) -> None:
    groups: defaultdict[str, tuple[list[Hashable], list[Hashable]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate(sides):
        for item in items:
            groups[key(item)][side].append(item)
    for name, (gold, test) in groups.items():
        table[name] = table[name].plus(match(gold, test))
