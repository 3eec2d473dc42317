"""The parser stage: sentences in, k-best lists out."""

from ..decoding.parser import parse_lists
from ..scoring.scorers import Scorers
from ..text.sentences import RawSentence
from ..trees.runtime_kind import runtime_kind
from .data import Batch, Parsed
from .settings import PipelineSettings


def parse(batch: Batch, settings: PipelineSettings, scorers: Scorers) -> Parsed:
    """Each sentence's k best trees."""
    sentences = [(each, each.words) for each in batch.lists if isinstance(each, RawSentence)]
    return Parsed(
        *parse_lists(scorers.encoder(), sentences, settings.depth, settings.tags_functions),
        runtime_kind(scorers.device),
    )
