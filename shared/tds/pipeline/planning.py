"""The one place where options become a plan."""

from collections.abc import Sequence
from typing import Any

from tds.core.errors import InputError
from tds.formats.registry import TextOptions
from tds.ranking.scoring.model import as_model, as_parser
from tds.ranking.scoring.plugin_setup import PluginSetup
from tds.ranking.scoring.plugins import Scorer
from tds.ranking.scoring.scorers import Scorers

from .options import ScoringOptions
from .plan import Plan


def make_plan(
    scoring: ScoringOptions,
    text: TextOptions | None = None,
    *,
    names: "Sequence[str | type[Scorer] | Scorer]" = (),
    ks: Sequence[int] = (),
    **outputs: Any,
) -> tuple[Plan, Scorers]:
    """A plan for lists, or for `text`, with the model and plug-ins that it runs.

    An experiment gives several scorers' `names` and several `ks`. `outputs` are further fields of
    the plan, which say what is counted and kept. Refuses what the model cannot do.
    """
    if not all(k is None or (isinstance(k, int) and k >= 1) for k in (scoring.k, *ks)):
        raise InputError("k must be at least 1")
    setup = PluginSetup.of(scoring.options, scoring.files)
    wanted = [_named(each, setup) for each in names] or [scoring.scorer]
    model = as_parser(scoring.model, scoring.device) if text else None
    if not text and scoring.model is not None:
        model = as_model(scoring.model, scoring.device, wanted)
    scorers = Scorers(model, setup)
    if text:
        scorers.encoder()
        breaks = text.line_breaks or "auto"
        outputs |= {"is_text": True, "tokenized": text.tokenized, "line_breaks": breaks}
    resolved = (scorers.resolve(name, scoring.aim, "parse" if text else None) for name in wanted)
    settings = tuple(dict.fromkeys(resolved)), tuple(ks) or (scoring.k,), scoring.aim
    device = scoring.device or scorers.device
    return Plan(*settings, fuse=scoring.fuse, device=device, **outputs), scorers


def _named(scorer: "str | type[Scorer] | Scorer", setup: PluginSetup) -> str | None:
    if isinstance(scorer, str):
        return scorer
    kind = scorer if isinstance(scorer, type) else type(scorer)
    setup.classes[name := f"{kind.__module__}:{kind.__qualname__}"] = scorer
    return name
