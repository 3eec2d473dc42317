"""What each stage gives to the next. A stage that needs no arrays does not load NumPy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..decoding.choice import Choice
from ..evaluation.metrics import Counts
from ..formats.kbest.lists import KBestList
from ..formats.kbest.span_lists import AnyList
from ..formats.treebank import TreeText
from ..trees.probabilities import Probabilities

if TYPE_CHECKING:
    from ..batch.packed_forest import PackedForest
    from ..events.part_scores import PrunedScores

EXPECTED_GAIN, TOTAL = "merit", "total"
"""The first two of `Ranking.scores`, under the names that messages and `--ranked` have for them."""


@dataclass(frozen=True)
class Batch:
    """The input: whole sentences as they were read, with their gold trees if there are any. A
    sentence of raw text is a `RawSentence`, whose list is still empty. `names` is as in an
    `InputBatch`, and `notices` came of the reading."""

    lists: list[KBestList]
    gold: list[TreeText] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    notices: list[tuple[str, str]] = field(default_factory=list)

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return sum(len(kbest.trees) for kbest in self.lists)

    def slice(self, start: int, end: int | None) -> "Batch":
        """Some of the sentences."""
        return Batch(
            self.lists[start:end], self.gold[start:end], self.names, self.notices * (not start)
        )


@dataclass(frozen=True)
class Parsed:
    """From the parser: its lists, and the encoder's scores, so that it need not run again, with
    the kind of `runtime` that gave them."""

    lists: Sequence[AnyList]
    pruned_scores: "PrunedScores"
    runtime: str = ""

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return sum(len(kbest.trees) for kbest in self.lists)


@dataclass(frozen=True)
class Converted:
    """From the converter: every candidate with its TDS, and the encoder's scores if the parser
    stage ran."""

    packed: "PackedForest"
    pruned_scores: "PrunedScores | None" = None
    runtime: str = ""

    @property
    def candidates(self) -> int:
        """How many candidates there are in all."""
        return self.packed.candidates


@dataclass(frozen=True)
class Ranking:
    """From the scorer. `choices` has a row for each decoding, with each sentence's choice.

    `spread_counts` has how many lists have parser's scores, and how many of those are spread too
    widely and too narrowly. `scores` has columns of each candidate's numbers, if the settings ask.
    `packed` is passed on if there is gold to count against, or the lists are the parser's. `tags`
    are for the sentences that came with placeholders. `function_tags` has each chosen tree's chains
    with the tags that the encoder gives them.
    """

    choices: list[list[Choice]]
    spread_counts: list[int]
    scores: dict[str, list[float]]
    packed: "PackedForest | None"
    candidates: int = 0
    confidences: list[float] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    tags: list[tuple[int, list[str]]] = field(default_factory=list)
    function_tags: list[list[str]] = field(default_factory=list)
    probabilities: list[Probabilities] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    """From the evaluator, and for `results.py` to read. `counts` has a row for each system, with
    each sentence's counts. `tallies` count whatever may call for a warning."""

    batch: Batch
    ranking: Ranking
    counts: list[list[Counts]]
    tallies: Counter[str]
