"""The scorer stage: a packed forest in, a choice for each sentence out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from tds.core.arrays import Ints, ints, offsets
from tds.core.runtime_kind import RUNTIME, runtime_kind
from tds.formats.kbest.lists import KBestList
from tds.ranking.decoding.combining import combine
from tds.ranking.decoding.confidence import confidences, probabilities
from tds.ranking.decoding.decode import Decision, decode
from tds.ranking.decoding.function_tags import with_predicted_tags
from tds.ranking.events.part_scores import of_words
from tds.ranking.scoring.checks import check_batch, seen_tallies
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.encoder.output_layers import FUNCTION_LAYER
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.span_tree import SpanTree

from .data import EXPECTED_GAIN, TOTAL, Converted, Parsed, Ranking
from .plan import Plan


def score(
    converted: Converted,
    plan: Plan,
    scorers: Scorers,
    lists: Callable[[], Sequence[KBestList]],
) -> Ranking:
    """Choose in each way that the settings have. `lists` gives the input, to place an error."""
    names, parsed, scores = plan.scorers, converted.parsed, None
    if parsed:
        words = ints([len(each.trees[0].words) if each.trees else 0 for each in parsed.lists])
        scores = of_words(parsed.pruned_scores, converted.packed.sentence_words.repeat(words) > 0)
    checked = check_batch(converted.packed, scorers, names, lists, False, scores)
    batch, packed = checked.batch, checked.batch.packed
    seen = seen_tallies(packed, scorers, names) if plan.gold else Counter[str]()
    if plan.members:
        decisions = [combine(batch, names[0], plan.vote_weight, plan.threshold)]
    else:
        decisions = [decode(batch, n, k, plan.aim, fused) for n, k, fused in plan.decodings]
    if parsed or batch.events.pruned_scores is not None:
        seen[RUNTIME + (parsed.runtime if parsed else runtime_kind(scorers.device))] = 1
    ranking = Ranking(
        [decision.choices for decision in decisions],
        batch.spread_counts([] if plan.members else names),
        _columns(decisions[0]) if plan.ranked else {},
        packed if plan.gold else None,
        packed.sentence_candidates.tolist(),
        dict(checked.tallies + seen),
        list(checked.tags.items()),
    )
    return (
        _with_trees(ranking, parsed, offsets(words), plan, scorers.encoder()) if parsed else ranking
    )


def _with_trees(
    ranking: Ranking, parsed: Parsed, firsts: Ints, plan: Plan, encoder: Encoder
) -> Ranking:
    """A list that was not scored has only one tree, or none."""
    scores, layer = parsed.pruned_scores, FUNCTION_LAYER.name
    trees = [
        choice.built or (own.trees[choice.rank or 0] if own.trees else SpanTree())
        for choice, own in zip(ranking.choices[0], parsed.lists, strict=True)
    ]
    if plan.confidence:
        sure = confidences(trees, scores, encoder)
        ranking = replace(
            ranking, confidences=sure, probabilities=probabilities(scores, encoder, firsts)
        )
    if layer in scores and (plan.function_tags or plan.needs_parses):
        trees = list(with_predicted_tags(trees, scores[layer], encoder.labels[layer]))
    lists = parsed.lists if plan.lists or plan.ranked else []
    return replace(ranking, sizes=[len(e.trees) for e in parsed.lists], trees=trees, lists=lists)


def _columns(decision: Decision) -> dict[str, list[float]]:
    columns = {EXPECTED_GAIN: decision.expected_gain, TOTAL: decision.scores.total}
    return {name: column.tolist() for name, column in (columns | decision.scores.features).items()}
