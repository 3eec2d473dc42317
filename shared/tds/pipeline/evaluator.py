"""The evaluator stage: the choices in, their counts against the gold out."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tds.evaluation.metrics import Counts
from tds.formats.kbest.pooling import FAILED, SPLIT, PooledList
from tds.ranking.decoding.choice import Choice
from tds.syntax.labels import GOLD_TAGS, OF_GOLD, tally_labels
from tds.syntax.span_tree import SpanTree

from .data import Batch, Outcome, Ranking
from .plan import Plan

if TYPE_CHECKING:
    from tds.forest.packed_forest import PackedForest


def evaluate(ranking: Ranking, batch: Batch, plan: Plan) -> Outcome:
    """With gold, the counts of every system."""
    tallies, counts = Counter(ranking.tallies), []
    if ranking.packed and plan.gold:
        counts = _counts(ranking.packed, ranking.choices, batch, plan, tallies)
    sizes = [size for pool in batch.lists if isinstance(pool, PooledList) for size in pool.sizes]
    tallies += Counter({FAILED: sizes.count(0), SPLIT: sizes.count(-1)})
    return Outcome(batch, ranking, counts, tallies)


def _counts(
    packed: "PackedForest",
    choices: list[list[Choice]],
    batch: Batch,
    plan: Plan,
    tallies: Counter[str],
) -> list[list[Counts]]:
    from tds.evaluation.gold import BatchGold
    from tds.forest.labels import untagged_sentences, with_tags

    gold = BatchGold(packed, batch.gold)
    if tags := {each: gold.structure(each).tags for each in untagged_sentences(packed)}:
        gold = BatchGold(with_tags(packed, tags), batch.gold)
        for sentence in tags:
            tallies.subtract(tally_labels((), packed.tree(packed.first_candidate[sentence]).tags))
        tallies[GOLD_TAGS] += len(tags)
    tallies.update({f"{OF_GOLD}{key}": count for key, count in gold.label_tallies().items()})

    def judged(sentence: int, choice: Choice) -> int | SpanTree:
        if choice.built:
            return choice.built._replace(tags=tags.get(sentence, choice.built.tags))
        return -1 if choice.rank is None else choice.rank

    f_scores, ks = gold.f_scores(), (None,) if plan.members else plan.ks
    rows: list[Sequence[int | SpanTree]] = [[judged(*e) for e in enumerate(row)] for row in choices]
    rows += [packed.best(f_scores, k).tolist() for k in (1, *ks)]
    rows += zip(*(pool.firsts for pool in batch.lists if isinstance(pool, PooledList)), strict=True)
    return [[gold.counts(sentence, choice) for sentence, choice in enumerate(row)] for row in rows]
