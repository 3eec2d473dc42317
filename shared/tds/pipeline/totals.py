"""Summing a run's results, and the report that users get."""

from collections import Counter
from dataclasses import replace
from typing import Any

from tds.core.errors import notice
from tds.core.runtime_kind import RUNTIME
from tds.evaluation.metrics import Counts
from tds.formats.kbest.pooling import FAILED, SPLIT

from .plan import COMBINATION, Plan
from .writing import Result


def comparison(plan: Plan, counts: list[Counts]) -> dict[str, Any]:
    """The reranker, the first-best and the oracle, from the counts of a plan's systems."""
    if not plan.gold:
        return {}
    chosen, first_best, oracle = counts[0], *counts[len(plan.decodings) :][:2]
    members = zip(plan.members, counts[len(counts) - len(plan.members) :], strict=True)
    each = [{"name": name, **own.record()} for name, own in members]
    return ({"members": each} if each else {}) | {
        "metrics": chosen.record(),
        "first_best": first_best.record(),
        "oracle": oracle.record(),
    }


class Totals:
    """The sums over a run's batches. They are integers, so the order of adding does not matter."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.sentences = self.candidates = self.fallbacks = 0
        self.counts = [Counts() for _ in plan.systems]
        self._scale, self._tallies = [0, 0, 0], Counter[str]()
        self._files: dict[str, Totals] = {}

    def add(self, result: Result) -> None:
        """Count one batch, and pass its notices on."""
        for each in result.notices:
            notice(*each)
        self.sentences += len(result.trees)
        self.candidates += result.candidates
        self.fallbacks += result.fallbacks
        self._scale = [a + b for a, b in zip(self._scale, result.scale, strict=True)]
        self._tallies.update(result.tallies)
        if result.file:
            self._files.setdefault(result.file, Totals(self.plan)).add(
                replace(result, file="", notices=[])
            )
        for system, row in enumerate(result.counts):
            self.counts[system] += Counts.from_row(row)

    @property
    def _runtimes(self) -> list[str]:
        return sorted(key.removeprefix(RUNTIME) for key in self._tallies if key.startswith(RUNTIME))

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the result."""
        from tds.ranking.scoring.lists.scale import scale_warning
        from tds.syntax.labels import tally_warnings

        found = [scale_warning(*self._scale)]
        if self.fallbacks:
            outcome = "have no tree" if self.plan.is_text else "kept the parser's choice"
            found.append(f"{self.fallbacks:,} sentence(s) {outcome} after failing")
        if any(absent := (self._tallies[FAILED], self._tallies[SPLIT])):
            found.append(
                "a parser failed on a sentence {:,} time(s), and split its words differently "
                "{:,} time(s); the others decided there".format(*absent)
            )
        if len(kinds := self._runtimes) > 1:
            found.append(
                f"the encoder ran on {' and '.join(kinds)}, so near ties may fall otherwise in "
                "another run; --runtime KIND asks for one kind of worker"
            )
        found += tally_warnings(self._tallies, self.sentences)
        return [warning for warning in found if warning]

    def report(self) -> dict[str, Any]:
        """Nothing here depends on timing, batch size or the number of workers."""
        plan, settings = self.plan, dict[str, Any]()
        if plan.fuse:
            settings["fused"] = True
        if plan.members:
            settings = {"model_say": plan.vote_weight, "threshold": plan.threshold}
            settings |= {name: self._tallies[name] for name in (FAILED, SPLIT)}
        if self._runtimes:
            settings["runtimes"] = self._runtimes
        files = [
            {"file": name, "sentences": each.sentences, "candidates": each.candidates}
            | {"fallbacks": each.fallbacks, **comparison(plan, each.counts)}
            for name, each in self._files.items()
        ]
        return {
            "scorer": COMBINATION if plan.members else plan.scorers[0],
            "k": self.plan.ks[0],
            "sentences": self.sentences,
            "candidates": self.candidates,
            "fallbacks": self.fallbacks,
            "warnings": self.warnings,
            **settings,
            **comparison(self.plan, self.counts),
            **({"files": files} if plan.by_file else {}),
        }
