"""Planning the combination of several parsers' outputs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from tds.core.errors import InputError, TdsError
from tds.evaluation.alignment import with_gold
from tds.formats.files import StrPath, is_pipe, source_name
from tds.formats.treebank import read_tree_texts
from tds.pipeline.options import ScoringOptions
from tds.pipeline.plan import Plan
from tds.pipeline.planning import make_plan
from tds.pipeline.sources import Source
from tds.ranking.decoding.combining import THRESHOLD, model_weight
from tds.ranking.scoring.scorers import Scorers
from tds.training.combination import MOST_SENTENCES, VoteWeights, learn_votes


def plan_combination(
    source: Source,
    scoring: ScoringOptions,
    weights: Sequence[float] | None,
    threshold: float | None,
    tune: StrPath | None,
    say: Callable[[str], None],
    **outputs: Any,
) -> tuple[Plan, Scorers, Source]:
    """Each of the source's files is a member. `tune` has gold for their first sentences."""
    count = len(source.paths)
    if tune and (weights is not None or threshold is not None):
        raise TdsError(f"give {'--weights' if weights else '--threshold'} or --tune, not both")
    if threshold is not None and not 0 <= threshold < 1:
        raise TdsError("--threshold takes a share from 0 to below 1")
    if not (scoring.model or scoring.scorer):
        if count < 2:
            raise TdsError("give two or more parsers' files, or a model with -m")
        scoring = replace(scoring, scorer="parser")
    members = tuple(map(source_name, source.paths))
    plan, scorers = make_plan(scoring, gold=bool(source.gold), members=members, **outputs)
    given, has_model = [1.0] * count if weights is None else weights, plan.scorers != ("parser",)
    is_usable = all(math.isfinite(w) and 0 <= w <= 1e9 for w in given) and sum(given[:count]) > 1e-9
    if not is_usable or len(given) not in (count, count + has_model):
        raise TdsError(
            f"--weights takes {count} numbers from 0 up, one for each file and not all 0"
            + (", and may have one more for the model" if has_model else "")
        )
    own = model_weight(scorers, plan.scorers[0]) * sum(given[:count]) / count
    votes = VoteWeights((*given, own)[: count + 1], THRESHOLD if threshold is None else threshold)
    if tune:
        votes = _tuned(replace(source, gold=[tune], weights=given), plan, scorers, votes, say)
    plan = replace(plan, vote_weight=votes.vote_weight, threshold=votes.threshold)
    return plan, scorers, replace(source, weights=votes.weights[:-1])


def _tuned(
    source: Source, plan: Plan, scorers: Scorers, start: VoteWeights, say: Callable[[str], None]
) -> VoteWeights:
    if any(map(is_pipe, [*source.paths, *source.gold])):
        raise TdsError("--tune reads the first sentences twice, so give files and no pipe")
    trees = list(islice(read_tree_texts(source.gold), MOST_SENTENCES))
    pools = list(islice(source.pools(plan.depth), len(trees)))
    if not any(pool.trees for pool, _ in list(with_gold(pools, trees))):
        raise InputError("there is no parsed sentence to learn from", source_name(source.gold[0]))
    votes, f1 = learn_votes(pools, trees, scorers, plan.scorers[0], start)
    shown = ",".join(f"{w:.3g}" for w in votes.weights[: None if votes.vote_weight else -1])
    say(
        f"the first {len(trees):,} sentences give --weights {shown} --threshold "
        f"{votes.threshold}, with a held-out F1 of {f1:.2f} by cross-validation"
    )
    return votes
