"""`tds rerank`."""

from typing import Annotated

from ..protocol.options import ListOptions, RunOptions, ScoringOptions
from ..protocol.sources import Source
from . import options as o
from .groups import Without
from .outputs import OutputPaths
from .paths import check_outputs
from .terminal import warn


def rerank(
    kbest: o.KBest,
    *,
    scoring: ScoringOptions,
    gold: o.Gold = None,
    reading: ListOptions,
    keep_function_tags: o.KeepFunctionTags = False,
    follow: o.Follow = False,
    paths: Annotated[OutputPaths, Without("lists")],
    run: RunOptions,
) -> None:
    """Choose the best tree of each k-best list.

    Writes each chosen tree as the parser wrote it, one a line. With --gold it also prints the
    metrics of the first-best, the reranker and the oracle. With --redis the workers do the work.

    \b
    Examples:
      tds rerank dev.50best.xz -m my.model -o best.mrg
      tds rerank lists/ -m my.model -o best/
      tds rerank dev.50best.xz -m my.model --gold dev.mrg -o best.mrg --report report.json
    """
    from .execution import run_to_files
    from .planning import command_plan

    source = Source(kbest, gold or (), reading, others=scoring.paths)
    check_outputs([*kbest, *(gold or ()), *scoring.paths], paths.taken)
    plan, scorers = command_plan(
        scoring, run, gold=bool(gold), ranked=bool(paths.ranked), function_tags=keep_function_tags
    )
    if twins := source.same_sentences():
        warn(
            f"{twins[0]} and {twins[1]} start with the same sentences, and are reranked one after "
            "the other; to make one tree of several parsers' outputs, use `tds combine`"
        )
    run_to_files(plan, scorers, source, run, paths, follow)
