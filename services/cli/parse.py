"""`tds parse`."""

from dataclasses import replace
from typing import Annotated

import typer

from ..protocol import defaults
from . import options as o
from .terminal import warn


def parse(
    texts: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT...", help="Files or folders of text, or - for standard input."
        ),
    ],
    model: o.ModelPath = None,
    to: Annotated[
        o.Parses, typer.Option(help="Bracketed trees, TDS JSON Lines, or CoNLL-U.")
    ] = o.Parses.trees,
    tokenized: o.Tokenized = False,
    line_breaks: o.LineBreaks = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", min=1, max=10_000, metavar="N", help="Trees to choose from.  [default: 20]"
        ),
    ] = None,
    fuse: o.Fuse = False,
    scorer: o.Scorer = None,
    aim: o.Aim = "f1",
    gold: o.Gold = None,
    option: o.Options = None,
    file: o.Files = None,
    follow: o.Follow = False,
    output: o.Output = None,
    report: o.ReportPath = None,
    ranked: o.RankedPath = None,
    kbest: o.ListsPath = None,
    device: o.Device = None,
    jobs: o.Jobs = None,
    batch_size: o.BatchSize = defaults.BATCH_SIZE,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    name: o.Name = "",
    keep: o.Keep = defaults.KEEP,
    budget: o.Budget = defaults.BUDGET,
    deadline: o.Deadline = None,
) -> None:
    """Parse raw text, with a model that has an encoder.

    Sentences and tokens are split as in the model's treebank. A blank line always ends a sentence.

    \b
    Examples:
      tds parse article.txt -m my.model -o article.mrg
      echo "Dogs bark at cats." | tds parse - -m my.model --to conllu
    """
    from tds.decoding.decode import check_scorer
    from tds.scoring.scorers import Scorers

    from ..protocol.plan import Plan
    from ..protocol.text import text_plan, text_source
    from .execution import Where, run_to_files
    from .outputs import OutputPaths

    paths = OutputPaths(output, report, ranked, kbest)
    o.check_outputs([*texts, *(gold or ()), model], paths)
    loaded, _ = o.checked_model(model, [], aim, device)
    plan = Plan((scorer or "parse",), (k,), aim, bool(gold), bool(ranked), fuse=fuse, to=to.value)
    plan = text_plan(replace(plan, lists=bool(kbest)), loaded, tokenized, line_breaks)
    assert loaded is not None
    check_scorer(plan.scorers[0], loaded, aim)
    source = text_source(plan, loaded, texts, gold or (), warn)
    run_to_files(
        plan,
        Scorers(loaded, o.plugin_setup(option, file, () if redis else plan.scorers)),
        source,
        Where(jobs, redis, prefix, batch_size, name, keep, budget, deadline),
        paths,
        follow,
    )
