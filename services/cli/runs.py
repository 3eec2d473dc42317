"""The commands for runs in Redis: submit, seal, runs, status, fetch, cancel, retry and delete."""

import sys
import time
from collections import Counter
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from tds.drawing.words import printable
from tds.trees.errors import TdsError

from ..protocol import defaults
from ..protocol.plan import Plan
from . import options as o
from .terminal import duration, say, table, warn

if TYPE_CHECKING:
    from ..cluster.status import RunStatus

_WATCH_SECONDS = 1.0


def submit(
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
    deadline: o.Deadline = None,
    ranked: Annotated[
        bool, typer.Option("--ranked", help="Keep every candidate's scores for `fetch --ranked`.")
    ] = False,
    text: Annotated[
        bool, typer.Option("--text", help="The input is raw text, to be parsed as by `tds parse`.")
    ] = False,
    tokenized: o.Tokenized = False,
    line_breaks: o.LineBreaks = None,
    write: Annotated[
        o.Parses | None, typer.Option(help="For text, what `fetch` writes.  [default: trees]")
    ] = None,
    lists: Annotated[
        bool, typer.Option("--kbest", help="For text, keep the parser's lists for `fetch --kbest`.")
    ] = False,
    leave_open: Annotated[
        bool, typer.Option("--open", help="Leave the run open for more input.")
    ] = False,
    to: Annotated[
        str | None, typer.Option("--to", metavar="RUN", help="Add the input to this open run.")
    ] = None,
    resume: Annotated[
        str | None,
        typer.Option("--resume", metavar="RUN", help="Go on with an interrupted submission."),
    ] = None,
    batch_size: o.BatchSize = defaults.BATCH_SIZE,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    name: o.Name = "",
    keep: o.Keep = defaults.KEEP,
    budget: o.Budget = defaults.BUDGET,
) -> None:
    """Start a run in Redis, print its id, and return once the input is in.

    No worker has to be running yet. The run is sealed at the end of the input unless --open is
    given. With --to or --resume the run keeps its own model and settings.

    \b
    Examples:
      tds submit corpus.50best.xz -m my.model --name corpus
      parser < part1.txt | tds submit - -m my.model --open
      tds submit articles/ --text -m my.model --write conllu
      tds submit part2.50best --to RUN
    """
    from tds.scoring.scorers import Scorers

    from ..protocol.batching import Source
    from .execution import RedisRunner, send_input

    if to and resume:
        raise TdsError("give --to or --resume, not both")
    source, runs = (
        Source(kbest, gold or (), format, log_base=log_base, keep_order=keep_order),
        o.open_runs(redis, prefix),
    )
    text = bool(text or tokenized or line_breaks or write or lists)
    if run := to or resume:
        loaded = o.checked_model(model, [], aim)[0] if model else None
        flags = {
            "--ranked": ("ranked", ranked), "--fuse": ("fuse", fuse), "--text": ("is_text", text),
            "--tokenized": ("tokenized", tokenized), "--line-breaks": ("line_breaks", line_breaks),
            "--write": ("to", write), "--kbest": ("lists", lists), "--device": ("device", device),
        }  # fmt: skip
        runs.check_settings(run, loaded, scorer, k, aim, flags)
    else:
        loaded, scorers = o.checked_model(
            model, [] if text and not scorer else [scorer], aim, device
        )
        plan = Plan(scorers or ("parse",), (k,), aim, bool(gold), ranked, fuse=fuse, lists=lists)
        plan = replace(
            plan, device=device or "cpu", by_file=source.is_corpus, deadline=deadline or 0
        )
        if text:
            from ..protocol.text import text_plan

            plan = text_plan(replace(plan, to=write or "trees"), loaded, tokenized, line_breaks)
        run = RedisRunner(runs, batch_size, name, keep, budget).start(
            plan, Scorers(loaded, o.plugin_setup(option, file)), source
        )
    print(run, flush=True)
    new = not (to or resume)
    source = runs.as_its_input(run, source, warn)
    send_input(runs, run, source, batch_size, seal=not leave_open, new=new, resume=bool(resume))


def seal(
    run: o.Run,
    force: Annotated[
        bool, typer.Option("--force", help="Seal it although a submission is unfinished.")
    ] = False,
    expect: Annotated[
        int | None,
        typer.Option(min=0, max=10**15, metavar="N", help="Refuse unless it has N sentences."),
    ] = None,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
) -> None:
    """Say that an open run has all its input."""
    o.open_runs(redis, prefix).change(
        "seal", run, int(force), *([] if expect is None else [expect])
    )
    say(f"run {run} is sealed")


def runs(
    as_json: o.Json = False, redis: o.Redis = None, prefix: o.Prefix = defaults.PREFIX
) -> None:
    """List the runs, newest first."""
    from ..cluster.status import read_snapshot
    from .outputs import json_text

    snapshot = read_snapshot(o.open_runs(redis, prefix).store, 1 << 30)
    snapshot.runs.sort(key=lambda run: -run.created)
    if as_json:
        sys.stdout.buffer.write(json_text(snapshot.runs))
        return
    rows = [
        [run.id, run.state, run.name, run.scorer, f"{run.done:,}",
         f"{run.sentences:,}", duration(snapshot.time - run.created)]
        for run in snapshot.runs
    ]  # fmt: skip
    titles = ["run", "state", "name", "scorer", "done", "sentences", "age"]
    print(table([titles, *rows], left=4), end="")


