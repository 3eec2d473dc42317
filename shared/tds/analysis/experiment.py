"""Several scorers at several k on the same lists, each against a baseline."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tds.core.arrays import Ints
from tds.core.errors import TdsError
from tds.evaluation.significance import check_bootstrap, compare_systems
from tds.formats.files import is_pipe, source_name
from tds.pipeline.options import ScoringOptions
from tds.pipeline.plan import FIRST_BEST, ORACLE, Plan
from tds.pipeline.planning import make_plan
from tds.pipeline.runner import Runner
from tds.pipeline.sources import Source
from tds.pipeline.totals import Totals
from tds.ranking.scoring.model import Model, as_model, contents_of
from tds.ranking.scoring.scorers import Scorers

_MAX_DEPTHS = 20


def run_experiment(
    source: Source,
    models: Sequence[Any],
    scorers: Sequence[str],
    ks: Sequence[int],
    scoring: ScoringOptions,
    runner: Runner,
    baseline: str | None,
    bootstrap: tuple[int, int],
    plan: Callable[..., tuple[Plan, Scorers]] = make_plan,
) -> dict[str, Any]:
    """With no `scorers`, all that each model has. `bootstrap` has the samples and their seed."""
    check_bootstrap(*bootstrap)
    if not 0 < len(ks) <= _MAX_DEPTHS or min(ks) < 1:
        raise TdsError(f"-k takes up to {_MAX_DEPTHS} numbers from 1 up, such as 5,10,50")
    if len(models := [*dict.fromkeys(models)]) > 1 and any(
        map(is_pipe, [*source.paths, *source.gold])
    ):
        raise TdsError("several models need the lists and the gold as files, to read them again")
    plans = {}
    for number, given in enumerate(models or [None], 1):
        model = None if given is None else as_model(given, scoring.device, scorers or [None])
        fitted = [n for n in ("encoder", "tuned") if model and n in contents_of(model).fitted]
        title = f"model {number}" if isinstance(given, Model) else source_name(given or "")
        plans[f"{title}: " * (len(models) > 1)] = last, _ = plan(
            replace(scoring, model=model),
            names=scorers or ["pcfg", "tds", "tds-tagged", *fitted],
            ks=sorted(set(ks)),
            gold=True,
            by_sentence=True,
        )
    systems = [
        (whose + name, k)
        for whose, (each, _) in plans.items()
        for name, k in each.systems[: len(each.decodings)]
    ]
    systems += last.systems[len(last.decodings) :]
    if baseline not in (None, *(known := dict.fromkeys(n for n, _ in systems if n != ORACLE))):
        raise TdsError(f"--baseline takes the name of a row: {', '.join(map(repr, known))}")
    columns, warnings = [], list[str]()
    for each, own in plans.values():
        totals, batches = Totals(each), []
        with runner.results(each, own, source) as results:
            for result in results:
                totals.add(result)
                batches.append(np.array(result.by_sentence, np.int64))
        if not batches:
            raise TdsError("there are no sentences")
        counts, warnings = list(np.concatenate(batches, axis=1)), warnings + totals.warnings
        columns += counts[: len(each.decodings)]
    record = _record(systems, columns + counts[len(last.decodings) :], baseline, *bootstrap)
    return record | {"warnings": list(dict.fromkeys(warnings))}


def _record(
    systems: list[tuple[str, int | None]],
    counts: list[Ints],
    baseline: str | None,
    samples: int,
    seed: int,
) -> dict[str, Any]:
    """A row is compared with the `baseline` at the same k."""

    rows, first = np.stack(counts, axis=1), systems.index((FIRST_BEST, 1))
    compared = compare_systems(rows, first, samples, seed)
    table: list[dict[str, Any]] = [
        {"scorer": name, "k": k, **scores, "against_first_best": {} if name == ORACLE else gains}
        for (name, k), (scores, gains) in zip(systems, compared, strict=True)
    ]
    record = {
        "sentences": len(rows),
        "samples": samples,
        "seed": seed,
        "warnings": [],
        "rows": table,
    }
    if baseline not in (None, FIRST_BEST):
        record["baseline"] = baseline
        for row in table:
            row["against_baseline"] = {}
        for place, (_, k) in (each for each in enumerate(systems) if each[1][0] == baseline):
            for row, (_, gains) in zip(
                table, compare_systems(rows, place, samples, seed), strict=True
            ):
                if row["k"] == k and row["scorer"] != ORACLE:
                    row["against_baseline"] = gains
    table.insert(0, table.pop(first))
    return record
