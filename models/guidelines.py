"""MASC's trees as the Penn Treebank's guidelines would have them.

The ready models are trained and scored on these. Each rule changes one node in place, and says
whether it did. `python models/guidelines.py FOLDER` prints how often each applies.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import phrase_rules
import word_rules
from nltk import Tree

from tds.formats.treebank import read_tree_texts

RULES = [*word_rules.RULES, *phrase_rules.RULES]


def normalised(tree: Tree, counts: Counter[str]) -> Tree:
    """Apply every rule, from the words up, and count the nodes that each changed."""
    for each in RULES:
        counts[each.__name__] += sum(map(each, reversed(list(tree.subtrees()))))
    return tree


def read_normalised(path: Path, counts: Counter[str] | None = None) -> Iterator[Tree]:
    """The trees of a file or folder, with their function tags and without traces."""
    with warnings.catch_warnings(action="ignore"):  # Of the markup that is dropped.
        trees = [each.spans(function_tags=True) for each in read_tree_texts([path])]
    for tree in trees:
        if tree.words:
            yield normalised(
                Tree.fromstring(tree.bracketed()), Counter() if counts is None else counts
            )


if __name__ == "__main__":
    found = Counter[str]()
    print(f"{sum(1 for _ in read_normalised(Path(sys.argv[1]), found)):,} trees")
    for each in dict.fromkeys(RULES):
        print(
            f"{found[each.__name__]:7,} {each.__name__}: {' '.join((each.__doc__ or '').split())}"
        )
