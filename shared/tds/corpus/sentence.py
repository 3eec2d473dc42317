"""A parsed sentence, as the questions to a corpus see it."""

from typing import Any, NamedTuple

from ..trees.parse import Location, Parse

Row = dict[str, Any]


class CorpusSentence(NamedTuple):
    """A parse with its place in its document."""

    parse: Parse
    location: Location

    def text(self, words: range) -> str:
        """Some of its words, as they were written."""
        start, end = self.bounds(words)
        first = self.location.start or 0
        return self.location.text[start - first : end - first]

    def bounds(self, words: range) -> tuple[int, int]:
        """Where they are in its document."""
        return self.location.offsets[words[0]][0], self.location.offsets[words[-1]][1]
