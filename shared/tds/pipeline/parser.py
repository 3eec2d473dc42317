"""The parser stage: sentences in, k-best lists out."""

from ..core.runtime_kind import runtime_kind
from ..decoding.parser import parse_lists
from ..scoring.scorers import Scorers
from ..text.sentences import RawSentence
from .data import Batch, Parsed
from .plan import Plan


def parse(batch: Batch, plan: Plan, scorers: Scorers) -> Parsed:
    """Each sentence's k best trees."""
    sentences = [(each, each.words) for each in batch.lists if isinstance(each, RawSentence)]
    return Parsed(
        *parse_lists(scorers.encoder(), sentences, plan.depth, plan.tags_functions),
        runtime_kind(scorers.device),
    )
