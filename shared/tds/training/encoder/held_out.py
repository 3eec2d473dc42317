"""Which of the treebank's sentences the encoder must not see.

The weights that add up the components are fitted on lists that none of them has seen. So the
encoder does without the last twentieth of the tuning lists, or of the treebank if those are not in
it.
"""

from collections import Counter
from collections.abc import Sequence

_SHARE = 20
_LEAST = 400
"""So many are held out of fewer than twenty times as many, but never more than the last fifth."""


def held_out_count(sentences: int) -> int:
    """How many of some sentences, or lists, are held out.

    >>> held_out_count(24_000), held_out_count(4_000), held_out_count(40)
    (1200, 400, 8)
    """
    return max(-(-sentences // _SHARE), min(_LEAST, sentences // 5))


def held_out_places(tree_keys: Sequence[int], held_keys: Sequence[int]) -> set[int]:
    """The trees of some held-out lists. A sentence that comes many times, as a heading does, loses
    only as many copies as are held out.

    >>> sorted(held_out_places([1, 2, 2, 3], [2])), sorted(held_out_places([1, 2, 2, 3], [7]))
    ([2], [3])
    """
    wanted = Counter(held_keys)
    places: set[int] = set()
    for place in reversed(range(len(tree_keys))):
        if wanted[tree_keys[place]] > 0:
            wanted[tree_keys[place]] -= 1
            places.add(place)
    if len(places) > wanted.total():
        return places
    return places.union(range(len(tree_keys) - held_out_count(len(tree_keys)), len(tree_keys)))
