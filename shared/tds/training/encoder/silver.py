"""Parsed text as training examples. It may be far larger than memory."""

import hashlib
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np
import orjson

from ...batch.packed_forest import PackedForest
from ...formats.files import StrPath, expand_folders, read_lines, source_name
from ...trees.errors import InputError
from ...trees.forest import Forest
from ...trees.span_tree import SpanTree
from .examples import EncoderExample, ExampleMaker, in_steps
from .gold import TREES_A_BATCH


def _read(text: str) -> SpanTree:
    forest = Forest(function_tags=True, is_own=True)
    return SpanTree.of(forest, forest.add(text))


def _confident_trees(paths: Sequence[StrPath], least: float) -> Iterator[str | None]:
    """Each sentence's tree, or None if its confidence is below the `least`."""
    for path in expand_folders(paths):
        for number, line in filter(itemgetter(1), read_lines(path)):
            try:
                record = orjson.loads(line)
                is_kept = record["confidence"] >= least and _read(record["tree"]).words
            except InputError as error:
                raise InputError(error.cause, source_name(path), number) from None
            except (ValueError, TypeError, LookupError, AttributeError):
                cause = "expected a sentence of `tds parse --to tds`, with a tree and a confidence"
                raise InputError(cause, source_name(path), number) from None
            yield record["tree"] if is_kept else None


class SilverTrees:
    """The confident trees of some files. They wait in a temporary file, so that they can be drawn
    in any order with only their places in memory."""

    def __init__(self, paths: Sequence[StrPath], least_confidence: float) -> None:
        self._file, self._starts = tempfile.TemporaryFile(), array("q", [0])  # noqa: SIM115
        self.offered, summed = 0, hashlib.sha256()
        for tree in _confident_trees(paths, least_confidence):
            self.offered += 1
            if tree is not None:
                summed.update(data := tree.encode())
                self._starts.append(self._starts[-1] + self._file.write(data))
        self.kept, self.digest = len(self._starts) - 1, summed.hexdigest()
        if not self.kept:
            raise InputError(
                f"none of the {self.offered:,} silver sentences has a confidence of "
                f"{least_confidence:g}; lower --min-confidence"
            )

    def _tree(self, place: int) -> SpanTree:
        self._file.seek(self._starts[place])
        return _read(self._file.read(self._starts[place + 1] - self._starts[place]).decode())

    def steps(
        self, maker: ExampleMaker, pieces: int, window: int, seed: int
    ) -> Iterator[list[EncoderExample]]:
        """Pass after pass, each in a new order, without the sentences longer than the `window`."""
        random, drawn = np.random.default_rng([seed, 1]), 0
        while True:
            order = random.permutation(self.kept)
            for start in range(0, self.kept, TREES_A_BATCH):
                trees = list(map(self._tree, order[start : start + TREES_A_BATCH].tolist()))
                annotated = [tree if tree != tree.bare() else None for tree in trees]
                examples = maker.examples(PackedForest.from_trees(trees), annotated)
                fitting = [each for each in examples if len(each.pieces.ids) <= window]
                drawn += len(fitting)
                yield from in_steps(fitting, pieces, random)
            if not drawn:
                raise InputError(f"every silver sentence is longer than {window} word pieces")
