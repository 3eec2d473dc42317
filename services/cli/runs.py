"""The commands for runs in Redis: submit, seal, runs, status, fetch, cancel, retry and delete."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tds.drawing.words import printable
from tds.formats.outputs import SYNONYMS
from tds.trees.errors import TdsError

from ..protocol import defaults
from ..protocol.options import ListOptions, RunOptions, ScoringOptions, TextOptions
from ..protocol.sources import Source
from . import options as o
from .groups import Without
from .outputs import OutputPaths
from .paths import check_outputs, is_folder
from .repeats import no_effect
from .terminal import duration, say, table, warn

if TYPE_CHECKING:
    from ..cluster.status import RunStatus

_WATCH_SECONDS = 1.0


def submit(
    kbest: o.KBest,
    *,
    scoring: ScoringOptions,
    gold: o.Gold = None,
    reading: ListOptions,
    ranked: Annotated[
        bool, typer.Option("--ranked", help="Keep every candidate's scores for `fetch --ranked`.")
    ] = False,
    is_text: Annotated[
        bool, typer.Option("--text", help="The input is raw text, to be parsed as by `tds parse`.")
    ] = False,
    text: TextOptions,
    write: Annotated[
        o.OutputFormat | None,
        typer.Option(help="For text, what `fetch` writes; also as --to.  [default: trees]"),
    ] = None,
    lists: Annotated[
        bool, typer.Option("--kbest", help="For text, keep the parser's lists for `fetch --kbest`.")
    ] = False,
    keep_function_tags: o.KeepFunctionTags = False,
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
    running: Annotated[RunOptions, Without("jobs")],
) -> None:
    """Start a run in Redis, print its id, and return once the input is in.

    No worker has to be running yet. The run is sealed at the end of the input unless --open is
    given. With --to RUN or --resume the run keeps its own model and settings.

    \b
    Examples:
      tds submit corpus.50best.xz -m my.model --name corpus
      parser < part1.txt | tds submit - -m my.model --open
      tds submit articles/ --text -m my.model --to conllu
      tds submit part2.50best --to RUN
    """
    from .execution import RedisRunner, send_input
    from .planning import command_plan

    if to and to in o.OutputFormat.__members__:  # No run has such an id.
        write, to = o.OutputFormat(to), None
    if to and resume:
        raise TdsError("give --to or --resume, not both")
    source = Source(kbest, gold or (), reading, text=text, others=scoring.paths)
    runs = o.open_runs(running.redis, running.prefix)
    is_text = bool(is_text or text != TextOptions() or write or lists)
    format = SYNONYMS.get(write.value, write.value) if write else None
    if run := to or resume:
        no_effect(
            ["name", "keep", "budget", "deadline", "runtime", "options", "files"],
            "on a run that exists",
        )
        flags = {
            "--ranked": ("ranked", ranked), "--fuse": ("fuse", scoring.fuse),
            "--text": ("is_text", is_text), "--tokenized": ("tokenized", text.tokenized),
            "--line-breaks": ("line_breaks", text.line_breaks), "--write": ("to", format),
            "--kbest": ("lists", lists), "--device": ("device", scoring.device),
            "--keep-function-tags": ("function_tags", keep_function_tags),
        }  # fmt: skip
        runs.check_settings(run, scoring, flags)
    else:
        kept = {"gold": bool(gold), "ranked": ranked, "lists": lists, "by_file": source.is_corpus}
        plan, scorers = command_plan(
            scoring,
            running,
            text if is_text else None,
            to=format or "trees",
            function_tags=keep_function_tags,
            **kept,
        )
        run = RedisRunner(runs, running).start(plan, scorers, source)
    print(run, flush=True)
    source, new = runs.as_its_input(run, source), not (to or resume)
    size, seal = running.batch_size, not leave_open
    send_input(runs, run, source, size, seal=seal, new=new, resume=bool(resume))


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
        (" ".join(w["stages"]), w["release"], ", ".join(w["abilities"])) for w in run.live_workers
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
    *,
    paths: OutputPaths,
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
    from ..cluster.inputs import real_name, run_files
    from ..cluster.results import run_plan
    from ..cluster.status import read_status
    from .execution import wait_for
    from .folder import Folder
    from .outputs import Outputs

    check_outputs([], paths.taken)
    cluster = o.open_runs(redis, prefix)
    read_status(cluster.store, run)

    def check(outputs: Iterable[str | None]) -> None:
        inputs = {file.path for file in run_files(cluster.store, run)}
        for path in filter(None, outputs):
            if os.path.isfile(path) and real_name(path) in inputs:
                raise TdsError(f"{path} is an input of run {run}; write somewhere else")

    def check_in_folder(outputs: list[str]) -> None:
        check_outputs([], [*paths.taken[1:], *outputs])
        check(outputs)

    check(paths.taken)
    names = {file.name: file.name for file in run_files(cluster.store, run) if file.name}
    folder = None
    if paths.output and is_folder(paths.output):
        folder = Folder(paths.output, paths.suffix, names, names, check_in_folder)
    with Outputs(paths, follow, folder) as outputs:
        outputs.open(run_plan(cluster.store, run))
        if wait and not follow:
            wait_for(cluster, run)
        outputs.write(cluster.results(run, fall_back, follow, folder.reject if folder else None))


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
