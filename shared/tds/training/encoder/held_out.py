"""Which of the treebank's sentences the encoder must not see.

The weights that add up the components are fitted on lists that none of them has seen, and the best
epoch is picked on such sentences. They are a twentieth of the treebank or of the tuning lists, in
passages from every source, since neighbouring sentences share their words.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

_ONE_IN = 20
_LEAST = 400
"""So many are held out of fewer than twenty times as many, but never more than a fifth."""
_PASSAGE = 25
"""The most sentences in a row that are held out."""
_LARGE_FILE = 200


def held_out_count(sentences: int) -> int:
    """How many of some sentences, or lists, are held out.

    >>> held_out_count(24_000), held_out_count(4_000), held_out_count(40)
    (1200, 400, 8)
    """
    return max(-(-sentences // _ONE_IN), min(_LEAST, sentences // 5))


def sample_passages(files: Sequence[str | None], wanted: int) -> list[int]:
    """The places of about so many sentences, given each one's file. A source is a large file, or
    the small files of a folder. Each gives its share, in passages at even steps.

    >>> sample_passages(["a/1"] * 30 + ["b/1"] * 5 + ["b/2"] * 5, 4)
    [9, 19, 29, 39]
    """
    sizes, sources = Counter(files), defaultdict[str, list[int]](list)
    for place, file in enumerate(files):
        is_source = sizes[file] >= _LARGE_FILE
        sources[file or "" if is_source else os.path.dirname(file or "")].append(place)
    held: list[int] = []
    passed = 0
    for places in sources.values():
        passed += len(places)
        share = round(wanted * passed / len(files)) - len(held)
        passages = max(min(share, 4), -(-share // _PASSAGE))
        for passage in range(1, passages + 1):
            end = len(places) * passage // passages
            size = share * passage // passages - share * (passage - 1) // passages
            held += places[end - size : end]
    return sorted(held)


def places_of(tree_keys: Sequence[int], held_keys: Sequence[int]) -> set[int]:
    """The treebank's copies of some held-out sentences. One that comes many times, as a heading
    does, loses only as many copies as are held out.

    >>> places_of([1, 2, 2, 3], [2]), places_of([1, 2, 2, 3], [7])
    ({2}, set())
    """
    wanted = Counter(held_keys)
    places: set[int] = set()
    for place in reversed(range(len(tree_keys))):
        if wanted[tree_keys[place]] > 0:
            wanted[tree_keys[place]] -= 1
            places.add(place)
    return places
