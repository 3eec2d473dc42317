"""Carrying out a plan, here or through Redis."""

import os
import threading
from collections.abc import Iterator, Sequence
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
from .folder import Folder, Key
from .journal import file_hash
from .options import open_runs
from .outputs import OutputPaths, Outputs
from .paths import check_outputs, is_folder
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


def _already_named(*_: object) -> None:
    """The submitter's own folder heard of a bad file when that was read."""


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
        yield self.runs.results(run, fall_back=False, on_bad=_already_named)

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
            yield from self.runs.results(run, False, follow=True, on_bad=_already_named)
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
        if is_folder(paths.output):
            folder = _folder(plan, scorers, source, paths, bool(options.redis))
    pause = _FOLLOWING_PAUSE if follow else source.pause
    source = replace(source, pause=pause, is_followed=follow, selection=folder)
    with Outputs(paths, follow, folder) as outputs:
        outputs.open(plan)
        with results_of(plan, scorers, source, options, follow) as results:
            outputs.write(results)


def _folder(
    plan: Plan,
    scorers: "Scorers",
    source: Source,
    paths: OutputPaths,
    is_remote: bool,
) -> Folder:
    folder, sources = paths.output or "", dict[str, str]()
    if source.is_pipe:
        raise TdsError(f"{folder} is a folder, so the input must be files or folders that exist")
    for file in source.files:
        if file.name in sources:
            both = f"{sources[file.name]} and {file.source}"
            raise TdsError(f"{both} have the same name, so they cannot share one output folder")
        sources[file.name] = file.source
    for given in filter(os.path.isdir, [*source.paths, *source.gold]):
        if Path(folder).resolve().is_relative_to(Path(given).resolve()):
            raise TdsError(f"{folder} lies inside the input {given}; write somewhere else")
    inputs = [*map(str, (*source.paths, *source.gold, *source.others))]
    can_go_on = not (is_remote or Source(source.gold).is_pipe)
    return Folder(
        folder,
        paths.suffix,
        source.names(),
        source.groups(),
        lambda outputs: check_outputs(inputs, [*paths.taken[1:], *outputs]),
        _key(plan, scorers, source) if can_go_on else None,
    )


def _key(plan: Plan, scorers: "Scorers", source: Source) -> Key:
    from tds.scoring.archive import content_hash
    from tds.scoring.model_file import model_in_pieces
    from tds.scoring.plugins import plugin_sources
    from tds.training.checkpoints import digest
    from tds.trees.runtime_kind import runtime_kind

    from ..cluster.abilities import plugin_versions

    model, blobs = model_in_pieces(scorers.contents) if scorers.contents else (b"", [])
    code = [path for name in scorers.plugin_names(plan.scorers) for path in plugin_sources(name)]
    settings = digest([
        plan.to_record(), source.reading, source.text, scorers.setup.options, plugin_versions(),
        [*map(content_hash, [model, *scorers.setup.files.values()])], [*scorers.setup.files],
        [*map(file_hash, [*code, *expand_folders(source.gold)])],
        runtime_kind(plan.device) if blobs else "",
    ])  # fmt: skip
    files = {file.name: file for file in source.files}
    has_ids = plan.to not in ("trees", "tds") or plan.ranked or plan.lists
    is_numbered = plan.gold or (plan.is_text and has_ids)

    def key(names: Sequence[str], before: int) -> str:
        made_of = [(name, files[name].source, file_hash(files[name].path)) for name in names]
        return digest([settings, made_of, before * is_numbered])

    return key
