"""How likely each earlier mention is to be what a pronoun or a definite noun goes back to.

A small network adds up a vector for each feature of a pair, and scores the sum through one hidden
layer (Wiseman and others 2015). `models/antecedents.py` trains it.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from tds.core.arrays import Ints

from .mentions import NOUN, Mention
from .names import ORGANIZATION, PERSON, PLACE
from .traits import COLUMNS, GENDERS, KINDS

WEIGHTS: Final = "ranker.safetensors"
VALUES: Final = 48
"""No feature has more values."""
PLACES: Final = (
    "sentence",
    "paragraph",
    "word",
    "order",
    "quotation",
    "mentions",
    "subjects",
    "naming",
)
"""Where a mention stands in its document. For a name: how often its entity has been mentioned so
far, and as a subject, and whether the name is short, has a title, and is the first person's."""
_BACK, _AHEAD, _BACK_FOR_A_NOUN, _SAME_NOUNS = 24, 2, 10, 3
_FARTHEST_NOUN = 30
"""In sentences."""
_DEFINITE = KINDS["the noun"], KINDS["this noun"]
_OWN = ("kind", "role", "depth", "preposition", "setting", *GENDERS)
_STEPS = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 28, 40, 60, 90, 140, 220])


class Pairs(NamedTuple):
    """Each `anaphor` and `candidate`, as places among some mentions, sorted by the first. `own` has
    the features of each mention, and `joint` those of each pair. Each is a row of the weights."""

    anaphor: Ints
    candidate: Ints
    own: Ints
    joint: Ints


def _window(anaphors: Ints, pool: Ints, steps: Ints) -> tuple[Ints, Ints]:
    """Each anaphor with the members of a pool that are so many places from it."""
    places = np.searchsorted(pool, anaphors)[:, None] + steps
    row, column = ((places >= 0) & (places < len(pool))).nonzero()
    return anaphors[row], pool[places[row, column]]


