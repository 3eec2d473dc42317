"""The operations on runs that the command line and the Python client are both built from."""

import math
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

import orjson

from tds.core.errors import InputError, ScorerError, TdsError
from tds.pipeline.batching import InputBatch
from tds.pipeline.options import ScoringOptions
from tds.pipeline.plan import Plan
from tds.pipeline.sources import Source
from tds.pipeline.writing import Result
from tds.ranking.scoring.plugin_setup import installed

from ..protocol.abilities import requirements
from ..protocol.connection import Connection
from ..protocol.defaults import BATCH_SIZE, KEEP, RunOptions
from ..protocol.errors import ClusterError, RunError
from ..protocol.migration import read_message
from ..protocol.models import ModelCache, has_model, read_run_model, shipped
from ..protocol.stages import route_of
from ..protocol.store import Store
from .receipts import check_receipt, keep_receipt
from .results import check_fetchable, read_results, run_plan
from .status import RunStatus, interruption, read_snapshot, read_status
from .submission import Submission, require_ok

if TYPE_CHECKING:
    from tds.ranking.scoring.scorers import Scorers

Progress = Callable[[], AbstractContextManager[Callable[[str, int, int | None], None]]]
_MAX_NAME = 200
_MAX_KEEP, _MAX_BUDGET = 1e10, 1e15
"""As good as no limit, and within what Redis can count."""
_IDLE_NOTICE_SECONDS = 2.0
_SILENT_SECONDS = 30.0
_ROOM = 1_000_000_000
"""The bytes of input, and of messages, that all runs may have in a Redis that tells nothing."""
_MODEL_LINGERS = 3_600_000
"""The milliseconds for which a model outlives a run that was fetched in one go, for the next."""


def resume_command(run: str, seal: bool) -> str:
    """What goes on with an interrupted submission."""
    return f"tds submit --resume {run}{'' if seal else ' --open'}"


