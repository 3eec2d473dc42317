"""The commands that work on whole files, as functions. Their `options` are their other flags, such
as `model`, `k`, `format` and `jobs`."""

from collections.abc import Sequence
from typing import Any

from tds.core.errors import notice
from tds.formats.files import StrPath
from tds.formats.paths import check_outputs
from tds.pipeline.options import ListOptions, OutputPaths, ScoringOptions
from tds.pipeline.outputs import format_of, run_to_files
from tds.pipeline.planning import make_plan
from tds.pipeline.runner import LocalRunner
from tds.pipeline.sources import Source

from .options import Paths, paths_of, taken


def combine(
    members: Sequence[StrPath],
    output: StrPath,
    *,
    weights: Sequence[float] | None = None,
    threshold: float | None = None,
    tune: StrPath | None = None,
    gold: Paths | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Write one tree a sentence from several parsers' files, and give the report."""
    from .combining import plan_combination

    source = Source(members, paths_of(gold), taken(ListOptions, options))
    scoring = taken(ScoringOptions, options)
    paths = OutputPaths(str(output))
    check_outputs([*members, *source.gold, tune, *scoring.paths], paths.taken)
    planned = plan_combination(
        source, scoring, weights, threshold, tune, notice, to=format_of(paths, None)
    )
    return run_to_files(*planned, LocalRunner(**options), paths)


def experiment(
    lists: Paths,
    gold: Paths,
    *,
    models: Sequence[Any] = (),
    scorers: Sequence[str] = (),
    ks: Sequence[int] = (5, 10, 50),
    baseline: str | None = None,
    samples: int = 10_000,
    seed: int = 0,
    **options: Any,
) -> dict[str, Any]:
    """What `tds experiment --to json` writes."""
    from tds.analysis.experiment import run_experiment

    source = Source(paths_of(lists), paths_of(gold), taken(ListOptions, options))
    how = taken(ScoringOptions, options), LocalRunner(**options)
    return run_experiment(source, models, scorers, ks, *how, baseline, (samples, seed))


def compare(gold: StrPath, *tests: StrPath, **options: Any) -> dict[str, Any]:
    """What `tds evaluate --json` writes for several systems."""
    from tds.evaluation.comparison import compare_files

    return compare_files(gold, tests, **options)


def explain(
    lists: Paths,
    *,
    gold: Paths | None = None,
    sentence: int | None = None,
    top: int = 10,
    **options: Any,
) -> str:
    """The HTML page of `tds explain`."""
    from tds.analysis.explanation.cases import explanation_page

    source = Source(paths_of(lists), paths_of(gold), taken(ListOptions, options))
    return explanation_page(*make_plan(ScoringOptions(**options)), source, sentence, top)
