"""The commands that judge choices: evaluate, experiment and explain."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

from tds.core.errors import InputError, TdsError
from tds.core.printing import printable
from tds.formats.files import StrPath, encoded
from tds.formats.paths import check_outputs
from tds.formats.registry import TABLES, output_format
from tds.formats.tables import write_rows
from tds.formats.writing import write_together, write_whole
from tds.pipeline.options import ListOptions, ScoringOptions, model_file
from tds.pipeline.sources import Source

from ..protocol.defaults import RunOptions
from . import options as o
from .effects import no_effect
from .execution import CommandRunner, command_plan
from .groups import Without
from .terminal import progress, warn


def evaluate(
    gold: Annotated[
        str,
        typer.Argument(
            metavar="GOLD", help="Trees, TDS JSON Lines or CoNLL-U, in a file or a folder."
        ),
    ],
    tests: Annotated[
        list[str], typer.Argument(metavar="TEST...", help="The same sentences, by each system.")
    ],
    as_json: o.Json = False,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Add tables by length, label and category.")
    ] = False,
    errors: Annotated[bool, typer.Option("--errors", help="Add the kinds of error.")] = False,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="F1 without NML, NX, NAC or a label twice on a span.")
    ] = False,
    evalb: Annotated[
        bool, typer.Option("--evalb", help="Give evalb's figures and report instead.")
    ] = False,
    prm: Annotated[
        str | None, typer.Option(metavar="FILE", help="evalb's parameters.  [default: Collins's]")
    ] = None,
    sentences: Annotated[
        str | None,
        typer.Option(
            "--sentences", metavar="FILE", help="Write each sentence's counts, by default as TSV."
        ),
    ] = None,
    output: o.Output = None,
    to: o.TableStyle = None,
    encoding: o.Encoding = None,
    samples: o.Samples = 10_000,
    seed: o.BootstrapSeed = 0,
) -> None:
    """Score parses against gold: F1, UAS, BDS, BAS and JDS.

    Each system after the first has a paired-bootstrap interval and p-value against the first.
    If the gold is a folder, each of its files and sub-folders has a row too.

    \b
    Examples:
      tds evaluate dev.gold.mrg best.mrg --breakdown --sentences counts.tsv
      tds evaluate dev.gold.mrg first.mrg best.mrg --errors -o table.md
      tds evaluate dev.gold.mrg best.mrg --evalb --prm COLLINS.prm
    """
    from tds.evaluation.comparison import compare_files
    from tds.evaluation.tables import evaluation_text

    check_outputs([gold, *tests, prm], [sentences, output])
    if len(tests) == 1:
        no_effect(["samples", "seed"], "with one system")
    if evalb or prm:
        no_effect(["as_json", "breakdown", "errors", "lenient", "sentences", "to"], "with --evalb")
        output_format(output, None, "text")
        return _evalb(encoded([gold, *tests], encoding), prm, output or "-")
    style = output_format(output, "json" if as_json else to, *o.STYLES)
    format, rows = output_format(sentences, None, "tsv", *TABLES[1:]), list[dict[str, Any]]()
    place = output or (None if sentences == "-" else "-")
    with write_together([sentences, place]) as (counts, file), progress() as report:

        def note(row: dict[str, Any]) -> None:
            rows.extend([row] * bool(counts))
            report("Sentences", row["sentence"], None)

        record = compare_files(
            gold, tests, breakdown=breakdown, errors=errors, lenient=lenient, samples=samples,
            seed=seed, encoding=encoding, on_sentence=note,
        )  # fmt: skip
        if counts:
            write_rows(rows, format, counts)
        (file or sys.stderr.buffer).write(evaluation_text(record, style).encode())
    for row in record["rows"]:
        for warning in row["warnings"]:
            warn(f"{row['system']}: {warning}" if len(tests) > 1 else warning)
    return None


def _evalb(paths: Sequence[StrPath], prm: str | None, output: str) -> None:
    from tds.conversion.reading import read_written_trees
    from tds.evaluation.evalb_report import evalb_report
    from tds.evaluation.evalb_settings import collins, read_settings

    if len(paths) > 2:
        raise InputError("evalb's report is for one system; give one test file")
    settings = read_settings(prm) if prm else collins()
    trees = list(read_written_trees(paths[:1])), list(read_written_trees(paths[1:], blanks=True))
    with write_whole(output) as file:
        for line in evalb_report(*trees, settings, lambda e: print(printable(e), file=sys.stderr)):
            file.write(f"{line}\n".encode())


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
    from tds.drawing.plots import draw_plot, plot_format
    from tds.evaluation.tables import experiment_text
    from tds.pipeline.experiment import run_experiment

    check_outputs([*kbest, *gold, *map(model_file, models or ())], [output, plot])
    style, kind = output_format(output, to, *o.STYLES), plot and plot_format(plot)
    if not all(each.isdecimal() for each in o.items(ks)):
        raise TdsError("-k takes numbers from 1 up, such as 5,10,50")
    what = models or (), o.items(scorers), [*map(int, o.items(ks))] if ks else (5, 10, 50)
    with write_together([output or "-", plot]) as (table, picture):
        source, planner = Source(kbest, gold, reading), partial(command_plan, run=run)
        scoring, runner = replace(scoring, fuse=fuse), CommandRunner(run)
        record = run_experiment(source, *what, scoring, runner, baseline, (samples, seed), planner)
        assert table is not None
        table.write(experiment_text(record, style).encode())
        if picture and kind:
            draw_plot(record, picture, kind)
    for warning in record["warnings"]:
        warn(warning)


def explain(
    kbest: o.KBest,
    *,
    scoring: ScoringOptions,
    gold: o.Gold = None,
    sentence: Annotated[
        int | None,
        typer.Option(
            "--sentence", "-n", min=1, max=10**12, metavar="N", help="Only this one, from 1."
        ),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="How many gains, and how many losses.")
    ] = 10,
    reading: ListOptions,
    output: o.Output = None,
) -> None:
    """Write an HTML page that shows why parses won.

    Without --sentence it shows the largest gains and losses in bracket errors against the gold,
    or with no gold the changes with the largest lead in score.

    \b
    Example:
      tds explain dev.50best -m my.model --gold dev.mrg --sentence 12 -o why.html
    """
    from tds.explanation.cases import explanation_page

    check_outputs([*kbest, *(gold or ()), *scoring.paths], [output])
    output_format(output, None, "html")
    what = *command_plan(scoring), Source(kbest, gold or (), reading), sentence, top
    with write_whole(output or "-") as page, progress() as report:
        page.write(explanation_page(*what, lambda done: report("Sentences", done, None)).encode())
