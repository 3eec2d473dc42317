"""The parser stage: sentences in, k-best lists out."""

from tds.core.runtime_kind import runtime_kind
from tds.ranking.decoding.parser import parse_lists
from tds.ranking.scoring.scorers import Scorers

from .data import Batch, Parsed
from .plan import Plan


def parse(batch: Batch, plan: Plan, scorers: Scorers) -> Parsed:
    """Each sentence's k best trees."""
    sentences = [each.words for each in batch.raw]
    lists, scores = parse_lists(scorers.encoder(), sentences, plan.depth, plan.tags_functions)
    return Parsed(lists, scores, runtime_kind(scorers.device))
