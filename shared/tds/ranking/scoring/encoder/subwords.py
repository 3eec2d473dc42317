"""From a sentence's words to what the encoder reads: word pieces and shapes."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from tds.core.arrays import Ints, offsets, symbol
from tds.syntax.spelling import as_typed, canonical, shape

SHAPES = 512
"""The encoder may not see capitals, so each word's shape is hashed to one of these rows."""
_QUOTES = dict.fromkeys(("``", "''", "„", "«", "»"), '"')
_LONGEST_WORD = 80
_FIRST_PIECES, _LAST_PIECES = 4, 2


class SpecialTokens(NamedTuple):
    """The subwords that open and close a window, and the one for a word that has no pieces."""

    opening: int
    closing: int
    unknown: int


class Subwords(NamedTuple):
    """A sentence between its two special tokens, which count as words in `bounds` and `shapes`."""

    ids: Ints
    bounds: Ints
    shapes: Ints


class PaddedBatch(NamedTuple):
    """Sentences as rows. `mask` marks the real `pieces`, and `cases` has the shape of each one's
    word. A word has its `first` and `last` piece. `mirror` has a sentence's words in reverse, and
    then its padding."""

    pieces: Ints
    cases: Ints
    mask: Ints
    first: Ints
    last: Ints
    shapes: Ints
    mirror: Ints


def _padded(values: Ints, sizes: Ints, width: int) -> Ints:
    table = np.zeros((len(sizes), max(width, sizes.max())), np.int64)
    table[np.arange(table.shape[1]) < sizes[:, None]] = values
    return table


def padded_batch(sentences: Sequence[Subwords], width: int = 0) -> PaddedBatch:
    """Each row has at least `width` pieces. Padding is masked, so it may be any piece."""
    ids, bounds, shapes = zip(*sentences, strict=True)
    pieces, sizes = (np.array(list(map(len, rows))) for rows in (ids, shapes))
    first, ends = np.concatenate([b[:-1] for b in bounds]), np.concatenate([b[1:] for b in bounds])
    shape, places = np.concatenate(shapes), np.arange(sizes.max())
    return PaddedBatch(
        _padded(np.concatenate(ids), pieces, width),
        _padded(np.repeat(shape, ends - first), pieces, width),
        _padded(np.ones(1, np.int64), pieces, width),
        _padded(first, sizes, 0),
        _padded(ends - 1, sizes, 0),
        _padded(shape, sizes, 0),
        np.where(places < sizes[:, None], sizes[:, None] - 1 - places, places),
    )


class SubwordTokenizer:
    """A tokenizer, from its JSON text, applied to one word at a time. A long word keeps its first
    and last few pieces, so a sentence's cost is bounded by its number of words."""

    def __init__(self, tokenizer: str, special_tokens: SpecialTokens) -> None:
        from tokenizers import Tokenizer

        self._tokenizer, self._special_tokens = Tokenizer.from_str(tokenizer), special_tokens
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # The word [SEP] is text like any other.
        self._word = lru_cache(maxsize=1 << 16)(self._split_word)

    def _split_word(self, word: str) -> tuple[list[int], int]:
        word = _QUOTES.get(word) or as_typed(canonical(word))
        if len(word) > _LONGEST_WORD:
            word = word[: _LONGEST_WORD // 2] + word[-_LONGEST_WORD // 2 :]
        ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        del ids[_FIRST_PIECES:-_LAST_PIECES]
        return ids or [self._special_tokens.unknown], 1 + symbol(shape(word)) % (SHAPES - 1)

    def split(self, words: Sequence[str]) -> Subwords:
        """One sentence."""
        opening, closing, _ = self._special_tokens
        ids, shapes = zip(([opening], 0), *map(self._word, words), ([closing], 0), strict=True)
        sizes = np.array([len(pieces) for pieces in ids])
        return Subwords(
            np.array([*chain(*ids)], np.int64), offsets(sizes), np.array(shapes, np.int64)
        )
