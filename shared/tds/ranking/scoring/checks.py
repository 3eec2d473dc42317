"""Making sure that a batch is what its scorers assume, and mending it where that can be done."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tds.core.errors import InputError
from tds.forest.labels import label_tallies, untagged_sentences, with_tags
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.syntax.labels import OWN_TAGS, SEEN
from tds.syntax.spelling import sentence_key

from ..events.part_scores import PrunedScores
from .encoder.component import Encoder
from .scorers import BatchScorer, Scorers

_SHORT = 2
"""A sentence of so few words may really be tagged XX, and may well be in any two treebanks."""


@dataclass(frozen=True)
class CheckedBatch:
    """A batch that is ready to score, the `tags` that some of its sentences were given, and the
    `tallies` of what the user should know."""

    batch: BatchScorer
    tags: dict[int, list[str]]
    tallies: Counter[str]


def check_batch(
    packed: PackedForest,
    scorers: Scorers,
    names: Sequence[str],
    lists: Callable[[], Sequence[KBestList]],
    keeps_names: bool = False,
    pruned_scores: PrunedScores | None = None,
) -> CheckedBatch:
    """Sentences with placeholders for tags get the encoder's; a scorer without one refuses them.
    `lists` gives the batch as it was read, for that error. A batch that comes with `pruned_scores`
    is the parser's own, whose XX is a real tag."""
    linear_models = scorers.linear_models(names)
    encoder = next(filter(None, (each.component(Encoder) for each in linear_models)), None)
    batch, tags = BatchScorer(packed, scorers, keeps_names, pruned_scores), {}
    untagged = untagged_sentences(packed) if pruned_scores is None else []
    if untagged and encoder:
        pruned_scores, bounds = encoder.pruned_scores(batch.events), packed.first_word
        best = encoder.best_tags(pruned_scores)
        tags = {sentence: best[bounds[sentence] : bounds[sentence + 1]] for sentence in untagged}
        batch = BatchScorer(with_tags(packed, tags), scorers, keeps_names, pruned_scores)
    elif linear_models and (
        long := [s for s in untagged if packed.sentence_words[s] > _SHORT or "_" in packed.labels]
    ):
        kbest = lists()[long[0]]
        raise InputError(
            "the words have placeholders for tags, and this scorer needs real ones; tag them, or "
            "use a model with an encoder, which tags them itself",
            kbest.source,
            kbest.line,
        )
    learnt = scorers.contents.origin.get("labels", ()) if scorers.contents and linear_models else ()
    tallies = label_tallies(batch.packed, frozenset(learnt))
    return CheckedBatch(batch, tags, tallies + Counter({OWN_TAGS: len(tags)}))


def seen_tallies(packed: PackedForest, scorers: Scorers, names: Sequence[str]) -> Counter[str]:
    """How many sentences the scorers have learnt from. Short ones, such as headings, recur by
    chance and are not counted."""
    linear_models = scorers.linear_models(names)
    if not (scorers.contents and linear_models):
        return Counter()
    sentences = (packed.words[start:end] for start, end in pairwise(packed.first_word.tolist()))
    keys = np.array([sentence_key(words) for words in sentences if len(words) > _SHORT], np.uint64)
    seen = np.isin(keys, scorers.contents.trained_on)
    if any(linear_model.inverse_temperature for linear_model in linear_models):
        seen |= np.isin(keys, scorers.contents.tuned_on)
    return +Counter({SEEN: int(seen.sum())})