def _describe(run: "RunStatus") -> str:
    from .outputs import comparison_table

    text = f"run {run.id} ({printable(run.name)}): {run.state}\n"
    text += f"{run.sentences:,} sentences, {run.candidates:,} candidates, {run.batches:,} batches"
    text += f", {run.retries:,} retries" if run.retries else ""
    text += f", {run.cpu_seconds:,.1f} CPU seconds\n"
    rows = [[stage, f"{run.progress[stage]:,}", run.workers[stage]] for stage in run.progress]
    text += table([["stage", "sentences done", "workers"], *rows])
    if run.seconds_left is not None:
        rate = f"{run.sentences_per_second:,.0f} sentences a second"
        text += f"about {duration(run.seconds_left)} left of the input so far, at {rate}\n"
    text += "".join(f"waiting: {printable(reason)}\n" for reason in run.waiting)
    if run.submitting and not run.interrupted:
        text += "a submission is unfinished\n"
    kinds = Counter(
        (" ".join(w["stages"]), w["release"], ", ".join(w["abilities"])) for w in run.crew
    )
    if kinds:
        rows = [[*kind, count] for kind, count in kinds.items()]
        text += "\n" + table([["stages", "release", "abilities", "workers"], *rows], left=3)
    if run.results and run.done:
        text += "\n" + comparison_table(run.results, run.scorer.split(", ")[0])
    if run.error:
        text += f"error: {printable(run.error)}\n"
    for failure in run.failures:
        cause = printable(failure.cause)
        text += f"sentence {failure.sentence} failed in the {failure.stage}: {cause}\n"
    if run.failed > len(run.failures):
        text += f"and {run.failed - len(run.failures):,} more sentences failed\n"
    if run.expires:
        text += f"expires in {duration(max(0, run.expires - time.time()))}\n"
    return text


def status(
    run: o.Run,
    watch: Annotated[bool, typer.Option("--watch", help="Keep showing it until it ends.")] = False,
    as_json: o.Json = False,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
) -> None:
    """Show a run's progress by stage, its metrics so far and the time left."""
    import orjson
    from rich.console import Console

    shown = 0.0
    for current in o.open_runs(redis, prefix).watch(run, strict=False):
        if shown and not current.ended and time.monotonic() - shown < _WATCH_SECONDS:
            continue
        shown = time.monotonic()
        if as_json:
            print(orjson.dumps(asdict(current)).decode(), flush=True)
        else:
            if watch and sys.stdout.isatty():
                Console().clear()
            print(_describe(current), end="\n" if watch else "", flush=True)
        if not watch:
            return


def fetch(
    run: o.Run,
    output: o.Output = None,
    report: o.ReportPath = None,
    ranked: o.RankedPath = None,
    kbest: o.ListsPath = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the run to end.")] = False,
    follow: o.Follow = False,
    fall_back: Annotated[
        bool, typer.Option("--fall-back", help="Take the parser's choice for a failed sentence.")
    ] = False,
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
) -> None:
    """Write a run's trees and report, as `tds rerank` does.

    \b
    Example:
      tds fetch RUN --wait -o best.mrg --report report.json
    """
    from ..cluster.results import run_plan
    from ..cluster.status import read_status
    from .execution import wait_for
    from .folder import Folder, is_folder
    from .outputs import OutputPaths, Outputs

    paths = OutputPaths(output, report, ranked, kbest)
    o.check_outputs([], paths)
    cluster = o.open_runs(redis, prefix)
    read_status(cluster.store, run)
    folder = Folder(output, [], None) if output and is_folder(output) else None
    with Outputs(paths, follow, folder) as outputs:
        outputs.open(run_plan(cluster.store, run))
        if wait and not follow:
            wait_for(cluster, run)
        outputs.write((cluster.follow if follow else cluster.results)(run, fall_back)[1])


def cancel(run: o.Run, redis: o.Redis = None, prefix: o.Prefix = defaults.PREFIX) -> None:
    """Stop a run. Until it expires, `tds retry` can go on with it."""
    o.open_runs(redis, prefix).change("cancel", run)
    say(f"run {run} is cancelled")


def retry(run: o.Run, redis: o.Redis = None, prefix: o.Prefix = defaults.PREFIX) -> None:
    """Go on with a failed or cancelled run, and try its failed sentences again."""
    from ..cluster.status import interruption, read_status

    cluster = o.open_runs(redis, prefix)
    cluster.change("retry", run)
    say(f"run {run} goes on")
    if read_status(cluster.store, run).interrupted:
        warn(interruption(run))


def delete(run: o.Run, redis: o.Redis = None, prefix: o.Prefix = defaults.PREFIX) -> None:
    """Remove a run and its results from Redis."""
    o.open_runs(redis, prefix).change("delete", run)
    say(f"run {run} is deleted")
