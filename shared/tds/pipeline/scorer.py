"""The scorer stage: a packed forest in, a choice for each sentence out."""

from collections import Counter
from collections.abc import Callable, Sequence

from ..batch.packed_forest import PackedForest
from ..decoding.choice import Choice
from ..decoding.combining import combine
from ..decoding.confidence import confidences
from ..decoding.decode import Decision, decode
from ..decoding.function_tags import predicted_chains
from ..events.families import EMPTY_VOCABULARY, BatchEvents
from ..formats.kbest.lists import KBestList
from ..formats.kbest.span_lists import SpanList
from ..scoring.checks import check_batch, seen_tallies
from ..scoring.encoder.output_layers import FUNCTION_LAYER
from ..scoring.scorers import BatchScorer, Scorers
from ..trees.runtime_kind import RUNTIME, runtime_kind
from .data import EXPECTED_GAIN, TOTAL, Converted, Ranking
from .results import chosen_trees
from .settings import PipelineSettings


def score(
    converted: Converted,
    settings: PipelineSettings,
    scorers: Scorers,
    lists: Callable[[], Sequence[KBestList]],
) -> Ranking:
    """Choose in each way that the settings have. `lists` gives the input, to place an error."""
    names = settings.scorers
    checked = check_batch(converted.packed, scorers, names, lists, False, converted.pruned_scores)
    batch, packed = checked.batch, checked.batch.packed
    seen = seen_tallies(packed, scorers, names) if settings.gold else Counter[str]()
    if settings.members:
        decisions = [combine(batch, names[0], settings.vote_weight, settings.threshold)]
    else:
        decisions = [decode(batch, n, k, settings.aim, fused) for n, k, fused in settings.decodings]
    ran_here = batch.events.pruned_scores is not None and converted.pruned_scores is None
    if kind := runtime_kind(scorers.device) if ran_here else converted.runtime:
        seen[f"{RUNTIME}{kind}"] = 1
    return Ranking(
        [decision.choices for decision in decisions],
        batch.spread_counts([] if settings.members else names),
        _columns(decisions[0]) if settings.ranked else {},
        packed if settings.gold or settings.is_text else None,
        packed.candidates,
        _confidences(batch, decisions[0].choices) if settings.confidence else [],
        dict(checked.tallies + seen),
        list(checked.tags.items()),
        _function_tags(batch, decisions[0].choices) if settings.tags_functions else [],
    )


def _function_tags(batch: BatchScorer, choices: list[Choice]) -> list[list[str]]:
    encoder, layer = batch.scorers.encoder(), FUNCTION_LAYER.name
    if (rows := encoder.pruned_scores(batch.events).get(layer)) is None:
        return []
    return list(predicted_chains(chosen_trees(batch.packed, choices), rows, encoder.labels[layer]))


def _confidences(batch: BatchScorer, choices: list[Choice]) -> list[float]:
    trees, encoder = chosen_trees(batch.packed, choices), batch.scorers.encoder()
    packed = PackedForest.from_lists(SpanList([tree] * bool(tree.words), None) for tree in trees)
    chosen = BatchEvents(
        packed, EMPTY_VOCABULARY, pruned_scores=encoder.pruned_scores(batch.events)
    )
    found = iter(confidences(chosen, encoder).round(4).tolist())
    return [next(found) if tree.words else 0.0 for tree in trees]


def _columns(decision: Decision) -> dict[str, list[float]]:
    columns = {EXPECTED_GAIN: decision.expected_gain, TOTAL: decision.scores.total}
    return {name: column.tolist() for name, column in (columns | decision.scores.features).items()}
