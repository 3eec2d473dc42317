"""The names in a sentence, with their types."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from tds.syntax.block_tree import BlockTree
from tds.syntax.probabilities import Part, Probabilities

from .. import lexicon as lex

PERSON: Final = "person"
ORGANIZATION: Final = "organization"
PLACE: Final = "place"
TIME: Final = "time"
AMOUNT: Final = "amount"
OTHER: Final = "other"
PROPER: Final = ("NNP", "NNPS")
_NO_END: Final = frozenset(["IN", "TO", "CC", "DT", "HYPH", ","])
_SURE: Final = 0.6
"""The least mean probability that a name's words are in one."""


class Name(NamedTuple):
    """From its first word to before `end`."""

    start: int
    end: int
    type: str


def _predicted(parts: list[Part], tags: Sequence[str]) -> list[Name]:
    """A name begins where a word is likelier to begin one than to go on with one."""
    inside: dict[int, float] = {}
    begins: dict[int, float] = {}
    types: dict[int, list[tuple[str, float]]] = {}
    for word, _, label, value in parts:
        inside[word] = inside.get(word, 0.0) + value
        begins[word] = begins.get(word, 0.0) + value * (label[0] == "B")
        types.setdefault(word, []).append((label[2:], value))
    runs: list[list[int]] = []
    for word in sorted([word for word, value in inside.items() if value > 0.5]):
        if runs and runs[-1][-1] == word - 1 and 2 * begins[word] < inside[word]:
            runs[-1].append(word)
        else:
            runs.append([word])
    found = []
    for run in runs:
        while len(run) > 1 and tags[run[-1]] in _NO_END:
            run.pop()
        votes: dict[str, float] = {}
        for word in run:
            for kind, value in types[word]:
                votes[kind] = votes.get(kind, 0.0) + value
        kind = max(votes, key=lambda each: votes[each])
        if votes[kind] >= _SURE * len(run):
            found.append(Name(run[0], run[-1] + 1, kind))
    return found


def _by_rule(words: list[str], start: int, end: int, has_layer: bool) -> Name:
    """A run of proper nouns. Where a model has looked for names, it is none of their three
    types."""
    titles = [word for word in range(start, end - 1) if words[word].rstrip(".") in lex.TITLES]
    last = words[end - 1].rstrip(".")
    if all(word in lex.TIME_NOUNS for word in words[start:end]):
        return Name(start, end, TIME)
    if titles and not (last in lex.ORGANIZATION_NOUNS or last in lex.LAND_NOUNS):
        return Name(titles[-1] + 1, end, PERSON)
    if has_layer or end - start == 1:
        return Name(start, end, OTHER)
    if last in lex.LEGAL_FORMS or last in lex.ORGANIZATION_NOUNS:
        return Name(start, end, ORGANIZATION)
    return Name(start, end, PLACE if last in lex.LAND_NOUNS else OTHER)


def names_in(tree: BlockTree, probabilities: Probabilities | None) -> list[Name]:
    """Those that the model finds, and then any other proper nouns that are not part of those or a
    title before one."""
    parts = probabilities.names if probabilities else None
    found = _predicted(list(parts), tree.tags) if parts else []
    taken = {word for name in found for word in range(name.start, name.end)}
    tags, start = tree.tags, 0
    while start < len(tags):
        end = start
        while end < len(tags) and tags[end] in PROPER and end not in taken:
            end += 1
        if end > start and end not in taken:
            found.append(_by_rule(tree.words, start, end, parts is not None))
        start = end + 1
    return [
        e for e in found if e.end > e.start + 1 or tree.words[e.start] not in lex.FORMS_OF_ADDRESS
    ]
