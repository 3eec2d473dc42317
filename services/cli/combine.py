"""`tds combine`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tds.formats.files import source_name
from tds.trees.errors import InputError, TdsError

from ..protocol.options import ListOptions, RunOptions, ScoringOptions
from ..protocol.sources import PooledSource
from . import options as o
from .groups import Without
from .outputs import OutputPaths
from .paths import check_outputs
from .terminal import say

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers
    from tds.training.combination import VoteWeights


def combine(
    members: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Each parser's trees or lists for the same sentences."
        ),
    ],
    *,
    scoring: Annotated[ScoringOptions, Without("aim", "fuse", "options", "files")],
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="W,W,...", help="The weight of each file's vote, and optionally the model's."
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Keep a bracket that has over this share of the vote.  [default: 0.5]",
        ),
    ] = None,
    tune: Annotated[
        str | None,
        typer.Option(metavar="GOLD", help="Learn the weights from gold for the first sentences."),
    ] = None,
    gold: o.Gold = None,
    reading: Annotated[ListOptions, Without("log_base", "keep_order")],
    keep_function_tags: o.KeepFunctionTags = False,
    paths: Annotated[OutputPaths, Without("lists", "suffix")],
    run: RunOptions,
) -> None:
    """Fuse several parsers' outputs into one better tree a sentence.

    With a model, that votes too, so even one parser's trees can be mended.

    \b
    Examples:
      tds combine a.mrg b.mrg c.50best -o combined.mrg
      tds combine a.mrg b.mrg -m my.model --tune first300.gold.mrg -o combined.mrg
    """
    from tds.decoding.combining import THRESHOLD, model_weight
    from tds.training.combination import VoteWeights

    from .execution import run_to_files
    from .planning import command_plan

    if tune and (weights or threshold is not None):
        raise TdsError(f"give {'--weights' if weights else '--threshold'} or --tune, not both")
    if threshold is not None and not 0 <= threshold < 1:
        raise TdsError("--threshold takes a share from 0 to below 1")
    if not (scoring.model or scoring.scorer):
        if len(members) < 2:
            raise TdsError("give two or more parsers' files, or a model with -m")
        scoring = replace(scoring, scorer="parser")
    check_outputs([*members, *(gold or ()), tune, *scoring.paths], paths.taken)
    names, count = tuple(map(source_name, members)), len(members)
    plan, scorers = command_plan(
        scoring,
        run,
        gold=bool(gold),
        ranked=bool(paths.ranked),
        members=names,
        function_tags=keep_function_tags,
    )
    (scorer,) = plan.scorers
    given = _weights(weights, count, scorer != "parser") if weights else [1.0] * count
    own = model_weight(scorers, scorer) * sum(given[:count]) / count
    votes = VoteWeights((*given, own)[: count + 1], THRESHOLD if threshold is None else threshold)
    if tune:
        votes = _tuned(
            PooledSource(members, (), reading, given), tune, scoring.k, scorers, scorer, votes
        )
    plan = replace(plan, vote_weight=votes.vote_weight, threshold=votes.threshold)
    source = PooledSource(members, gold or (), reading, votes.weights[:-1])
    run_to_files(plan, scorers, source, run, paths)


def _weights(text: str, files: int, with_model: bool) -> Sequence[float]:
    try:
        weights = [float(number) for number in text.replace(",", " ").split()]
    except ValueError:
        weights = []
    usable = (
        all(math.isfinite(w) and 0 <= w <= 1e9 for w in weights) and sum(weights[:files]) > 1e-9
    )
    if not usable or len(weights) not in (files, files + with_model):
        raise TdsError(
            f"--weights takes {files} numbers from 0 up, one for each file and not all 0"
            + (", and may have one more for the model" if with_model else "")
        )
    return weights


def _tuned(
    source: PooledSource,
    gold: str,
    k: int | None,
    scorers: "Scorers",
    scorer: str,
    start: "VoteWeights",
) -> "VoteWeights":
    from tds.evaluation.alignment import with_gold
    from tds.formats.treebank import read_tree_texts
    from tds.training.combination import MOST_SENTENCES, learn_votes

    source = replace(source, gold=[gold])
    if source.is_pipe:
        raise TdsError("--tune reads the first sentences twice, so give files and no pipe")
    trees = list(islice(read_tree_texts([gold]), MOST_SENTENCES))
    pools = list(islice(source.pools(k), len(trees)))
    if not any(pool.trees for pool, _ in list(with_gold(pools, trees))):
        raise InputError("there is no parsed sentence to learn from", source_name(gold))
    votes, f1 = learn_votes(pools, trees, scorers, scorer, start)
    shown = ",".join(
        f"{weight:.3g}" for weight in votes.weights[: None if votes.vote_weight else -1]
    )
    say(
        f"the first {len(trees):,} sentences give --weights {shown} --threshold "
        f"{votes.threshold}, with F1 {f1:.2f} on those sentences"
    )
    return votes
