"""The commands that judge choices: evaluate, experiment and explain."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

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
from .flags import REQUIRED, argument, flag, group
from .terminal import progress, warn


def evaluate(
    *,
    gold: str = argument("GOLD", "Trees, TDS JSON Lines or CoNLL-U, in a file or a folder."),
    tests: list[str] = argument("TEST...", "The same sentences, by each system."),
    as_json: bool,
    breakdown: bool = flag("", "Add tables by length, label and category."),
    errors: bool = flag("", "Add the kinds of error."),
    lenient: bool = flag("", "F1 without NML, NX, NAC or a label twice on a span."),
    evalb: bool = flag("", "Give evalb's figures and report instead."),
    prm: str | None = flag("FILE", "evalb's parameters.  [default: Collins's]"),
    sentences: str | None = flag("FILE", "Write each sentence's counts, by default as TSV."),
    output: str | None,
    to: str | None = o.format_flag(o.STYLES),
    encoding: str | None,
    samples: int,
    seed: int,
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
        no_effect("samples seed", "with one system")
    if evalb or prm:
        no_effect("as_json breakdown errors lenient sentences to", "with --evalb")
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
    from tds.evaluation.evalb_report import evalb_report
    from tds.evaluation.evalb_settings import collins, read_settings
    from tds.formats.parses import read_written_trees

    if len(paths) > 2:
        raise InputError("evalb's report is for one system; give one test file")
    settings = read_settings(prm) if prm else collins()
    trees = list(read_written_trees(paths[:1])), list(read_written_trees(paths[1:], blanks=True))
    with write_whole(output) as file:
        for line in evalb_report(*trees, settings, lambda e: print(printable(e), file=sys.stderr)):
            file.write(f"{line}\n".encode())


def experiment(
    *,
    kbest: list[str],
    gold: list[str] = flag("GOLD", "The gold trees.", REQUIRED),
    models: list[str] | None = flag("--model -m MODEL", "A file from `tds train`. Repeat it."),
    scorers: list[str] | None = flag(
        "--scorer NAMES", "With commas.  [default: all that the model has]"
    ),
    ks: list[str] | None = flag("-k N,N,...", "[default: 5,10,50]"),
    scoring: ScoringOptions = group("model scorer k", fuse=flag("", "Add a fused row for each.")),
    reading: ListOptions,
    output: str | None,
    to: str | None = o.format_flag(o.STYLES),
    plot: str | None = flag("FILE", "Plot F1 against k, as .png, .svg or .pdf."),
    baseline: str | None = flag("ROW", "Compare with this scorer.  [default: first-best]"),
    samples: int,
    seed: int,
    run: RunOptions,
) -> None:
    """Tabulate scorers by k on all five metrics, in one pass.

    Each row has a paired-bootstrap interval and p-value for its gain over the first-best, or
    over --baseline.

    \b
    Example:
      tds experiment dev.50best --gold dev.mrg -m my.model -k 5,10,50 -o table.md --plot f1.png
    """
    from tds.analysis.experiment import run_experiment
    from tds.drawing.plots import draw_plot, plot_format
    from tds.evaluation.tables import experiment_text

    check_outputs([*kbest, *gold, *map(model_file, models or ()), *scoring.paths], [output, plot])
    style, kind = output_format(output, to, *o.STYLES), plot and plot_format(plot)
    if not all(each.isdecimal() for each in o.items(ks)):
        raise TdsError("-k takes numbers from 1 up, such as 5,10,50")
    what = models or (), o.items(scorers), [*map(int, o.items(ks))] if ks else (5, 10, 50)
    with write_together([output or "-", plot]) as (table, picture):
        source, planner = Source(kbest, gold, reading), partial(command_plan, run=run)
        runner, bootstrap = CommandRunner(run), (samples, seed)
        record = run_experiment(source, *what, scoring, runner, baseline, bootstrap, planner)
        assert table is not None
        table.write(experiment_text(record, style).encode())
        if picture and kind:
            draw_plot(record, picture, kind)
    for warning in record["warnings"]:
        warn(warning)


def explain(
    *,
    kbest: list[str],
    scoring: ScoringOptions,
    gold: list[str] | None,
    sentence: int | None = flag("--sentence -n N", "Only this one, from 1.", within=(1, 10**12)),
    top: int = flag("N", "How many gains, and how many losses.", 10, within=(1, 100)),
    reading: ListOptions,
    output: str | None,
) -> None:
    """Write an HTML page that shows why parses won.

    Without --sentence it shows the largest gains and losses in bracket errors against the gold,
    or with no gold the changes with the largest lead in score.

    \b
    Example:
      tds explain dev.50best -m my.model --gold dev.mrg --sentence 12 -o why.html
    """
    from tds.analysis.explanation.cases import explanation_page

    check_outputs([*kbest, *(gold or ()), *scoring.paths], [output])
    output_format(output, None, "html")
    what = *command_plan(scoring), Source(kbest, gold or (), reading), sentence, top
    with write_whole(output or "-") as page, progress() as report:
        page.write(explanation_page(*what, lambda done: report("Sentences", done, None)).encode())
