"""The one place where options become a plan, for the commands and the Python client alike."""

from collections.abc import Sequence
from typing import Any

from tds.formats.outputs import SYNONYMS
from tds.scoring.model import as_model, as_parser
from tds.scoring.plugin_setup import PluginSetup
from tds.scoring.scorers import Scorers
from tds.text.sentences import LINE_BREAKS
from tds.trees.errors import InputError
from tds.trees.runtime_kind import runtime_kind

from .options import RunOptions, ScoringOptions, TextOptions
from .plan import Plan
from .stages import TEXT_ROUTE


def make_plan(
    scoring: ScoringOptions,
    run: RunOptions,
    text: TextOptions | None = None,
    *,
    names: Sequence[str] = (),
    ks: Sequence[int] = (),
    to: str = "trees",
    **outputs: Any,
) -> tuple[Plan, Scorers]:
    """A plan for lists, or for `text`, with the model and plug-ins that it runs.

    An experiment gives several scorers' `names` and several `ks`. `outputs` are further fields of
    the plan, which say what is counted and kept. Refuses what the model cannot do.
    """
    if min(1 if scoring.k is None else scoring.k, run.keep, run.budget, run.batch_size) <= 0:
        raise InputError("k, keep, budget and batch_size must be above 0")
    if (run.deadline or 0) < 0 or scoring.device not in (None, "cpu", "cuda"):
        raise InputError("the deadline cannot be below 0, and the device is cpu or cuda")
    wanted: Sequence[str | None] = names or [scoring.scorer]
    model = as_parser(scoring.model, scoring.device) if text else None
    if not text and scoring.model is not None:
        model = as_model(scoring.model, scoring.device, wanted)
    scorers, k = Scorers(model, PluginSetup.of(scoring.options, scoring.files)), scoring.k
    if text:
        scorers.encoder()
        if (line_breaks := text.line_breaks or "auto") not in LINE_BREAKS:
            raise InputError(f"line_breaks must be one of {LINE_BREAKS}")
        outputs |= {"route": TEXT_ROUTE, "tokenized": text.tokenized, "line_breaks": line_breaks}
    default = "parse" if text else None
    resolved = (scorers.resolve(name, scoring.aim, default) for name in wanted)
    device = scoring.device or scorers.device
    plan = Plan(
        tuple(dict.fromkeys(resolved)),
        tuple(ks) or (k,),
        scoring.aim,
        fuse=scoring.fuse,
        to=SYNONYMS.get(to, to),
        device=device,
        deadline=run.deadline or 0.0,
        runtime=runtime_kind(device) if run.runtime == "here" else run.runtime or "",
        **outputs,
    )
    return plan, scorers
