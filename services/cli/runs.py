"""The commands for runs in Redis: submit, seal, runs, status, fetch, cancel, retry and delete."""

import os
import sys
import time
from collections import Counter
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from tds.core.errors import TdsError
from tds.core.printing import printable
from tds.evaluation.tables import comparison_table
from tds.formats.files import plain_suffix
from tds.formats.paths import check_outputs
from tds.formats.registry import PARSE_OUTPUTS, TABLES, TextOptions, output_format
from tds.formats.tables import json_text, table_text
from tds.formats.writing import is_folder
from tds.pipeline.folder import Folder, output_name
from tds.pipeline.options import ListOptions, OutputPaths, ScoringOptions
from tds.pipeline.outputs import format_of, writing_results
from tds.pipeline.sources import Source
from tds.pipeline.writing import Result
from tds.questions.kinds import Question
from tds.questions.rows import Row

from ..protocol.defaults import Address, RunOptions
from . import options as o
from .corpus import write_table
from .effects import no_effect
from .execution import command_plan, summarise
from .flags import flag, group
from .terminal import duration, say, warn

if TYPE_CHECKING:
    from ..client.status import RunStatus

_WATCH_SECONDS = 1.0


def submit(
    *,
    kbest: list[str],
    scoring: ScoringOptions,
    gold: list[str] | None,
    reading: ListOptions = group("encoding"),
    ranked: bool = flag("", "Keep every candidate's scores for `fetch --ranked`."),
    is_text: bool = flag("--text", "The input is raw text, to be parsed as by `tds parse`."),
    text: TextOptions,
    write: str | None = flag(
        "", "What `fetch` writes; also as --to.  [default: trees]", among=o.PARSES
    ),
    lists: bool = flag("--kbest", "For text, keep the parser's lists for `fetch --kbest`."),
    keep_function_tags: bool,
    leave_open: bool = flag("--open", "Leave the run open for more input."),
    to: str | None = flag("RUN", "Add the input to this open run."),
    resume: str | None = flag("RUN", "Go on with an interrupted submission."),
    running: RunOptions = group("jobs"),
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
    if to in o.PARSES:  # No run has such an id.
        write, to = to, None
    if to and resume:
        raise TdsError("give --to or --resume, not both")
    source = Source(kbest, gold or (), reading, text, others=scoring.paths)
    runs, scorers = o.open_runs(running), None
    format = write and output_format(None, write, *PARSE_OUTPUTS)
    if run := to or resume:
        no_effect("name keep budget deadline runtime options files", "on a run that exists")
        flags = {
            "--ranked": ("ranked", ranked), "--fuse": ("fuse", scoring.fuse),
            "--text": ("is_text", is_text), "--tokenized": ("tokenized", text.tokenized),
            "--line-breaks": ("line_breaks", text.line_breaks), "--write": ("to", format),
            "--kbest": ("lists", lists), "--device": ("device", scoring.device),
            "--keep-function-tags": ("function_tags", keep_function_tags),
        }  # fmt: skip
        runs.check_settings(run, scoring, flags)
    else:
        if not (is_text := source.is_text(is_text or lists, bool(write))):
            no_effect("skip_bad", "on k-best lists")
        kept = {"gold": bool(gold), "ranked": ranked, "lists": lists, "by_file": source.is_corpus}
        written = {"to": format or "trees", "function_tags": keep_function_tags}
        plan, scorers = command_plan(scoring, text if is_text else None, running, **written, **kept)
        run = runs.create(plan, scorers, running, source)
    print(run, flush=True)
    runs.send(
        run, source, running.batch_size, seal=not leave_open, scorers=scorers, resume=bool(resume)
    )


def seal(
    *,
    run: str,
    force: bool = flag("", "Seal it although a submission is unfinished."),
    expect: int | None = flag("N", "Refuse unless it has N sentences.", within=(0, 10**15)),
    address: Address,
) -> None:
    """Say that an open run has all its input."""
    o.open_runs(address).seal(run, force, expect)
    say(f"run {run} is sealed")


def runs(as_json: bool, address: Address) -> None:
    """List the runs, newest first."""

    from ..client.status import read_snapshot

    snapshot = read_snapshot(o.open_runs(address).store, 1 << 30)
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
    print(table_text([titles, *rows], left=4), end="")


def _describe(run: "RunStatus") -> str:

    text = f"run {run.id} ({printable(run.name)}): {run.state}\n"
    text += f"{run.sentences:,} sentences, {run.candidates:,} candidates, {run.batches:,} batches"
    text += f", {run.retries:,} retries" if run.retries else ""
    text += f", {run.cpu_seconds:,.1f} CPU seconds\n"
    rows = [[stage, f"{run.progress[stage]:,}", run.workers[stage]] for stage in run.progress]
    text += table_text([["stage", "sentences done", "workers"], *rows])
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
        text += "\n" + table_text([["stages", "release", "abilities", "workers"], *rows], left=3)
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
    *,
    run: str,
    watch: bool = flag("", "Keep showing it until it ends."),
    as_json: bool,
    address: Address,
) -> None:
    """Show a run's progress by stage, its metrics so far and the time left."""
    import orjson
    from rich.console import Console

    shown = 0.0
    for current in o.open_runs(address).watch(run, strict=False):
        if shown and not current.ended and time.monotonic() - shown < _WATCH_SECONDS:
            continue
        shown = time.monotonic()
        if as_json:
            print(orjson.dumps(current).decode(), flush=True)
        else:
            if watch and sys.stdout.isatty():
                Console().clear()
            print(_describe(current), end="\n" if watch else "", flush=True)
        if not watch:
            return


