"""What the command line adds to a plan and its run: warnings, plug-ins named as classes, a progress
bar, and the choice between this machine and workers."""

import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tds.core.errors import ScorerError, TdsError, describe_error
from tds.core.runtime_kind import runtime_kind
from tds.evaluation.tables import comparison_table
from tds.formats.registry import TextOptions
from tds.pipeline.options import BATCH_SIZE, OutputPaths, ScoringOptions
from tds.pipeline.outputs import Report, run_to_files
from tds.pipeline.plan import Plan
from tds.pipeline.sources import Source
from tds.pipeline.writing import Result
from tds.ranking.scoring.plugin_setup import installed

from ..protocol.defaults import RunOptions
from .effects import no_effect
from .options import open_runs
from .terminal import progress, warn

if TYPE_CHECKING:
    from tds.ranking.scoring.plugin_setup import PluginSetup
    from tds.ranking.scoring.scorers import Scorers


def command_plan(
    scoring: ScoringOptions,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
    **more: Any,
) -> "tuple[Plan, Scorers]":
    """`make_plan`, with a warning for each flag that the plan's scorers have no use for."""
    from tds.pipeline.planning import make_plan

    plan, scorers = make_plan(scoring, text, **more)
    if not any(each.inverse_temperature for each in scorers.linear_models(plan.scorers)):
        no_effect("aim", f"with the scorer {plan.scorers[0]}")
    if not (plugins := scorers.plugin_names(plan.scorers)):
        no_effect("options files", "without a plug-in")
    if not (run and run.redis):
        import_classes(scorers.setup, [name for name in plan.scorers if name in plugins])
    return plan, scorers


def import_classes(setup: "PluginSetup", names: Iterable[str]) -> None:
    """Those of some scorers that are named as `module:Class`, unless a plug-in has such a name."""
    from tds.ranking.scoring.plugins import plugin_code

    for name in (name for name in names if ":" in name and name not in installed()):
        sys.path.append(os.getcwd())
        try:
            with plugin_code():
                setup.classes[name] = pkgutil.resolve_name(name)
        except Exception as error:
            raise ScorerError(f"cannot import {name}: {describe_error(error)}") from None


@dataclass(frozen=True)
class CommandRunner:
    """The runner that some options ask for, with a count of the sentences that have come."""

    options: RunOptions

    @contextmanager
    def results(self, plan: Plan, scorers: "Scorers", source: Source) -> Iterator[Iterator[Result]]:
        """As any `Runner` does."""
        from tds.pipeline.memory import after_batch, prepare_for_batches
        from tds.pipeline.runner import LocalRunner

        options, own = self.options, runtime_kind(plan.device) if self.options.runtime else ""
        if options.redis:
            running = open_runs(options).results(plan, scorers, source, options)
        elif options.runtime not in (None, "here", own):
            raise TdsError(f"--runtime asks for {options.runtime}, and this machine has {own}")
        else:
            prepare_for_batches()
            local = LocalRunner(options.jobs, options.batch_size or BATCH_SIZE)
            running = local.results(plan, scorers, source)
        with running as results, progress(quiet=source.is_followed) as report:

            def counted() -> Iterator[Result]:
                done = 0
                for result in results:
                    report("Sentences", done := done + len(result.trees), None)
                    yield result
                    after_batch()

            yield counted()


def summarise(report: Report, paths: OutputPaths) -> None:
    """The metrics go to standard output if nothing else does."""
    for warning in report["warnings"]:
        warn(warning)
    if "metrics" in report:
        stream = sys.stderr if "-" in paths.taken else sys.stdout
        stream.write(comparison_table(report, report["scorer"]))


def run_command(
    plan: Plan, scorers: "Scorers", source: Source, options: RunOptions, paths: OutputPaths
) -> None:
    """Run a plan into files, and say what came of it."""
    summarise(run_to_files(plan, scorers, source, CommandRunner(options), paths), paths)
