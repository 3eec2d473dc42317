"""What each stage gives to the next. A stage that needs no arrays does not load NumPy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tds.evaluation.metrics import Counts
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.span_lists import SpanList
from tds.ranking.decoding.choice import Choice
from tds.syntax.probabilities import Probabilities
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText
from tds.text.sentences import RawSentence

if TYPE_CHECKING:
    from tds.forest.packed_forest import PackedForest
    from tds.ranking.events.part_scores import PrunedScores

EXPECTED_GAIN, TOTAL = "merit", "total"
"""The first two of `Ranking.scores`, under the names that messages and `--ranked` have for them."""


@dataclass(frozen=True)
class Batch:
    """The input: other parsers' `lists` or else sentences of `raw` text, with their gold trees if
    there are any. `names` is as in an `InputBatch`, and `notices` came of the reading."""

    lists: list[KBestList]
    raw: list[RawSentence] = field(default_factory=list)
    gold: list[TreeText] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    notices: list[tuple[str, str]] = field(default_factory=list)

    @property
    def sentences(self) -> Sequence[KBestList | RawSentence]:
        """Those of whichever kind it has."""
        return self.raw or self.lists

    def slice(self, start: int, end: int | None) -> "Batch":
        """Some of the sentences. The notices stay with the first."""
        own, notices = slice(start, end), [] if start else self.notices
        return Batch(self.lists[own], self.raw[own], self.gold[own], self.names, notices)


@dataclass(frozen=True)
class Parsed:
    """From the parser: its lists, and the encoder's scores, so that it need not run again, with
    the kind of `runtime` that gave them."""

    lists: list[SpanList]
    pruned_scores: "PrunedScores"
    runtime: str = ""

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return sum(len(kbest.trees) for kbest in self.lists)


@dataclass(frozen=True)
class Converted:
    """From the converter: the candidates with their TDS, and what the parser stage gave it."""

    packed: "PackedForest"
    parsed: Parsed | None = None

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return (self.parsed or self.packed).candidates


@dataclass(frozen=True)
class Ranking:
    """From the scorer. `choices` has a row for each decoding, with each sentence's choice.

    `spread_counts` has how many lists have parser's scores, and how many of those are spread too
    widely and too narrowly. `scores` has columns of each candidate's numbers, if the settings ask.
    `packed` is passed on if there is gold to count against, and `sizes` has each list's length.
    `tags` are for the sentences that came with placeholders.

    The last four are only for raw text: the chosen `trees`, with function tags if the plan wants
    them, how sure the encoder is of them, and the `lists` if those are to be written.
    """

    choices: list[list[Choice]]
    spread_counts: list[int]
    scores: dict[str, list[float]]
    packed: "PackedForest | None"
    sizes: list[int]
    tallies: dict[str, int]
    tags: list[tuple[int, list[str]]]
    trees: list[SpanTree] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)
    probabilities: list[Probabilities] = field(default_factory=list)
    lists: list[SpanList] = field(default_factory=list)

    @property
    def candidates(self) -> int:
        """How many candidates there were in all."""
        return sum(self.sizes)


@dataclass(frozen=True)
class Outcome:
    """From the evaluator, and for `results.py` to read. `counts` has a row for each system, with
    each sentence's counts. `tallies` count whatever may call for a warning."""

    batch: Batch
    ranking: Ranking
    counts: list[list[Counts]]
    tallies: Counter[str]
