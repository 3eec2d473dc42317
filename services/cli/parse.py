"""`tds parse`."""

from dataclasses import replace
from typing import Annotated

import typer

from ..protocol.options import RunOptions, ScoringOptions, TextOptions
from ..protocol.sources import Source, text_source
from . import options as o
from .groups import Without
from .outputs import OutputPaths
from .paths import check_outputs


def parse(
    texts: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT...", help="Files or folders of text or records, or - for standard input."
        ),
    ],
    *,
    scoring: Annotated[ScoringOptions, Without("k")],
    k: Annotated[
        int | None,
        typer.Option(
            "-k",
            min=1,
            max=10_000,
            metavar="N",
            help="Trees to choose from.  [default: the likely ones]",
        ),
    ] = None,
    to: Annotated[o.OutputFormat, typer.Option(help=o.FORMATS_HELP)] = o.OutputFormat["trees"],
    text: TextOptions,
    gold: o.Gold = None,
    keep_function_tags: o.KeepFunctionTags = False,
    follow: o.Follow = False,
    paths: OutputPaths,
    run: RunOptions,
) -> None:
    """Parse raw text, with the ready English model or one of your own.

    Sentences and tokens are split as in the model's treebank. A blank line always ends a sentence.
    Records are JSON Lines, CSV or TSV, and --to tds keeps their other fields.

    \b
    Examples:
      echo "Dogs bark at cats." | tds parse -
      tds parse articles/ -m en-large --to tds -o parsed/ --suffix .jsonl
      tds parse reviews.csv --text-field body --to tds -o reviews.tds.jsonl
    """
    from .execution import run_to_files
    from .planning import command_plan

    check_outputs([*texts, *(gold or ()), *scoring.paths], paths.taken)
    kept = {"gold": bool(gold), "ranked": bool(paths.ranked), "lists": bool(paths.lists)}
    plan, scorers = command_plan(
        replace(scoring, k=k), run, text, to=to.value, function_tags=keep_function_tags, **kept
    )
    assert scorers.model is not None
    source = text_source(
        plan, scorers.model, Source(texts, gold or (), text=text, others=scoring.paths)
    )
    run_to_files(plan, scorers, source, run, paths, follow)
