"""`tds combine`."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tds.formats.files import source_name
from tds.trees.errors import InputError, TdsError

from ..protocol import defaults
from . import options as o
from .terminal import say

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers
    from tds.training.voting import Votes

    from ..protocol.batching import PooledSource


def combine(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="Each parser's trees or lists for the same sentences."
        ),
    ],
    model: o.ModelPath = None,
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="W,W,...", help="Each file's say, and then, if you like, the model's."
        ),
    ] = None,
    tune: Annotated[
        str | None,
        typer.Option(metavar="GOLD", help="Learn the weights from gold for the first sentences."),
    ] = None,
    gold: o.Gold = None,
    scorer: o.Scorer = None,
    k: o.Depth = None,
    format: o.Format = None,
    output: o.Output = None,
    report: o.ReportPath = None,
    ranked: o.RankedPath = None,
    device: o.Device = None,
    jobs: o.Jobs = None,
    batch_size: o.BatchSize = defaults.BATCH_SIZE,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    name: o.Name = "",
    keep: o.Keep = defaults.KEEP,
    budget: o.Budget = defaults.BUDGET,
    deadline: o.Deadline = None,
) -> None:
    """Fuse several parsers' outputs into one better tree a sentence.

    With a model, that votes too, so even one parser's trees can be mended.

    \b
    Examples:
      tds combine a.mrg b.mrg c.50best -o combined.mrg
      tds combine a.mrg b.mrg -m my.model --tune first300.gold.mrg -o combined.mrg
    """
    from tds.decoding.combining import THRESHOLD, model_weight
    from tds.scoring.scorers import Scorers
    from tds.training.voting import Votes

    from ..protocol.batching import PooledSource
    from ..protocol.plan import Plan
    from .execution import Where, run_to_files
    from .outputs import OutputPaths

    if weights and tune:
        raise TdsError("give --weights or --tune, not both")
    if len(files) < 2 and model is None and scorer is None:
        raise TdsError("give two or more parsers' files, or a model with -m")
    paths = OutputPaths(output, report, ranked)
    o.check_outputs([*files, *(gold or ()), tune, model], paths)
    loaded, (chosen,) = o.checked_model(
        model, [scorer or (None if model else "parser")], "f1", device
    )
    scorers = Scorers(loaded)
    given = _weights(weights, len(files), chosen != "parser") if weights else [1.0] * len(files)
    own = model_weight(scorers, chosen) * sum(given[: len(files)]) / len(files)
    votes = Votes((*given, own)[: len(files) + 1], THRESHOLD)
    if tune:
        votes = _tuned(PooledSource(files, (), format, given), tune, k, scorers, chosen, votes)
    plan = Plan(
        (chosen,), (k,), gold=bool(gold), ranked=bool(ranked),
        members=tuple(map(source_name, files)), say=votes.say, threshold=votes.threshold,
    )  # fmt: skip
    source = PooledSource(files, gold or (), format, votes.weights[:-1])
    run_to_files(
        plan,
        scorers,
        source,
        Where(jobs, redis, prefix, batch_size, name, keep, budget, deadline),
        paths,
    )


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
    source: "PooledSource",
    gold: str,
    k: int | None,
    scorers: "Scorers",
    scorer: str,
    start: "Votes",
) -> "Votes":
    from dataclasses import replace

    from tds.evaluation.alignment import with_gold
    from tds.formats.treebank import read_tree_texts
    from tds.training.voting import MOST_SENTENCES, learn_votes

    source = replace(source, gold=[gold])
    if source.is_pipe:
        raise TdsError("--tune reads the first sentences twice, so give files and no pipe")
    trees = list(islice(read_tree_texts([gold]), MOST_SENTENCES))
    pools = list(islice(source.pools(k), len(trees)))
    if not any(pool.trees for pool, _ in list(with_gold(pools, trees))):
        raise InputError("there is no parsed sentence to learn from", source_name(gold))
    votes, f1 = learn_votes(pools, trees, scorers, scorer, start)
    shown = ",".join(f"{weight:.3g}" for weight in votes.weights[: None if votes.say else -1])
    say(
        f"the first {len(trees):,} sentences give --weights {shown} and a threshold of "
        f"{votes.threshold}, with F1 {f1:.2f} on those sentences"
    )
    return votes
