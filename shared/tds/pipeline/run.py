"""One batch through all the stages, in this process."""

from collections.abc import Iterator

from ..scoring.scorers import Scorers
from .converter import convert
from .data import Batch, Converted, Outcome, Parsed, Ranking
from .evaluator import evaluate
from .parser import parse
from .scorer import score
from .settings import PipelineSettings


def run_stages(
    batch: Batch, settings: PipelineSettings, scorers: Scorers
) -> Iterator[Parsed | Converted | Ranking | Outcome]:
    """What each stage gives, in turn."""
    given: Batch | Parsed = batch
    if settings.is_text:
        yield (given := parse(batch, settings, scorers))
    yield (converted := convert(given))
    yield (ranking := score(converted, settings, scorers, lambda: batch.lists))
    yield evaluate(ranking, batch, settings)


def run_batch(batch: Batch, settings: PipelineSettings, scorers: Scorers) -> Outcome:
    """What the last stage gives."""
    *_, outcome = run_stages(batch, settings, scorers)
    assert isinstance(outcome, Outcome)
    return outcome
