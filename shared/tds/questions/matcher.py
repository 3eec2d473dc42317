"""Finding phrases and blocks, in the columns of a store or of any sentences."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tds.core.arrays import Ints, offsets
from tds.core.errors import InputError
from tds.formats import flat
from tds.formats.columns import Columns, Record
from tds.meaning.sentence import Meaning

from .block_patterns import BlockPattern
from .blocks import Blocks
from .rows import Row
from .tree_patterns import TreePattern

_FINITE = "/^(MD|VB[DPZ])$/"
_AUXILIARIES = "be|am|is|are|was|were|been|being|'m|'re|m|re|get|gets|got|gotten|getting"
READY = {
    "noun-phrases": ("tree", "NP"),
    "clauses": ("tree", f"S|SINV|SQ [< {_FINITE} | < (VP [< {_FINITE} | < (VP < {_FINITE})])]"),
    "relative-clauses": ("block", "role=relative !junction"),
    "passives": ("block", f"tag=VBN functional={_AUXILIARIES}"),
    "questions": ("tree", "SBARQ|SQ !> SBARQ|SQ"),
    "coordinations": ("block", "kind=coordination"),
}  # fmt: skip
"""Each one's language and pattern."""


def _heads(columns: Columns, starts: Ints, ends: Ints) -> Ints:
    """The word of the lowest rank in each of some spans, which are in the order of their starts."""
    ranks = columns["word.rank"]
    keys = np.append(ranks * len(ranks) + np.arange(len(ranks)), 0)
    return np.minimum.reduceat(keys, np.stack([starts, ends], 1).ravel())[::2] % max(1, len(ranks))


class Matcher:
    """One pattern, which is checked at once."""

    def __init__(self, tree: str | None, block: str | None, find: str | None) -> None:
        if [tree, block, find].count(None) != 2:
            raise InputError("give one pattern: for a tree, for a block, or a ready one to find")
        if find is not None and find not in READY:
            raise InputError(f"the ready patterns are {', '.join(READY)}")
        given = ("block", block or "") if tree is None else ("tree", tree)
        self.language, self.text = READY[find] if find else given
        self._pattern = (TreePattern if self.language == "tree" else BlockPattern)(self.text)
        self._needs_penn_tags = find == "passives"
        self.asks_status = (
            isinstance(self._pattern, BlockPattern) and "status" in self._pattern.asks
        )

    def record(self, meaning: Meaning) -> Record:
        """The columns of a sentence that the pattern reads."""
        sentence, pattern = meaning.sentence, self._pattern
        is_ud = self._needs_penn_tags and sentence.structure.annotation
        if is_ud and not sentence.block_tree.is_english:
            cause = "`passives` needs English with Penn's tags, and this UD has none"
            raise InputError(cause, *sentence.place)
        if isinstance(pattern, TreePattern):
            pattern.check(sentence)
            return flat.word_columns(sentence) | flat.phrase_columns(sentence)
        deep = flat.frame_columns(meaning.frames) if pattern.is_deep else {}
        return flat.word_columns(sentence) | flat.block_columns(sentence) | deep

    def rows(
        self,
        columns: Columns,
        texts: Callable[[], Sequence[Sequence[Any]]],
        confidences: Callable[[], Any],
        fields: Sequence[str],
    ) -> list[tuple[int, Row]]:
        """Each match's sentence and some of its `fields`: from the left, and the outer before the
        inner. `texts` gives each sentence's text and start."""
        if isinstance(self._pattern, TreePattern):
            starts, ends = self._pattern.matches(columns)
            heads = _heads(columns, starts, ends)
        else:
            starts, ends, heads = self._pattern.matches(Blocks(columns, confidences))
        order = np.lexsort((-ends, starts))
        starts, ends, heads = starts[order], ends[order], heads[order]
        owners = columns.sentences("word")[starts]
        sentences = owners.tolist()
        made: dict[str, list[Any]] = {
            "lemma": columns.texts("word.lemma", heads) if "lemma" in fields else []
        }
        if "confidence" in fields:
            made["confidence"] = list(map(confidences().__getitem__, sentences))
        if {*fields} - {*made}:
            after = offsets(columns["word.gap"] + columns["word.length"])
            first, lengths = after[columns.firsts("word")[owners]], columns["word.length"]
            begins = after[1:] - lengths
            edges = begins[starts], after[ends], begins[heads], after[heads + 1]
            own = map(texts().__getitem__, sentences)
            places = list(zip(own, *((each - first).tolist() for each in edges), strict=True))
            made |= {
                n: [_FIELDS[n](*each, *at) for each, *at in places] for n in fields if n in _FIELDS
            }
        values = zip(sentences, *map(made.__getitem__, fields), strict=True)
        return [(each[0], dict(zip(fields, each[1:], strict=True))) for each in values]


_FIELDS: dict[str, Callable[[str, int, int, int, int, int], Any]] = {
    "start": lambda text, at, start, end, first, last: at + start,
    "end": lambda text, at, start, end, first, last: at + end,
    "text": lambda text, at, start, end, first, last: text[start:end],
    "head": lambda text, at, start, end, first, last: text[first:last],
    "left": lambda text, at, start, end, first, last: text[:start].rstrip(),
    "right": lambda text, at, start, end, first, last: text[end:].lstrip(),
    "sentence_text": lambda text, at, start, end, first, last: text,
}
"""From a sentence's text and place, and the places in it of a match and of its head."""

matcher_of = lru_cache(maxsize=8)(Matcher)
