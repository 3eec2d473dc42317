"""`tds experiment`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tds.formats.files import source_name
from tds.formats.writing import write_together
from tds.pipeline.settings import FIRST_BEST, ORACLE
from tds.trees.errors import TdsError

from ..protocol.options import ListOptions, RunOptions, ScoringOptions, model_file
from ..protocol.plan import Plan
from ..protocol.sources import Source
from . import options as o
from .groups import Without
from .paths import check_outputs
from .terminal import warn

if TYPE_CHECKING:
    from tds.batch.arrays import Ints

    from ..protocol.messages import Result

_MAX_DEPTHS = 20


def experiment(
    kbest: o.KBest,
    gold: Annotated[list[str], typer.Option("--gold", metavar="GOLD", help="The gold trees.")],
    *,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", "-m", metavar="MODEL", help="A file from `tds train`. Repeat it."),
    ] = None,
    scorers: Annotated[
        list[str] | None,
        typer.Option(
            "--scorer",
            "--scorers",
            metavar="NAMES",
            help="With commas.  [default: all that the model has]",
        ),
    ] = None,
    ks: Annotated[
        list[str] | None, typer.Option("-k", metavar="N,N,...", help="[default: 5,10,50]")
    ] = None,
    scoring: Annotated[ScoringOptions, Without("model", "scorer", "k", "fuse")],
    fuse: Annotated[bool, typer.Option("--fuse", help="Add a fused row for each.")] = False,
    reading: ListOptions,
    output: o.Output = None,
    to: o.TableStyle = None,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Plot F1 against k, as .png, .svg or .pdf.")
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="ROW", help="Compare with this scorer.  [default: first-best]"),
    ] = None,
    samples: o.Samples = 10_000,
    seed: o.BootstrapSeed = 0,
    run: RunOptions,
) -> None:
    """Tabulate scorers by k on all five metrics, in one pass.

    Each row has a paired-bootstrap interval and p-value for its gain over the first-best, or
    over --baseline.

    \b
    Example:
      tds experiment dev.50best --gold dev.mrg -m my.model -k 5,10,50 -o table.md --plot f1.png
    """
    from tds.scoring.model import as_model, contents_of

    from .execution import results_of
    from .planning import command_plan
    from .plot import check_plot, draw_plot
    from .presentation import experiment_text, style_of

    paths: list[str | None] = [*dict.fromkeys(models or ())] or [None]
    check_outputs([*kbest, *gold, *map(model_file, paths)], [output, plot])
    depths, wanted = _depths(_items(ks or ["5,10,50"])), _items(scorers or [])
    if plot:
        check_plot(plot)
    source = Source(kbest, gold, reading)
    if len(paths) > 1 and Source([*kbest, *gold]).is_pipe:
        raise TdsError(
            "several models need the lists and the gold as files, which can be read again"
        )
    plans = {}
    for path in paths:
        model = as_model(path, scoring.device, wanted or [None]) if path else None
        fitted = [n for n in ("encoder", "tuned") if model and n in contents_of(model).fitted]
        plans[f"{source_name(path or '')}: " * (len(paths) > 1)] = plan, _ = command_plan(
            replace(scoring, model=model, fuse=fuse),
            run,
            names=wanted or ["pcfg", "tds", "tds-tagged", *(f"built-in:{n}" for n in fitted)],
            ks=depths,
            gold=True,
            by_sentence=True,
        )
    systems = [
        (whose + name, k)
        for whose, (each, _) in plans.items()
        for name, k in each.systems[: len(each.decodings)]
    ]
    systems += plan.systems[len(plan.decodings) :]
    if baseline not in (None, *(known := dict.fromkeys(n for n, _ in systems if n != ORACLE))):
        raise TdsError(f"--baseline takes the name of a row: {', '.join(map(repr, known))}")
    with write_together([output or "-", plot]) as (table, picture):
        columns, warnings = [], list[str]()
        for plan, own in plans.values():
            with results_of(plan, own, source, run) as results:
                counts = _by_sentence(plan, results, warnings)
            columns += counts[: len(plan.decodings)]
        record = _record(systems, columns + counts[len(plan.decodings) :], baseline, samples, seed)
        record["warnings"] = list(dict.fromkeys(warnings))
        assert table is not None
        table.write(experiment_text(record, style_of(output, to)).encode())
        if picture and plot:
            draw_plot(record, picture, Path(plot).suffix[1:].lower())
    for warning in record["warnings"]:
        warn(warning)


def _items(texts: list[str]) -> list[str]:
    return [item for text in texts for item in text.replace(",", " ").split()]


def _depths(items: list[str]) -> tuple[int, ...]:
    if not 0 < len(items) <= _MAX_DEPTHS or not all(
        re.fullmatch("[1-9][0-9]{0,8}", i) for i in items
    ):
        raise TdsError(f"-k takes up to {_MAX_DEPTHS} numbers from 1 up, such as 5,10,50")
    return tuple(sorted(set(map(int, items))))


def _by_sentence(plan: Plan, results: Iterable["Result"], warnings: list[str]) -> "list[Ints]":
    """For each of the plan's systems, a row of counts for each sentence."""
    import numpy as np

    from ..protocol.totals import Totals

    totals, batches = Totals(plan), []
    for result in results:
        totals.add(result)
        batches.append(np.array(result.by_sentence, np.int64))
    if not batches:
        raise TdsError("there are no sentences")
    warnings += totals.warnings
    return list(np.concatenate(batches, axis=1))


def _record(
    systems: list[tuple[str, int | None]],
    counts: "list[Ints]",
    baseline: str | None,
    samples: int,
    seed: int,
) -> dict[str, Any]:
    """A row is compared with the `baseline` at the same k."""
    import numpy as np

    from tds.evaluation.significance import compare_systems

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
