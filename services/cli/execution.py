"""Carrying out a plan, here or through Redis."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tds.formats.files import expand_folders
from tds.pipeline.data import Batch
from tds.trees.errors import TdsError

from ..protocol.messages import Result
from ..protocol.options import RunOptions
from ..protocol.plan import Plan
from ..protocol.runner import Runner
from ..protocol.sources import Source
from .folder import Folder, is_folder
from .options import open_runs
from .outputs import OutputPaths, Outputs
from .paths import check_outputs
from .terminal import progress, say

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers

    from ..cluster.runs import Runs

_FOLLOWING_PAUSE = 0.2


def send_input(
    runs: "Runs", run: str, source: Source, batch_size: int, *, seal: bool, new: bool, resume: bool
) -> None:
    """Submit with a progress bar, and say how to go on if that is interrupted."""
    from ..cluster.errors import ClusterError
    from ..cluster.runs import resume_command

    sent = 0
    try:
        with progress() as report:

            def count(batch: Batch) -> None:
                nonlocal sent
                sent += len(batch.lists)
                report("Sentences submitted", sent, None)

            runs.send(run, source, batch_size, seal=seal, new=new, resume=resume, on_batch=count)
    except (KeyboardInterrupt, ClusterError):
        say(f"the submission is unfinished; give the same input to `{resume_command(run, seal)}`")
        raise


def wait_for(runs: "Runs", run: str) -> None:
    """Wait with a progress bar for each stage, and say how to go on if that is interrupted."""
    from ..cluster.errors import ClusterError

    try:
        with progress() as report:
            for status in runs.watch(run):
                for stage, done in status.progress.items():
                    report(f"Through the {stage}", done, status.sentences)
    except (KeyboardInterrupt, ClusterError):
        say(f"the run goes on without us; pick it up with `tds fetch {run} --wait`")
        raise


@dataclass(frozen=True)
class RedisRunner:
    """Runs a plan on the workers of a Redis, and shows how it goes."""

    runs: "Runs"
    options: RunOptions

    def start(self, plan: Plan, scorers: "Scorers", source: Source) -> str:
        """Create a run, named after its files unless the user named it."""
        name = self.options.name or ", ".join(Path(path).name for path in source.paths)
        return self.runs.create(plan, scorers, replace(self.options, name=name))

    @contextmanager
    def results(
        self, plan: Plan, scorers: "Scorers", source: Source, follow: bool
    ) -> Iterator[Iterator[Result]]:
        """Submit, wait and fetch."""
        self.runs.check_known(plan, scorers)
        run = self.start(plan, scorers, source)
        say(f"run {run}")
        if follow:
            yield self._while_sending(run, source)
            return
        send_input(
            self.runs, run, source, self.options.batch_size, seal=True, new=True, resume=False
        )
        wait_for(self.runs, run)
        yield self.runs.results(run, fall_back=False)

    def _while_sending(self, run: str, source: Source) -> Iterator[Result]:
        errors: list[Exception] = []

        def send() -> None:
            try:
                self.runs.send(run, source, self.options.batch_size, seal=True, new=True)
            except Exception as error:
                errors.append(error)

        sender = threading.Thread(target=send, daemon=True)
        sender.start()
        try:
            yield from self.runs.results(run, fall_back=False, follow=True)
        except TdsError as error:
            sender.join(2)
            raise errors[0] if errors else error from None


def _runner(options: RunOptions) -> Runner:
    if options.redis:
        return RedisRunner(open_runs(options.redis, options.prefix), options)
    from ..local.runner import LocalRunner

    return LocalRunner(options)


@contextmanager
def results_of(
    plan: Plan, scorers: "Scorers", source: Source, options: RunOptions, follow: bool = False
) -> Iterator[Iterator[Result]]:
    """Run a plan from start to end, with a count of the sentences that have come."""
    with (
        _runner(options).results(plan, scorers, source, follow) as results,
        progress(quiet=follow) as report,
    ):

        def counted() -> Iterator[Result]:
            done = 0
            for result in results:
                done += len(result.trees)
                report("Sentences", done, None)
                yield result

        yield counted()


def run_to_files(
    plan: Plan,
    scorers: "Scorers",
    source: Source,
    options: RunOptions,
    paths: OutputPaths,
    follow: bool = False,
) -> None:
    """Run a plan and write its outputs."""
    folder = None
    if not plan.members:
        plan = replace(plan, by_file=source.is_corpus or is_folder(paths.output))
        if paths.output and is_folder(paths.output):
            identity = None if options.redis else _identity(plan, scorers, source)
            folder = Folder(paths.output, _output_names(source, paths.output), identity)
    with Outputs(paths, follow, folder) as outputs:
        outputs.open(plan)
        skipped = folder.skipped if folder else (0, 0)
        if skipped[0]:
            say(f"going on after the {skipped[0]:,} file(s) that are finished")
        source = replace(
            source, skipped=skipped, pause=_FOLLOWING_PAUSE if follow else source.pause
        )
        with results_of(plan, scorers, source, options, follow) as results:
            outputs.write(results)


def _output_names(source: Source, folder: str) -> list[str]:
    if source.is_pipe:
        raise TdsError(f"{folder} is a folder, so the input must be files or folders that exist")
    names = list(source.names().values())
    if len(set(names)) < sum(1 for _ in expand_folders(source.paths)):
        raise TdsError("two input files have the same name, so they cannot share one output folder")
    for given in filter(os.path.isdir, [*source.paths, *source.gold]):
        if Path(folder).resolve().is_relative_to(Path(given).resolve()):
            raise TdsError(f"{folder} lies inside the input {given}; write somewhere else")
    check_outputs(
        [str(path) for path in (*source.paths, *source.gold)],
        [os.path.join(folder, n) for n in names],
    )
    return names


def _identity(plan: Plan, scorers: "Scorers", source: Source) -> str | None:
    """Inputs are told apart by size and time, since hashing would mean reading them twice."""
    from tds.scoring.archive import content_hash
    from tds.scoring.model_file import model_in_pieces
    from tds.training.checkpoints import digest

    from ..cluster.abilities import plugin_versions

    if Source(source.gold).is_pipe:
        return None
    files = [os.stat(path) for path in expand_folders([*source.paths, *source.gold])]
    held = [
        model_in_pieces(scorers.contents)[0] if scorers.contents else b"",
        *scorers.setup.files.values(),
    ]
    reading = source.reading, [*source.names().values()]
    return digest([
        plan.to_record(), reading, [(file.st_size, file.st_mtime_ns) for file in files],
        [*map(content_hash, held)], scorers.setup.options, plugin_versions(),
    ])  # fmt: skip