class Runs:
    """The runs of one Redis and key prefix. `say` and `progress` hear how long calls go."""

    def __init__(
        self,
        connection: Connection,
        say: Callable[[str], None] = lambda _: None,
        progress: Progress = lambda: nullcontext(lambda *_: None),
    ) -> None:
        connection.check()
        self.store, self._say, self._progress = Store(connection), say, progress

    def create(self, plan: Plan, scorers: "Scorers", options: RunOptions, source: Source) -> str:
        """Start an empty, open run, sending its model and files if Redis does not have them."""
        keep, deadline = KEEP if options.keep is None else options.keep, options.deadline or 0
        size = BATCH_SIZE if options.batch_size is None else options.batch_size
        if min(keep, options.budget, size) <= 0 or deadline < 0:
            raise InputError(
                "keep, budget and batch_size must be above 0, and the deadline not below"
            )
        own, pieces = shipped(plan, scorers)
        plugins = scorers.plugin_names(plan.scorers)
        wants = requirements(plan, plugins, options.runtime if own.weights else None)
        name = options.name or ", ".join(
            os.path.basename(os.path.normpath(p)) for p in source.paths
        )
        fields = {
            "name": name[:_MAX_NAME].encode(errors="replace").decode(),
            "plan": orjson.dumps(own).decode(),
            "model": own.model,
            "weights": " ".join([*own.weights, *own.files.values()]),
            "route": " ".join(route_of(plan.is_text)),
            "keep": round(1000 * min(keep, _MAX_KEEP)),
            "budget": int(min(options.budget, _MAX_BUDGET)),
            "room": self.store.connection.memory() // 4 or _ROOM,
            "timeout": math.ceil(min(deadline, _MAX_KEEP)) or -1,
            "server": self.store.connection.server(),
        } | {f"wants:{stage}": lines for stage, lines in wants.items()}
        run, record = uuid.uuid4().hex[:12], orjson.dumps({k: str(v) for k, v in fields.items()})
        for _ in range(2):  # Deleting another run may take the same model away in between.
            for digest, data in pieces.items():
                self.store.put_model(digest, data)
            if (answer := self.store.do("create", run, record)) != "no model":
                break
        require_ok(self.store, run, answer)
        return run

    def _check_known(self, plan: Plan, scorers: "Scorers") -> None:
        """Refuse a plug-in that neither this Python nor any worker has. With no scorer worker yet,
        one that has it may still come."""
        from tds.ranking.scoring.plugins import names_a_class, not_installed

        names = {name for name in scorers.plugin_names(plan.scorers) if not names_a_class(name)}
        for name in sorted(names and names - installed().keys()):
            live = [w for w in read_snapshot(self.store, 0).workers if "scorer" in w["stages"]]
            if live and not any(f"\nplug-in {name}\n" in worker["about"] for worker in live):
                raise ScorerError(f"{not_installed(name)}; no worker has it either")

    def check_settings(
        self, run: str, scoring: ScoringOptions, flags: Mapping[str, tuple[str, object]]
    ) -> None:
        """Refuse settings, given again with more input, that are not the run's own. `flags` has
        each other one's field of a plan, and its value, which is false if it was not given."""
        from tds.ranking.scoring.model import as_model

        read_status(self.store, run)
        plan = (own := run_plan(self.store, run)).plan
        used = (None,) if plan.is_text else plan.scorers
        model = as_model(scoring.model, None, used) if scoring.model else None
        differing: dict[str, object] = {
            "--model": model and not has_model(self.store, own, model),
            "--scorer": scoring.scorer not in (None, plan.scorers[0]),
            "-k": scoring.k not in (None, plan.ks[0]),
            "--aim": scoring.aim not in ("f1", plan.aim),
        }
        differing |= {flag: v and v != getattr(plan, name) for flag, (name, v) in flags.items()}
        if names := [name for name, differs in differing.items() if differs]:
            raise RunError(f"run {run} was started with another {' and '.join(names)}")

    def send(
        self,
        run: str,
        source: Source,
        batch_size: int | None,
        *,
        seal: bool,
        scorers: "Scorers | None" = None,
        resume: bool = False,
    ) -> None:
        """Add input to a run, which is new if its `scorers` are at hand. Bad input leaves nothing
        of a new run behind, unless some came through a pipe: the run may then hold the only copy
        of hours of parsing."""
        from tds.ranking.scoring.scorers import Scorers

        own, new, sent = run_plan(self.store, run), scorers is not None, 0
        if own.plan.members and not new:
            raise RunError(f"run {run} is a combination, so give `tds combine` its files again")
        if source.texts and not own.plan.is_text:
            raise RunError(f"run {run} reranks k-best lists, so it takes no texts")
        scorers = scorers or Scorers(
            read_run_model(self.store, own, False)[0] if own.plan.is_text else None
        )
        try:
            with self._progress() as report:

                def count(sentences: int) -> None:
                    nonlocal sent
                    report("Sentences submitted", sent := sent + sentences, None)

                submission = Submission(self.store, run, source, batch_size or BATCH_SIZE, resume)
                submission.send(scorers.segmenter(own.plan.tokenized), seal, count)
        except (KeyboardInterrupt, ClusterError):
            self._say(
                f"the run is unfinished; give the same input to `{resume_command(run, seal)}`"
            )
            raise
        except InputError as error:
            held = read_status(self.store, run).sentences
            if new and not (held and source.is_pipe):
                self.store.do("delete", run)
            elif held:
                raise InputError(
                    f"{error.cause}\nrun {run} keeps its {held:,} sentences: give the mended input "
                    f"to `{resume_command(run, seal)}`, or end the run by `tds seal {run} --force`",
                    error.source,
                    error.line,
                ) from None
            raise

    def change(self, operation: str, run: str, *arguments: str | int | bytes) -> None:
        """Cancel, retry or delete a run."""
        read_status(self.store, run, False)
        answer = self.store.do(operation, run, *arguments)
        # A delete that lost its connection and was repeated finds its own work.
        if (operation, answer) != ("delete", "missing"):
            require_ok(self.store, run, answer)
        if operation in ("seal", "delete"):
            keep_receipt(run, None)

    def seal(self, run: str, force: bool, expect: int | None) -> None:
        """To count a run's sentences, this splits any text that no worker has yet."""
        status, own = read_status(self.store, run, False), run_plan(self.store, run)
        if expect is None and not (force or status.sealed):
            check_receipt(self.store, run, status.batches, True)
        models, plan = ModelCache(self.store, lambda _: None, 0), own.plan
        entries = self.store.command("lrange", ("run", run, "batches"), 0, -1)
        for number, entry in enumerate(entries if expect is not None else ()):
            data = entry.endswith(b"unread") and self.store.read(str(number), "run", run, "input")
            if data:
                segmenter = models.scorers(own, False).segmenter(plan.tokenized)
                batch = read_message(InputBatch, data).read(segmenter, plan.line_breaks)
                self.store.put_sentences(run, number, batch)
        self.change("seal", run, int(force), *([] if expect is None else [expect]))

    def watch(self, run: str, strict: bool = True) -> Iterator[RunStatus]:
        """The run's status again and again until it ends, saying what it is waiting for. With
        `strict`, a run that cannot end, because its submitter has stopped, is an error; and the
        statuses are without the workers."""
        moved, before, pause = time.monotonic(), None, 0.004
        heard = moved
        while not (status := read_status(self.store, run, not strict)).ended:
            yield status
            heard = heard if status.interrupted else time.monotonic()
            if strict and status.interrupted:
                has_left = self.store.read("heard", "run", run) == b"-1"
                if has_left or time.monotonic() - heard > _SILENT_SECONDS:
                    raise RunError(interruption(run))
            if status.progress != before:
                moved, before = time.monotonic(), status.progress
            elif time.monotonic() - moved > _IDLE_NOTICE_SECONDS:
                moved = time.monotonic()
                for reason in read_status(self.store, run).waiting:
                    self.store.connection.notify(f"waiting: {reason}")
            time.sleep(pause)
            pause = min(1.15 * pause, 0.25)
        yield status

    def wait(self, run: str) -> None:
        """Until a run ends. If that is interrupted, it says how to go on."""
        try:
            with self._progress() as report:
                for status in self.watch(run):
                    for stage, done in status.progress.items():
                        report(f"Through the {stage}", done, status.sentences)
        except (KeyboardInterrupt, ClusterError):
            self._say(f"the run goes on without us; pick it up with `tds fetch {run} --wait`")
            raise

    def fetch(self, run: str, fall_back: bool, follow: bool = False) -> Iterator[Result]:
        """A finished run's results in order, or with `follow` any run's as they finish."""
        status = read_status(self.store, run, False)
        if not follow:
            check_fetchable(status, fall_back)
        return read_results(self.store, self.watch(run) if follow else [status], fall_back)

    @contextmanager
    def results(
        self, plan: Plan, scorers: "Scorers", source: Source, options: RunOptions
    ) -> Iterator[Iterator[Result]]:
        """Submit, wait and fetch, as a `Runner` does. The run is deleted when the block ends well
        or its reader goes away. After a fault it stays, to be picked up."""
        self._check_known(plan, scorers)
        self._say(f"run {(run := self.create(plan, scorers, options, source))}")
        errors, is_over = list[BaseException](), False

        def send() -> None:
            try:
                self.send(run, source, options.batch_size, seal=True, scorers=scorers)
            except BaseException as error:
                errors.append(error)

        sender = threading.Thread(target=send, daemon=True)
        try:
            if source.is_followed:
                sender.start()
            else:
                self.send(run, source, options.batch_size, seal=True, scorers=scorers)
                self.wait(run)
            yield self.fetch(run, False, source.is_followed)
            is_over = True
        except (GeneratorExit, BrokenPipeError):
            is_over = True
            raise
        except KeyboardInterrupt:
            is_over = source.is_followed  # Its input is gone, so it could never be sealed.
            raise
        except TdsError as error:
            if sender.is_alive():
                sender.join(2)
            raise errors[0] if errors else error from None
        finally:
            if is_over and options.keep is None:
                with suppress(TdsError):
                    self.store.do("delete", run, _MODEL_LINGERS)
