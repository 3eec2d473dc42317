"""`tds rerank`."""

from ..protocol import defaults
from . import options as o
from .terminal import warn


def rerank(
    kbest: o.KBest,
    model: o.ModelPath = None,
    gold: o.Gold = None,
    scorer: o.Scorer = None,
    k: o.Depth = None,
    aim: o.Aim = "f1",
    fuse: o.Fuse = False,
    device: o.Device = None,
    format: o.Format = None,
    log_base: o.LogBase = None,
    keep_order: o.KeepOrder = False,
    option: o.Options = None,
    file: o.Files = None,
    follow: o.Follow = False,
    output: o.Output = None,
    report: o.ReportPath = None,
    ranked: o.RankedPath = None,
    jobs: o.Jobs = None,
    batch_size: o.BatchSize = defaults.BATCH_SIZE,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    name: o.Name = "",
    keep: o.Keep = defaults.KEEP,
    budget: o.Budget = defaults.BUDGET,
    deadline: o.Deadline = None,
) -> None:
    """Choose the best tree of each k-best list.

    Writes each chosen tree as the parser wrote it, one a line. With --gold it also prints the
    metrics of the first-best, the reranker and the oracle. With --redis the workers do the work.

    \b
    Examples:
      tds rerank dev.50best.xz -m my.model -o best.mrg
      tds rerank lists/ -m my.model -o best/
      tds rerank dev.50best.xz -m my.model --gold dev.mrg -o best.mrg --report report.json
    """
    from tds.scoring.scorers import Scorers

    from ..protocol.batching import Source
    from ..protocol.plan import Plan
    from .execution import Where, run_to_files
    from .outputs import OutputPaths

    paths, source = (
        OutputPaths(output, report, ranked),
        Source(kbest, gold or (), format, log_base=log_base, keep_order=keep_order),
    )
    o.check_outputs(
        [*kbest, *(gold or ()), model],
        paths._replace(trees=output or "-" * ("-" not in paths) or None),
    )
    loaded, scorers = o.checked_model(model, [scorer], aim, device)
    if twins := source.same_sentences():
        warn(
            f"{twins[0]} and {twins[1]} start with the same sentences, and are reranked one after "
            "the other; to make one tree of several parsers' outputs, use `tds combine`"
        )
    plan = Plan(
        scorers,
        (k,),
        aim,
        gold=bool(gold),
        ranked=ranked is not None,
        fuse=fuse,
        device=device or "cpu",
    )
    run_to_files(
        plan,
        Scorers(loaded, o.plugin_setup(option, file, () if redis else scorers)),
        source,
        Where(jobs, redis, prefix, batch_size, name, keep, budget, deadline),
        paths,
        follow,
    )
