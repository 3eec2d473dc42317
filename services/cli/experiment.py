"""`tds experiment`."""

import re
from collections.abc import Iterable
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tds.formats.files import write_whole
from tds.trees.errors import TdsError

from ..protocol import defaults
from ..protocol.plan import FIRST_BEST, ORACLE, Plan
from . import options as o
from .terminal import say

if TYPE_CHECKING:
    from ..protocol.messages import Result

_MAX_DEPTHS = 20


class Style(StrEnum):
    text = "text"
    markdown = "markdown"
    latex = "latex"
    csv = "csv"
    json = "json"


_SUFFIXES = {".md": Style.markdown, ".tex": Style.latex, ".csv": Style.csv, ".json": Style.json}


def experiment(
    kbest: o.KBest,
    gold: Annotated[list[str], typer.Option("--gold", metavar="GOLD", help="The gold trees.")],
    model: o.ModelPath = None,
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
    aim: o.Aim = "f1",
    fuse: Annotated[bool, typer.Option("--fuse", help="Add a fused row for each.")] = False,
    device: o.Device = None,
    format: o.Format = None,
    output: o.Output = None,
    to: Annotated[
        Style | None, typer.Option(help="[default: by the output's name, else text]")
    ] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Plot F1 against k, as .png, .svg or .pdf.")
    ] = None,
    samples: Annotated[
        int, typer.Option(min=100, max=100_000, help="Bootstrap resamples.")
    ] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the bootstrap.")] = 0,
    jobs: o.Jobs = None,
    batch_size: o.BatchSize = defaults.BATCH_SIZE,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    name: o.Name = "",
    keep: o.Keep = defaults.KEEP,
    budget: o.Budget = defaults.BUDGET,
) -> None:
    """Tabulate scorers by k on all five metrics, in one pass.

    Each row has a paired-bootstrap interval and p-value for its gain over the first-best.

    \b
    Example:
      tds experiment dev.50best --gold dev.mrg -m my.model -k 5,10,50 -o table.md --plot f1.png
    """
    from tds.scoring.model import contents_of

    from ..protocol.batching import Source
    from .execution import Where, results_of
    from .presentation import STYLES, check_plot, draw_plot

    o.check_outputs([*kbest, *gold, model], [output, plot])
    depths = _depths(_items(ks or ["5,10,50"]))
    if plot:
        check_plot(plot)
    wanted = _items(scorers or [])
    loaded, names = o.checked_model(model, wanted or ["pcfg", "tds", "tds-tagged"], aim, device)
    if loaded and not wanted:
        names += tuple(each for each in ("encoder", "tuned") if each in contents_of(loaded).fitted)
    plan = Plan(names, depths, aim, gold=True, by_sentence=True, fuse=fuse)
    where = Where(jobs, redis, prefix, batch_size, name, keep, budget)
    plain_name = re.sub(r"\.(gz|bz2|xz)$", "", (output or "").lower())
    style = to or _SUFFIXES.get(Path(plain_name).suffix, Style.text)
    with (
        write_whole(output or "-") as file,
        write_whole(plot, compress=False) if plot else nullcontext() as picture,
    ):
        with results_of(plan, loaded, Source(kbest, gold, format), where) as results:
            record = _record(plan, results, samples, seed)
        file.write(STYLES[style](record).encode())
        if picture and plot:
            draw_plot(record, picture, Path(plot).suffix[1:].lower())
    for warning in record["warnings"]:
        say(f"warning: {warning}")


def _items(texts: list[str]) -> list[str]:
    return [item for text in texts for item in text.replace(",", " ").split()]


def _depths(items: list[str]) -> tuple[int, ...]:
    if not 0 < len(items) <= _MAX_DEPTHS or not all(
        re.fullmatch("[1-9][0-9]{0,8}", i) for i in items
    ):
        raise TdsError(f"-k takes up to {_MAX_DEPTHS} numbers from 1 up, such as 5,10,50")
    return tuple(sorted(set(map(int, items))))


def _record(plan: Plan, results: Iterable["Result"], samples: int, seed: int) -> dict[str, Any]:
    import numpy as np

    from tds.evaluation.significance import compare_systems

    from ..protocol.totals import Totals

    totals, rows = Totals(plan), []
    for result in results:
        totals.add(result)
        rows.append(np.array(result.by_sentence, np.int64).swapaxes(0, 1))
    if not rows:
        raise TdsError("there are no sentences")
    baseline = plan.systems.index((FIRST_BEST, 1))
    compared = compare_systems(np.concatenate(rows), baseline, samples, seed)
    table = [
        {"scorer": name, "k": k, **scores, "against_first_best": {} if name == ORACLE else gains}
        for (name, k), (scores, gains) in zip(plan.systems, compared, strict=True)
    ]
    table.insert(0, table.pop(baseline))
    return {
        "sentences": totals.sentences,
        "samples": samples,
        "seed": seed,
        "warnings": totals.warnings,
        "rows": table,
    }
