"""How likely the parser finds each part of a sentence, whether or not it is in the chosen tree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

LEAST = 0.02
"""A part that is less likely is left out."""

NO_NAME = "O"
"""The label of a word that is in no name. `Probabilities` leaves it out."""

Part = tuple[int, int, str, float]
"""Two word positions, a label and a probability."""


class Probabilities(NamedTuple):
    """`tags` has each word twice. `phrases` and `junctions` reach from a first word to a last, and
    a phrase's label is its unary chain, such as `S VP`. `functions` has the labels with function
    tags, given that the span is a phrase. `links` lead from a word to the one that it hangs from:
    a block's head from its governor's, its other words from it, and the root from itself.

    The last two have each word twice, and are None if the model does not know them. A label of
    `names` says that the word begins a name or goes on with it, as in `B-person` and `I-place`.
    One of `genders` is the pronoun that would stand for a noun: `he`, `she`, `it` or `they`.
    """

    tags: Sequence[Part]
    phrases: Sequence[Part]
    functions: Sequence[Part]
    links: Sequence[Part]
    junctions: Sequence[Part]
    names: Sequence[Part] | None = None
    genders: Sequence[Part] | None = None

    @classmethod
    def of(cls, layers: Iterable[Any]) -> "Probabilities":
        """From JSON data, which has lists where the compiled code takes only tuples."""
        return cls._make(rows and list(map(tuple, rows)) for rows in cls(*layers))

    def of_brackets(self) -> dict[tuple[int, int, str], float]:
        """By first word, last word and one label."""
        summed = defaultdict[tuple[int, int, str], float](float)
        for first, last, chain, probability in self.phrases:
            for label in set(chain.split(" ")):
                summed[first, last, label] += probability
        return {key: min(1.0, round(value, 3)) for key, value in summed.items()}

    def of_attachments(self) -> dict[tuple[int, int], float]:
        """By word and governor, whatever the kind of link."""
        summed = defaultdict[tuple[int, int], float](float)
        for word, governor, _, probability in self.links:
            summed[word, governor] += probability
        return {key: min(1.0, round(value, 3)) for key, value in summed.items()}
