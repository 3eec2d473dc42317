"""The propositions of a sentence."""

from dataclasses import dataclass

from ..propositions.frames import DeepFrames
from ..propositions.rows import (
    FIELDS,
    Proposition,
    Writer,
    deep_frames,
    without_repeats,
)
from ..propositions.statements import statements
from ..propositions.triples import triples
from .sentence import CorpusSentence, Row

COLUMNS = (*FIELDS, "sentence_text")
"""A row's, after its source and its record's fields."""


def propositions(sentence: CorpusSentence, frames: DeepFrames, shortest: bool) -> list[Proposition]:
    """One for each clause, or with `shortest` its triples."""
    writer, found = Writer(frames, *sentence), statements(frames)
    if shortest:
        return without_repeats([row for each in found for row in triples(each, writer)])
    return without_repeats([writer.clause_row(each) for each in found])


@dataclass(frozen=True)
class Extraction:
    """Gives a sentence's propositions as rows."""

    triples: bool

    def __call__(self, sentence: CorpusSentence) -> list[Row]:
        found = propositions(sentence, deep_frames(sentence.parse), self.triples)
        return [each.to_dict() | {"sentence_text": sentence.location.text} for each in found]