def _candidates(mentions: Sequence[Mention], of: dict[str, Ints], first: int) -> tuple[Ints, Ints]:
    """A pronoun's are the latest that it may stand for, and names later in its sentence. A noun's
    are those with its lemma, and for a person, a body or a place the latest names of one."""
    kind, same, found = of["kind"], dict[str, list[int]](), list[tuple[Ints, Ints]]()
    is_new, sentence = np.arange(len(kind)) >= first, of["sentence"]
    is_name = (kind >= KINDS[PERSON]) & (kind < KINDS["junction"])
    for number, gender in enumerate(GENDERS):
        if len(anaphors := np.flatnonzero((kind // 4 == number) & is_new)):
            fits = (of[gender] > 0) | ((kind == KINDS[PERSON]) & (number < 2))
            found.append(_window(anaphors, np.flatnonzero(fits), np.arange(-_BACK, 0)))
            own, later = _window(anaphors, np.flatnonzero(fits & is_name), np.arange(_AHEAD))
            found.append((own[is_near := sentence[own] == sentence[later]], later[is_near]))
    pairs, by_type = list[tuple[int, int]](), dict[str, list[int]]()
    for place, each in enumerate(mentions):
        if place >= first and each.form == NOUN and each.traits[0] in _DEFINITE:
            pairs += [(place, other) for other in same.get(each.noun, ())[-_SAME_NOUNS:]]
            by_type.setdefault(each.type, []).append(place)
        if each.noun:
            same.setdefault(each.noun, []).append(place)
    for name in {PERSON, ORGANIZATION, PLACE} & {*by_type}:
        pool, steps = np.flatnonzero(kind == KINDS[name]), np.arange(-_BACK_FOR_A_NOUN, 0)
        found.append(_window(np.array(by_type[name]), pool, steps))
    found.append(tuple(np.array(pairs, np.int64).reshape(-1, 2).T))  # type: ignore[arg-type]
    keys = np.unique(np.concatenate([own * len(kind) + other for own, other in found]))
    anaphor, candidate = np.divmod(keys, len(kind))
    is_near = sentence[anaphor] - sentence[candidate] <= _FARTHEST_NOUN
    return anaphor[is_near], candidate[is_near]


def _numbers(texts: Sequence[str]) -> Ints:
    known = {"": 0}
    return np.array([known.setdefault(text, len(known)) for text in texts])


def _rows(features: Sequence[Ints]) -> Ints:
    rows: Ints = np.stack(features).clip(0, VALUES - 1)
    return rows + VALUES * np.arange(len(features))[:, None]


def pairs_of(mentions: Sequence[Mention], places: Sequence[Sequence[int]], first: int) -> Pairs:
    """For the anaphors from the `first` mention on."""
    table = np.hstack([[each.traits for each in mentions], places]).T
    of = dict(zip(COLUMNS + PLACES, table, strict=True))
    a, c = _candidates(mentions, of, first)
    own, other = (dict(zip(of, table[:, side], strict=True)) for side in (a, c))

    def same(column: str) -> Ints:
        return np.asarray(own[column] == other[column], np.int64)

    def holds(outer: dict[str, Ints], inner: dict[str, Ints], part: str = "") -> Ints:
        is_in = (outer[f"{part}start"] <= inner["head"]) & (inner["head"] < outer[f"{part}end"])
        return same("sentence") * is_in

    nouns, details = _numbers([m.noun for m in mentions]), _numbers([m.detail for m in mentions])
    gender = table[COLUMNS.index("he") + np.minimum(own["kind"] // 4, 3), c]
    wording = 1 + (details[a] == details[c]) + 2 * (details[a] == 0)
    rank = np.searchsorted(a, a, "right") - 1 - np.arange(len(a))
    binding = same("sentence") * same("verb") + 2 * holds(other, own, "scope ")
    speech = (own["quotation"] > 0) + 2 * (other["quotation"] > 0) + 4 * same("quotation")
    joint = [
        4 * np.minimum(own["sentence"] - other["sentence"], 8)
        + np.minimum(own["paragraph"] - other["paragraph"], 3),
        np.searchsorted(_STEPS, abs(own["word"] - other["word"])) + 16 * (c > a),
        rank,
        binding + 4 * holds(other, own) + 8 * holds(own, other, "scope ") + 16 * same("role"),
        speech + 8 * same("lemma") + 16 * same("kind"),
        np.where(
            own["kind"] < 16, gender, 10 + wording * ((nouns[a] == nouns[c]) & (nouns[a] > 0))
        ),
    ]
    counts = (np.searchsorted(_STEPS, of[name], "right") for name in ("mentions", "subjects"))
    features = [*map(of.__getitem__, _OWN), of["order"].clip(0, 6), of["naming"], *counts]
    return Pairs(a, c, _rows(features), _rows(joint))


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    stored = load((files(__package__) / WEIGHTS).read_bytes())
    return {name: values.astype(np.float32) for name, values in stored.items()}


def antecedents(pairs: Pairs, least: float) -> dict[int, list[tuple[int, float]]]:
    """Each anaphor's candidates that have at `least` some probability. What is left of 1 is the
    probability that it has none of them."""
    if not len(pairs.anaphor):
        return {}
    weights = _weights()
    anaphors, starts, sizes = np.unique(pairs.anaphor, return_index=True, return_counts=True)
    own = weights["anaphor"][pairs.own[:, anaphors]].sum(0)
    hidden = weights["candidate"][pairs.own].sum(0)[pairs.candidate] + own.repeat(sizes, 0)
    for rows in pairs.joint:
        hidden += weights["pair"][rows]
    odds = np.exp(np.einsum("ph,h->p", np.maximum(hidden, 0), weights["score"], dtype=np.float64))
    shares = (odds / (1 + np.add.reduceat(odds, starts)).repeat(sizes)).round(3)
    kept, found = shares >= least, dict[int, list[tuple[int, float]]]()
    columns = (each[kept].tolist() for each in (pairs.anaphor, pairs.candidate, shares))
    for anaphor, candidate, share in zip(*columns, strict=True):
        found.setdefault(anaphor, []).append((candidate, share))
    return found
