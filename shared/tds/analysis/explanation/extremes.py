"""Finding the changed sentences that matter most, in one pass that keeps only those."""

import heapq
from collections import Counter
from collections.abc import Sequence

from tds.evaluation.gold import BatchGold
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.ranking.decoding.decode import decode
from tds.ranking.scoring.checks import check_batch
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.tree_text import TreeText

GAINS, LOSSES = "Largest gains", "Largest losses"
LEADS, REBUILT = "Changes with the largest lead", "Largest changes"
FIGURES = {
    GAINS: "Bracket errors mended",
    LOSSES: "Bracket errors added",
    LEADS: "Lead in score",
    REBUILT: "Brackets changed",
}
"""What each group is sorted by."""
Example = tuple[KBestList, TreeText | None]


class Extremes:
    """The `top` gains and losses in bracket errors, or with no gold the largest leads in score."""

    def __init__(self, scorers: Scorers, scorer: str, aim: str, fuse: bool, top: int) -> None:
        self._scorers, self._scorer, self._aim, self._fuse = scorers, scorer, aim, fuse
        self._kept: dict[str, list[tuple[float, int, Example]]] = {title: [] for title in FIGURES}
        self._counts: Counter[str] = Counter()
        self._top, self._has_gold = top, False
        self.sentences = self._changed = 0

    def add(self, lists: Sequence[KBestList], gold: Sequence[TreeText]) -> None:
        """Look at the next batch."""
        batch = check_batch(
            PackedForest.from_lists(lists), self._scorers, [self._scorer], lambda: lists
        ).batch
        decision = decode(batch, self._scorer, None, self._aim, self._fuse)
        firsts = [kbest.first_best() or TreeText("(())") for kbest in lists]
        truth, self._has_gold = BatchGold(batch.packed, gold or firsts), bool(gold)
        for place, (kbest, choice) in enumerate(zip(lists, decision.choices, strict=True)):
            self.sentences += 1
            if not (choice.rank or choice.built):
                continue
            self._changed += 1
            trees = kbest.trees[0], choice.written(kbest)
            before, after = (truth.brackets(place, TreeText(tree)).errors for tree in trees)
            own, row = (kbest, gold[place] if gold else None), batch.packed.first_candidate[place]
            if gold and before != after:
                self._keep(GAINS if after < before else LOSSES, abs(after - before), own)
            elif not gold and self._fuse:
                self._keep(REBUILT, after, own)
            elif not gold:
                total = decision.scores.total
                self._keep(LEADS, float(total[row + (choice.rank or 0)] - total[row]), own)

    def _keep(self, title: str, size: float, sentence: Example) -> None:
        self._counts[title] += 1
        entries = [*self._kept[title], (size, -self.sentences, sentence)]
        self._kept[title] = heapq.nlargest(self._top, entries)

    @property
    def summary(self) -> str:
        """How many sentences changed, in words."""
        text = f"It changed {self._changed:,} of {self.sentences:,} sentences"
        gains, losses = self._counts[GAINS], self._counts[LOSSES]
        if self._has_gold and self._changed:
            text += f": {gains:,} for the better, {losses:,} for the worse, and "
            text += f"{self._changed - gains - losses:,} with as many bracket errors as before"
        return text + "."

    @property
    def groups(self) -> dict[str, list[tuple[int, float, Example]]]:
        """Under each title, the sentences with their numbers from 1 and their figures."""
        return {
            title: [(-number, size, each) for size, number, each in kept]
            for title, kept in self._kept.items()
            if kept
        }
