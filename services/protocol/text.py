"""Plans and sources for raw text, as the commands and the Python client both make them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tds.decoding.parser import DEFAULT_K
from tds.formats.files import StrPath
from tds.scoring.model import Model, contents_of
from tds.scoring.scorers import Scorers
from tds.text.passages import PassageReader

from .batching import TextSource
from .plan import Plan
from .stages import TEXT_ROUTE


def text_plan(plan: Plan, model: Model | None, tokenized: bool, line_breaks: str | None) -> Plan:
    """A plan for lists, made into one for text. Refuses a model that cannot parse."""
    Scorers(model).encoder()
    reading = replace(plan, tokenized=tokenized, line_breaks=line_breaks or "auto")
    return replace(reading, route=TEXT_ROUTE, ks=(plan.ks[0] or DEFAULT_K,))


def text_source(
    plan: Plan,
    model: Model,
    paths: Sequence[StrPath],
    gold: Sequence[StrPath],
    warn: Callable[[str], None],
) -> TextSource:
    """The files, read as the plan says."""
    segmenter = None if plan.tokenized else contents_of(model).segmenter
    return TextSource(paths, gold, reader=PassageReader(segmenter, plan.line_breaks, warn))
