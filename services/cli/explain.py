"""`tds explain`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Annotated

import typer

from tds.formats.files import source_name
from tds.formats.writing import write_whole
from tds.trees.errors import InputError, ScorerError, TdsError, describe_error

from ..protocol import defaults
from ..protocol.options import ListOptions, RunOptions, ScoringOptions
from ..protocol.sources import Source
from . import options as o
from .paths import check_outputs
from .terminal import progress


@contextmanager
def _plugin_errors(has_plugin: bool) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, TdsError) or not has_plugin:
            raise
        raise ScorerError(f"the scorer failed: {describe_error(error)}") from error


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
    from tds.explanation.extremes import Extremes
    from tds.explanation.page import Case, render_page
    from tds.explanation.reasons import explain as explain_list

    from ..protocol.batching import cut_batches
    from .planning import command_plan

    check_outputs([*kbest, *(gold or ()), *scoring.paths], [output])
    plan, scorers = command_plan(scoring, RunOptions())
    (name,), aim, fuse = plan.scorers, plan.aim, plan.fuse
    sentences = Source(kbest, gold or (), reading).sentences(plan.depth)
    with write_whole(output or "-") as page, _plugin_errors(bool(scorers.plugin_names([name]))):
        if sentence is None:
            extremes = Extremes(scorers, name, aim, fuse, top)
            with progress() as report:
                for batch in cut_batches(sentences, defaults.BATCH_SIZE):
                    extremes.add(batch.lists, batch.gold)
                    report("Sentences", extremes.sentences, None)
            summary, groups = extremes.summary, extremes.groups
        else:
            found = next(islice(sentences, sentence - 1, None), None)
            if found is None:
                raise InputError(f"there is no sentence {sentence}", source_name(kbest[-1]))
            if not found[0].trees:
                cause = (
                    f"the parser failed on sentence {sentence}, so there is no choice to explain"
                )
                raise InputError(cause, found[0].source, found[0].line)
            summary, groups = "", {"": [(sentence, 0.0, found)]}
        cases = {
            title: [
                Case(
                    number,
                    figure,
                    tree,
                    explain_list(own, scorers, name, aim, fuse),
                    f"{own.source}, line {own.line}",
                )
                for number, figure, (own, tree) in group
            ]
            for title, group in groups.items()
        }
        page.write(render_page(name + " fused" * fuse, summary, cases).encode())
