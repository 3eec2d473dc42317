"""The scorer stage: a packed forest in, a choice for each sentence out."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..core.runtime_kind import RUNTIME, runtime_kind
from ..decoding.combining import combine
from ..decoding.confidence import confidences, probabilities
from ..decoding.decode import Decision, decode
from ..decoding.function_tags import predicted_chains
from ..events.part_scores import PrunedScores
from ..formats.kbest.lists import KBestList
from ..scoring.checks import check_batch, seen_tallies
from ..scoring.encoder.component import Encoder
from ..scoring.encoder.output_layers import FUNCTION_LAYER
from ..scoring.scorers import Scorers
from ..trees.span_tree import SpanTree
from .data import EXPECTED_GAIN, TOTAL, Converted, Ranking
from .plan import Plan
from .results import chosen_trees


def score(
    converted: Converted,
    plan: Plan,
    scorers: Scorers,
    lists: Callable[[], Sequence[KBestList]],
) -> Ranking:
    """Choose in each way that the settings have. `lists` gives the input, to place an error."""
    names = plan.scorers
    checked = check_batch(converted.packed, scorers, names, lists, False, converted.pruned_scores)
    batch, packed = checked.batch, checked.batch.packed
    seen = seen_tallies(packed, scorers, names) if plan.gold else Counter[str]()
    if plan.members:
        decisions = [combine(batch, names[0], plan.vote_weight, plan.threshold)]
    else:
        decisions = [decode(batch, n, k, plan.aim, fused) for n, k, fused in plan.decodings]
    ran_here = batch.events.pruned_scores is not None and converted.pruned_scores is None
    if kind := runtime_kind(scorers.device) if ran_here else converted.runtime:
        seen[f"{RUNTIME}{kind}"] = 1
    trees = chosen_trees(packed, decisions[0].choices) if plan.tags_functions else []
    scores = converted.pruned_scores or {}
    return Ranking(
        [decision.choices for decision in decisions],
        batch.spread_counts([] if plan.members else names),
        _columns(decisions[0]) if plan.ranked else {},
        packed if plan.gold or plan.is_text else None,
        packed.candidates,
        confidences(trees, scores, scorers.encoder()) if plan.confidence else [],
        dict(checked.tallies + seen),
        list(checked.tags.items()),
        _function_tags(trees, scores, scorers.encoder()) if plan.tags_functions else [],
        probabilities(scores, scorers.encoder(), packed.first_word) if plan.confidence else [],
    )


def _function_tags(
    trees: list[SpanTree], scores: PrunedScores, encoder: Encoder
) -> list[list[str]]:
    if (layer := FUNCTION_LAYER.name) not in scores:
        return []
    return list(predicted_chains(trees, scores[layer], encoder.labels[layer]))


def _columns(decision: Decision) -> dict[str, list[float]]:
    columns = {EXPECTED_GAIN: decision.expected_gain, TOTAL: decision.scores.total}
    return {name: column.tolist() for name, column in (columns | decision.scores.features).items()}
