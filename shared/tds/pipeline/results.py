"""Reading an `Outcome`: its trees, its sentences and its lists."""

from dataclasses import replace
from itertools import repeat

from tds.conversion.single import convert_tree, structure_for_users
from tds.formats.kbest.lists import KBestList
from tds.ranking.decoding.choice import Choice
from tds.ranking.decoding.function_tags import with_function_tags
from tds.syntax.labels import retagged
from tds.syntax.sentence import Sentence
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText

from .data import Outcome


def written_trees(outcome: Outcome, function_tags: bool = False) -> list[str]:
    """The chosen trees as text. Another parser's are as it wrote them, and with `function_tags`
    one that was built has those of its list."""
    ranking, choices = outcome.ranking, outcome.ranking.choices[0]
    if ranking.trees:
        is_ready = function_tags or not ranking.confidences
        return [(tree if is_ready else tree.bare()).bracketed() for tree in ranking.trees]
    if function_tags:
        pairs = zip(choices, outcome.batch.lists, strict=True)
        choices = [Choice(c.rank, c.built and with_function_tags(c.built, own)) for c, own in pairs]
    trees = list(map(Choice.written, choices, outcome.batch.lists))
    for sentence, tags in outcome.ranking.tags:
        trees[sentence] = retagged(trees[sentence], tags)
    return trees


def written_lists(outcome: Outcome) -> list[KBestList]:
    """The lists that were chosen from, as text."""
    return outcome.batch.lists or [each.written() for each in outcome.ranking.lists]


def sentences_in(outcome: Outcome, function_tags: bool = False) -> list[Sentence]:
    """The chosen trees with their structures. Those of raw text have its tokens as they were
    written. `function_tags` is as for `written_trees`."""
    batch, ranking, found = outcome.batch, outcome.ranking, []
    if not batch.raw:
        placed = zip(written_trees(outcome, function_tags), batch.lists, strict=True)
        return [convert_tree(TreeText(tree, own.source, own.line), True) for tree, own in placed]
    trees, confidences = ranking.trees or repeat(SpanTree()), ranking.confidences or repeat(0.0)
    parts = ranking.probabilities or repeat(None)
    for raw, tree, sure, odds in zip(batch.raw, trees, confidences, parts, strict=False):
        structure, location = structure_for_users(tree), raw.location
        if tree.words:
            structure = replace(structure, words=tuple(raw.tokens))
        else:
            location = replace(location, offsets=())
        found.append(Sentence(structure, tree, (raw.source, raw.line), None, location, sure, odds))
    return found
