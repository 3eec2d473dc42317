"""What the command line adds to making a plan: warnings, and plug-ins named as classes."""

import os
import pkgutil
import sys
from collections.abc import Iterable
from typing import Any

from tds.scoring.plugin_setup import PluginSetup
from tds.scoring.plugins import installed, plugin_code
from tds.scoring.scorers import Scorers
from tds.trees.errors import ScorerError, describe_error

from ..protocol.options import RunOptions, ScoringOptions, TextOptions
from ..protocol.plan import Plan
from ..protocol.planning import make_plan
from .repeats import no_effect


def command_plan(
    scoring: ScoringOptions, run: RunOptions, text: TextOptions | None = None, **more: Any
) -> tuple[Plan, Scorers]:
    """`make_plan`, with a warning for each flag that the plan's scorers have no use for."""
    plan, scorers = make_plan(scoring, run, text, **more)
    models = map(scorers.linear_model, plan.scorers)
    if not any(model and model.inverse_temperature for model in models):
        no_effect(["aim"], f"with the scorer {plan.scorers[0]}")
    if not (plugins := scorers.plugin_names(plan.scorers)):
        no_effect(["options", "files"], "without a plug-in")
    if not run.redis:
        import_classes(scorers.setup, [name for name in plan.scorers if name in plugins])
    return plan, scorers


def import_classes(setup: PluginSetup, names: Iterable[str]) -> None:
    """Those of some scorers that are named as `module:Class`, unless a plug-in has such a name."""
    for name in (name for name in names if ":" in name and name not in installed()):
        sys.path.append(os.getcwd())
        try:
            with plugin_code():
                setup.classes[name] = pkgutil.resolve_name(name)
        except Exception as error:
            raise ScorerError(f"cannot import {name}: {describe_error(error)}") from None
