"""Parsed text as training examples. It may be far larger than memory."""

import hashlib
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import orjson

from tds.core.errors import InputError
from tds.forest.packed_forest import PackedForest
from tds.formats.files import StrPath, expand_folders, read_lines, source_name
from tds.formats.jsonl import read_probabilities
from tds.syntax.probabilities import NO_NAME, Probabilities
from tds.syntax.tree_text import TreeText

from .examples import EncoderExample, ExampleMaker, in_steps

_SENTENCES_SORTED = 4000
"""So many are drawn at once, and put into steps by their length."""
_Taught = tuple[Any, ...]


def _confident(paths: Sequence[StrPath], least: float) -> Iterator[_Taught | str | None]:
    """Each sentence's words and probabilities, or its tree if it has none of those. None if its
    confidence is below the `least`."""
    for path in expand_folders(paths):
        for number, line in filter(itemgetter(1), read_lines(path)):
            try:
                record = orjson.loads(line)
                words = TreeText(record["tree"]).spans(is_own=True).words
                is_kept = words and record["confidence"] >= least
                parts = read_probabilities(record, len(words))
            except InputError as error:
                raise InputError(error.cause, source_name(path), number) from None
            except (ValueError, TypeError, LookupError, AttributeError):
                cause = "expected a sentence of `tds parse --to tds`, with a tree and a confidence"
                raise InputError(cause, source_name(path), number) from None
            yield ((words, *parts) if parts else record["tree"]) if is_kept else None


class SilverTrees:
    """The confident sentences of some files. They wait in a temporary file, so that they can be
    drawn in any order with only their places in memory. `labels` are those of the layers that
    only silver teaches."""

    def __init__(self, paths: Sequence[StrPath], least_confidence: float) -> None:
        self._file, self._starts = tempfile.TemporaryFile(), array("q", [0])  # noqa: SIM115
        self.offered, summed = 0, hashlib.sha256()
        names, genders = set[str](), set[str]()
        for found in _confident(paths, least_confidence):
            self.offered += 1
            if isinstance(found, tuple):
                names.update(row[2] for row in found[-2] or ())
                genders.update(row[2] for row in found[-1] or ())
            if found is not None:
                summed.update(data := orjson.dumps(found))
                self._starts.append(self._starts[-1] + self._file.write(data))
        self.kept, self.digest = len(self._starts) - 1, summed.hexdigest()
        self.labels = {"name": sorted(names and {NO_NAME, *names}), "gender": sorted(genders)}
        if not self.kept:
            raise InputError(
                f"none of the {self.offered:,} silver sentences has a confidence of "
                f"{least_confidence:g}; lower --min-confidence"
            )

    def _examples(self, places: list[int], maker: ExampleMaker) -> Iterator[EncoderExample]:
        trees = []
        for place in places:
            self._file.seek(self._starts[place])
            found = orjson.loads(self._file.read(self._starts[place + 1] - self._starts[place]))
            if isinstance(found, str):
                trees.append(TreeText(found).spans(function_tags=True, is_own=True))
            else:
                yield maker.taught(found[0], Probabilities(*found[1:]))
        if trees:
            annotated = [tree if tree != tree.bare() else None for tree in trees]
            yield from maker.examples(PackedForest.from_trees(trees), annotated)

    def steps(
        self, maker: ExampleMaker, pieces: int, window: int, seed: int
    ) -> Iterator[list[EncoderExample]]:
        """Pass after pass, each in a new order, without the sentences longer than the `window`."""
        random, drawn = np.random.default_rng([seed, 1]), 0
        while True:
            order = random.permutation(self.kept).tolist()
            for start in range(0, self.kept, _SENTENCES_SORTED):
                examples = self._examples(order[start : start + _SENTENCES_SORTED], maker)
                fitting = [each for each in examples if len(each.pieces.ids) <= window]
                drawn += len(fitting)
                yield from in_steps(fitting, pieces, random)
            if not drawn:
                raise InputError(f"every silver sentence is longer than {window} word pieces")