def fetch(
    *,
    run: str,
    paths: OutputPaths,
    to: str | None = flag("", "The format of a table.", among=[*TABLES, "html"]),
    wait: bool = flag("", "Wait for the run to end."),
    follow: bool,
    fall_back: bool = flag("", "Take the parser's choice for a failed sentence."),
    address: Address,
) -> None:
    """Write a run's trees and report, or the table of the command that started it.

    \b
    Example:
      tds fetch RUN --wait -o best.mrg --report report.json
    """

    from ..client.inputs import real_name, run_files
    from ..client.results import run_plan

    check_outputs([], paths.taken)
    cluster = o.open_runs(address)
    plan, files = run_plan(cluster.store, run).plan, run_files(cluster.store, run)
    if plan.question and plan.question.kind == "store":
        raise TdsError(f"run {run} was filling a store; give its `tds parse` again")
    if not plan.question:
        no_effect("to", "unless the run is that of a table")
        format_of(paths, plan.to)
    elif any(paths.taken[1:]) or is_folder(paths.output):
        raise TdsError(f"run {run} gives one table, with no lists or report beside it")
    if paths.ranked and not plan.ranked:
        raise TdsError("this run kept no candidates' scores; submit it with --ranked")
    if paths.lists and not plan.lists:
        raise TdsError("this run kept no lists of its own; submit it with --text and --kbest")
    folder, places = None, [*filter(None, paths.taken)]
    if wait and not follow:
        cluster.wait(run)
        files = run_files(cluster.store, run)
    left_out = {file.name: file.error for file in files if file.error or file.is_left_out}
    if paths.output and is_folder(paths.output):
        if not plan.by_file:
            raise TdsError("this run was given one file, so give -o a file and no folder")
        names = [file.name for file in files if file.name]
        names = names or [*dict.fromkeys(each.file for each in cluster.fetch(run, fall_back))]
        outputs = {name: output_name(name, paths.suffix, plan.to) for name in names}
        folder = Folder(paths.output, outputs, left_out)
        check_outputs([], places := [*places[1:], *(str(folder.place(name)) for name in names)])
    elif bad := next(filter(None, left_out.values()), ""):
        raise TdsError(f"run {run} lacks a file, so fetch it into a folder: {bad}")
    inputs = {file.path for file in files}
    if taken := next((p for p in places if os.path.isfile(p) and real_name(p) in inputs), None):
        raise TdsError(f"{taken} is an input of run {run}; write somewhere else")
    if plan.question:
        _fetch_table(plan.question, cluster.fetch(run, fall_back, follow), run, paths.output, to)
        return
    with writing_results(plan, paths, follow, folder) as write:
        report = write(cluster.fetch(run, fall_back, follow))
    summarise(report, paths)


def _fetch_table(
    question: Question, results: Iterator[Result], run: str, output: str | None, to: str | None
) -> None:
    """With no name or format of its own, the table has the format that the command asked for."""
    from tds.pipeline.asking import answers_of
    from tds.questions.answers import completed

    def rows(_: Question) -> Generator[Row, None, None]:
        yield from question.rows(completed(question, answers_of(results)))

    if question.is_part:
        warn(f"run {run} has only some text of its command's corpus; for all, give that again")
    is_named = to or (output and plain_suffix(output))
    own = "text" if question.format == "xlsx" and not output else question.format
    write_table(question, rows, f"run {run}", output, to if is_named else own)


def cancel(run: str, address: Address) -> None:
    """Stop a run. Until it expires, `tds retry` can go on with it."""
    o.open_runs(address).change("cancel", run)
    say(f"run {run} is cancelled")


def retry(run: str, address: Address) -> None:
    """Go on with a failed or cancelled run, and try its failed sentences again."""
    from ..client.status import interruption, read_status

    cluster = o.open_runs(address)
    cluster.change("retry", run)
    say(f"run {run} goes on")
    if read_status(cluster.store, run).interrupted:
        warn(interruption(run))


def delete(run: str, address: Address) -> None:
    """Remove a run and its results from Redis."""
    o.open_runs(address).change("delete", run)
    say(f"run {run} is deleted")
