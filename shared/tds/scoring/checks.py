"""Making sure that a batch is what its scorers assume, and mending it where that can be done."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..batch.arrays import Keys, Mask
from ..batch.labels import label_tallies, untagged_sentences, with_tags
from ..batch.tables import Tables
from ..formats.kbest.lists import KBestList
from ..trees.errors import InputError
from ..trees.labels import OWN_TAGS, SEEN
from ..trees.spelling import sentence_key
from .encoder.component import Encoder
from .scorers import BatchScorer, Scorers

_SHORT = 2
"""A sentence of so few words may really be tagged XX, and may well be in any two treebanks."""


@dataclass(frozen=True)
class Checked:
    """A batch that is ready to score, the `tags` that some of its sentences were given, and the
    `tallies` of what the user should know."""

    batch: BatchScorer
    tags: dict[int, list[str]]
    tallies: Counter[str]


def check_batch(
    tables: Tables,
    scorers: Scorers,
    names: Sequence[str],
    lists: Callable[[], Sequence[KBestList]],
    naming: bool = False,
) -> Checked:
    """Sentences with placeholders for tags get the encoder's; a scorer without one refuses them.
    `lists` gives the batch as it was read, for that error."""
    recipes = [recipe for name in names if (recipe := scorers.recipe(name))]
    encoder = next(filter(None, (recipe.component(Encoder) for recipe in recipes)), None)
    batch, untagged, tags = BatchScorer(tables, scorers, naming), untagged_sentences(tables), {}
    if untagged and encoder:
        beliefs, bounds = encoder.beliefs(batch.events), tables.first_word
        best = encoder.best_tags(beliefs)
        tags = {sentence: best[bounds[sentence] : bounds[sentence + 1]] for sentence in untagged}
        batch = BatchScorer(with_tags(tables, tags), scorers, naming)
        batch.events.notes[encoder.kind] = beliefs
    elif recipes and (
        long := [s for s in untagged if tables.sentence_words[s] > _SHORT or "_" in tables.labels]
    ):
        kbest = lists()[long[0]]
        raise InputError(
            "the words have placeholders for tags, and this scorer needs real ones; tag them, or "
            "use a model with an encoder, which tags them itself",
            kbest.source,
            kbest.line,
        )
    learnt = scorers.contents.origin.get("labels", ()) if scorers.contents and recipes else ()
    tallies = label_tallies(batch.tables, frozenset(learnt))
    return Checked(batch, tags, tallies + Counter({OWN_TAGS: len(tags)}))


def seen_tallies(tables: Tables, scorers: Scorers, names: Sequence[str]) -> Counter[str]:
    """How many sentences the scorers have learnt from. Short ones, such as headings, recur by
    chance and are not counted."""
    recipes = [recipe for name in names if (recipe := scorers.recipe(name))]
    if not (scorers.contents and recipes):
        return Counter()
    sentences = (tables.words[start:end] for start, end in pairwise(tables.first_word.tolist()))
    keys = np.array([sentence_key(words) for words in sentences if len(words) > _SHORT], np.uint64)
    seen = _among(keys, scorers.contents.trained_on)
    if any(recipe.sharpness for recipe in recipes):
        seen |= _among(keys, scorers.contents.tuned_on)
    return +Counter({SEEN: int(seen.sum())})


def _among(keys: Keys, known: Keys) -> Mask:
    found: Mask = np.searchsorted(known, keys, "right") > np.searchsorted(known, keys)
    return found
