"""Evaluating one file of parses against another, with breakdowns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

from ..conversion.single import structure_of
from ..formats.files import StrPath, expand_folders, read_lines, source_name
from ..formats.jsonl import from_json
from ..formats.treebank import TreeText, split_trees
from ..trees.forest import Forest, Node
from ..trees.structure import Structure
from .alignment import Place, check_same_words, ended_early
from .metrics import Counts, GoldStandard, Match, block_extents, brackets, match, span_offsets

_LENGTHS = ((10, "1-10"), (20, "11-20"), (30, "21-30"), (40, "31-40"), (60, "41-60"))
_LONGEST = "61+"


@dataclass(frozen=True)
class Parse:
    """A sentence's TDS, with its phrase tree unless it was read as TDS alone."""

    structure: Structure
    place: Place = (None, None)
    has_tree: bool = False
    root: Node | None = None

    @classmethod
    def of(cls, tree: TreeText, function_tags: bool = False) -> "Parse":
        """Read and convert a tree."""
        forest = Forest(function_tags)
        root = tree.add_to(forest)
        return cls(structure_of(forest, root), tree[1:], True, root)


def read_parses(paths: Iterable[StrPath], function_tags: bool = False) -> Iterator[Parse]:
    """Stream treebanks and TDS JSON Lines files, in any mixture."""
    for path in expand_folders(paths):
        source, lines = source_name(path), read_lines(path)
        first = next((line for line in lines if line[1]), None)
        if first is None:
            continue
        if first[1].startswith("{"):
            for number, text in chain([first], lines):
                if text:
                    yield Parse(from_json(text, source, number), (source, number))
        else:
            for tree in split_trees(chain([first], lines), source):
                yield Parse.of(tree, function_tags)


def aligned(gold: Iterable[Parse], test: Iterable[Parse]) -> Iterator[tuple[Parse, Parse]]:
    """Pair two streams, checking that each pair has the same words."""
    for number, (wanted, found) in enumerate(zip_longest(gold, test), 1):
        if found is None:
            raise ended_early(number, "the test ends", wanted.structure.words, wanted.place)
        if wanted is None:
            raise ended_early(number, "the gold ends", found.structure.words, found.place)
        words = wanted.structure.words, found.structure.words
        check_same_words(number, *words, wanted.place, found.place)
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

    def add(self, gold: Parse, test: Parse) -> Counts:
        """Count one sentence. Once any side lacks its phrase tree, F1 is not reported."""
        self.has_trees &= gold.has_tree and test.has_tree
        offsets = span_offsets(gold.structure.tags)
        both = gold.has_tree and test.has_tree
        spans = [brackets(side.root if both else None, offsets) for side in (gold, test)]
        counts = GoldStandard(gold.structure).counts(test.structure, match(*spans))
        self.total += counts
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
