"""Finding the changed sentences that matter most, in one pass that keeps only those."""

import heapq
from collections import Counter
from collections.abc import Sequence

from ..batch.tables import Tables
from ..decoding.decode import decode
from ..evaluation.gold import BatchGold
from ..formats.kbest.lists import KBestList
from ..formats.treebank import TreeText
from ..scoring.scorers import BatchScorer, Scorers

GAINS, LOSSES, LEADS = "Largest gains", "Largest losses", "Changes with the largest lead"
Sentence = tuple[KBestList, TreeText | None]


class Extremes:
    """The `top` gains and losses in bracket errors, or with no gold the largest leads in score."""

    def __init__(self, scorers: Scorers, scorer: str, aim: str, top: int) -> None:
        self._scorers, self._scorer, self._aim, self._top = scorers, scorer, aim, top
        self._kept: dict[str, list[tuple[float, int, Sentence]]] = {
            GAINS: [],
            LOSSES: [],
            LEADS: [],
        }
        self._counts: Counter[str] = Counter()
        self.sentences = self._changed = 0

    def add(self, lists: Sequence[KBestList], gold: Sequence[TreeText]) -> None:
        """Look at the next batch."""
        tables = Tables.from_lists(lists)
        decision = decode(BatchScorer(tables, self._scorers), self._scorer, None, self._aim)
        worth = decision.scores.total
        if gold:
            truth = BatchGold(tables, gold)
            worth = (2 * truth.matched - truth.test_size).astype(float)
        for place, choice in enumerate(decision.choices):
            self.sentences += 1
            if choice.rank:
                self._changed += 1
                first = tables.first_candidate[place]
                gain = float(worth[first + choice.rank] - worth[first])
                if not gold:
                    self._keep(LEADS, gain, (lists[place], None))
                elif gain:
                    self._keep(
                        GAINS if gain > 0 else LOSSES, abs(gain), (lists[place], gold[place])
                    )

    def _keep(self, title: str, size: float, sentence: Sentence) -> None:
        self._counts[title] += 1
        entries = [*self._kept[title], (size, -self.sentences, sentence)]
        self._kept[title] = heapq.nlargest(self._top, entries)

    @property
    def summary(self) -> str:
        """How many sentences changed, in words."""
        text = f"It changed {self._changed:,} of {self.sentences:,} sentences"
        gains, losses = self._counts[GAINS], self._counts[LOSSES]
        if gains + losses:
            text += f": {gains:,} for the better and {losses:,} for the worse"
        return text + "."

    @property
    def groups(self) -> dict[str, list[tuple[int, Sentence]]]:
        """Under each title, the sentences with their numbers from 1."""
        return {t: [(-n, each) for _, n, each in kept] for t, kept in self._kept.items() if kept}
