"""Reading an `Outcome`: its trees, its parses and its lists."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

from ..conversion.single import convert_tree
from ..decoding.choice import Choice
from ..decoding.function_tags import with_function_tags
from ..formats.kbest.lists import KBestList
from ..formats.kbest.span_lists import SpanList
from ..formats.treebank import TreeText
from ..text.sentences import RawSentence
from ..trees.labels import retagged
from ..trees.parse import Parse
from ..trees.span_tree import SpanTree
from .data import Outcome, Ranking

if TYPE_CHECKING:
    from ..batch.packed_forest import PackedForest


def chosen_trees(packed: "PackedForest", choices: Sequence[Choice]) -> list[SpanTree]:
    """Each sentence's, as data."""
    return [
        choice.built or (SpanTree() if choice.rank is None else packed.tree(first + choice.rank))
        for first, choice in zip(packed.first_candidate.tolist(), choices, strict=False)
    ]


def _tagged_trees(packed: "PackedForest", ranking: Ranking) -> list[SpanTree]:
    """The parser's chosen trees, with any function tags that it gave them."""
    trees = chosen_trees(packed, ranking.choices[0])
    for place, chains in enumerate(ranking.function_tags):
        spans = zip(trees[place].phrases, chains, strict=True)
        trees[place] = trees[place]._replace(phrases=[(a, b, chain) for (a, b, _), chain in spans])
    return trees


def _own_forest(outcome: Outcome) -> "PackedForest | None":
    """The forest, if its trees are the parser stage's and so stand nowhere else."""
    return None if outcome.batch.candidates else outcome.ranking.packed


def written_trees(outcome: Outcome, function_tags: bool = False) -> list[str]:
    """The chosen trees as text. Another parser's are as it wrote them, and with `function_tags`
    one that was built has those of its list."""
    ranking, choices = outcome.ranking, outcome.ranking.choices[0]
    if packed := _own_forest(outcome):
        own = _tagged_trees(packed, ranking) if function_tags else chosen_trees(packed, choices)
        return [tree.bracketed() for tree in own]
    if function_tags:
        pairs = zip(choices, outcome.batch.lists, strict=True)
        choices = [Choice(c.rank, c.built and with_function_tags(c.built, own)) for c, own in pairs]
    trees = list(map(Choice.written, choices, outcome.batch.lists))
    for sentence, tags in outcome.ranking.tags:
        trees[sentence] = retagged(trees[sentence], tags)
    return trees


def written_lists(outcome: Outcome) -> list[KBestList]:
    """The lists that were chosen from, as text."""
    if (packed := _own_forest(outcome)) is None:
        return outcome.batch.lists
    scores, bounds = packed.parser_scores.tolist(), pairwise(packed.first_candidate.tolist())
    return [
        SpanList([*map(packed.tree, range(start, end))], scores[start:end], id=each.id).written()
        for each, (start, end) in zip(outcome.batch.lists, bounds, strict=True)
    ]


def parses(outcome: Outcome, function_tags: bool = False) -> list[Parse]:
    """The chosen trees with their structures. Those of raw text have its tokens as they were
    written. `function_tags` is as for `written_trees`."""
    if not any(isinstance(each, RawSentence) for each in outcome.batch.lists[:1]):
        placed = zip(written_trees(outcome, function_tags), outcome.batch.lists, strict=True)
        return [convert_tree(TreeText(tree, own.source, own.line), True) for tree, own in placed]
    ranking, found = outcome.ranking, []
    trees = _tagged_trees(ranking.packed, ranking) if ranking.packed else repeat(SpanTree())
    confidences = ranking.confidences or repeat(0.0)
    parts = ranking.probabilities or repeat(None)
    for raw, tree, sure, odds in zip(outcome.batch.lists, trees, confidences, parts, strict=False):
        assert isinstance(raw, RawSentence)
        structure, location = convert_tree(tree, function_tags=True).structure, raw.location
        if tree.words:
            structure = replace(structure, words=tuple(raw.tokens))
        else:
            location = replace(location, offsets=())
        found.append(Parse(structure, tree, (raw.source, raw.line), None, location, sure, odds))
    return found
