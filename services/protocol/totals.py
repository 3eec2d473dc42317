"""Summing a run's results, and the report that users get."""

from typing import Any

from tds.evaluation.metrics import METRICS, Counts

from .messages import Result
from .plan import COMBINATION, Plan


def counts_record(counts: Counts) -> dict[str, Any]:
    """The shape of `tds evaluate --json`."""
    return {**counts.scores(), "counts": {m: getattr(counts, m)._asdict() for m in METRICS}}


def comparison(plan: Plan, counts: list[Counts]) -> dict[str, Any]:
    """The reranker, the first-best and the oracle, from the counts of a plan's systems."""
    if not plan.gold:
        return {}
    chosen, first_best, oracle = counts[0], *counts[len(plan.choices) :][:2]
    members = zip(plan.members, counts[len(counts) - len(plan.members) :], strict=True)
    each = [{"name": name, **counts_record(own)} for name, own in members]
    return ({"members": each} if each else {}) | {
        "metrics": counts_record(chosen),
        "first_best": counts_record(first_best),
        "oracle": counts_record(oracle),
    }


class Totals:
    """The sums over a run's batches. They are integers, so the order of adding does not matter."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.sentences = self.candidates = self.fallbacks = 0
        self.counts = [Counts() for _ in plan.systems]
        self._scale, self._absent = [0, 0, 0], [0, 0]

    def add(self, result: Result) -> None:
        """Count one batch."""
        self.sentences += len(result.trees)
        self.candidates += result.candidates
        self.fallbacks += result.fallbacks
        self._scale = [a + b for a, b in zip(self._scale, result.scale, strict=True)]
        self._absent = [a + b for a, b in zip(self._absent, result.absent or (0, 0), strict=True)]
        for system, row in enumerate(result.counts):
            self.counts[system] += Counts.from_row(row)

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the result."""
        from tds.scoring.lists.scale import scale_warning

        found = [scale_warning(*self._scale)]
        if self.fallbacks:
            outcome = "have no tree" if self.plan.is_text else "kept the parser's choice"
            found.append(f"{self.fallbacks:,} sentence(s) {outcome} after failing")
        if any(self._absent):
            found.append(
                "a parser failed on a sentence {:,} time(s), and split its words differently "
                "{:,} time(s); the others decided there".format(*self._absent)
            )
        return [warning for warning in found if warning]

    def report(self) -> dict[str, Any]:
        """Nothing here depends on timing, batch size or workers."""
        plan, settings = self.plan, dict[str, Any]()
        if plan.fuse:
            settings["fused"] = True
        if plan.members:
            settings = {"model_say": plan.say, "threshold": plan.threshold}
            settings |= dict(zip(("failed", "split_differently"), self._absent, strict=True))
        return {
            "scorer": COMBINATION if plan.members else plan.scorers[0],
            "k": self.plan.ks[0],
            "sentences": self.sentences,
            "candidates": self.candidates,
            "fallbacks": self.fallbacks,
            "warnings": self.warnings,
            **settings,
            **comparison(self.plan, self.counts),
        }
