"""The operations on runs that the command line and the Python client are both built from."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import orjson

from tds.trees.errors import InputError

from ..protocol.batching import Source
from ..protocol.messages import Batch, Result
from ..protocol.plan import Plan
from .connection import Connection
from .errors import RunError
from .models import read_run_model
from .results import check_fetchable, read_results, run_plan
from .status import RunStatus, read_status
from .store import Store
from .submission import Submission, require_ok

if TYPE_CHECKING:
    from tds.scoring.model import Model

_MAX_NAME = 200
_MAX_KEEP, _MAX_BUDGET = 1e10, 1e15
"""As good as no limit, and within what Redis can count."""
_IDLE_NOTICE_SECONDS = 2.0


def _shipped(model: "Model", plan: Plan) -> tuple[Plan, dict[str, bytes]]:
    """The plan with its model's hashes, and under those hashes as much of the model as the plan
    can use. Large weights go apart, so that a retuned model does not send them again."""
    from tds.scoring.archive import content_hash
    from tds.scoring.encoder.component import Encoder
    from tds.scoring.model import contents_of
    from tds.scoring.model_file import model_in_pieces

    contents = contents_of(model).only_for([*plan.scorers, *["parse"] * plan.is_text])
    (data, blobs), encoder = model_in_pieces(contents), contents.component(Encoder)
    weights = {blob.name: blob.data or b"" for blob in blobs}
    plan = replace(plan, model=content_hash(data), weights=tuple(weights))
    return replace(plan, device=encoder.device if encoder else "cpu"), {plan.model: data} | weights


def resume_command(run: str, seal: bool) -> str:
    """What goes on with an interrupted submission."""
    return f"tds submit --resume {run}{'' if seal else ' --open'}"


class Runs:
    """The runs of one Redis and key prefix."""

    def __init__(self, connection: Connection) -> None:
        connection.check()
        self.store = Store(connection)

    def create(self, plan: Plan, model: "Model | None", name: str, keep: float, budget: int) -> str:
        """Start an empty, open run, sending its model if Redis does not have it."""
        if model is not None:
            plan, pieces = _shipped(model, plan)
            for digest, data in pieces.items():
                self.store.put_model(digest, data)
        if limit := self.store.connection.memory()[1]:
            budget = min(budget, limit // 4)  # Input that fills Redis could never be worked off.
        run, text = uuid.uuid4().hex[:12], name[:_MAX_NAME].encode(errors="replace")
        keep, budget = min(keep, _MAX_KEEP), int(min(budget, _MAX_BUDGET))
        settings = orjson.dumps(plan.to_record()), plan.model, round(1000 * keep), budget
        self.change(
            "create", run, plan.version, text, *settings, *map(" ".join, (plan.route, plan.weights))
        )
        return run

    def check_settings(
        self,
        run: str,
        model: "Model | None",
        scorer: str | None,
        k: int | None,
        aim: str,
        flags: Mapping[str, tuple[str, object]],
    ) -> None:
        """Refuse settings, given again with more input, that are not the run's own. `flags` has
        each other one's field of a plan, and its value, which is false if it was not given."""
        read_status(self.store, run)
        plan = run_plan(self.store, run)
        differing = {
            "--model": model is not None and not self._has_model(plan, model),
            "--scorer": scorer not in (None, plan.scorers[0]),
            "-k": k not in (None, plan.ks[0]),
            "--aim": aim not in ("f1", plan.aim),
        } | {
            flag: bool(value) and value != getattr(plan, name)
            for flag, (name, value) in flags.items()
        }
        if names := [name for name, differs in differing.items() if differs]:
            raise RunError(f"run {run} was started with another {' and '.join(names)}")

    def as_its_input(self, run: str, source: Source, warn: Callable[[str], None]) -> Source:
        """The files, read as the run reads them: as lists, or as text that its model splits."""
        plan = run_plan(self.store, run)
        if plan.members:
            raise RunError(f"run {run} is a combination, so give `tds combine` its files again")
        if not plan.is_text:
            return source
        from ..protocol.text import text_source

        model = read_run_model(self.store, plan, False)
        return text_source(plan, model, source.kbest, source.gold, warn)

    def _has_model(self, plan: Plan, model: "Model") -> bool:
        """An earlier release may have sent the same model in its own format."""
        digest = _shipped(model, plan)[0].model
        if not plan.model or digest == plan.model:
            return digest == plan.model
        return digest == _shipped(read_run_model(self.store, plan, False), plan)[0].model

    def send(
        self,
        run: str,
        source: Source,
        batch_size: int,
        *,
        seal: bool,
        new: bool = False,
        resume: bool = False,
        on_batch: Callable[[Batch], None] = lambda _: None,
    ) -> None:
        """Add input to a run. Bad input leaves nothing of a `new` run behind, unless some came
        through a pipe: the run may then hold the only copy of hours of parsing."""
        try:
            Submission(self.store, run, source, batch_size).send(resume, seal, on_batch)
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
        """Create, seal, cancel, retry or delete a run."""
        if operation != "create":
            read_status(self.store, run)
        answer = self.store.do(operation, run, *arguments)
        # A delete that lost its connection and was repeated finds its own work.
        if (operation, answer) != ("delete", "missing"):
            require_ok(self.store, run, answer)

    def watch(self, run: str) -> Iterator[RunStatus]:
        """The run's status again and again until it ends, saying what it is waiting for."""
        connection, moved, before, pause = self.store.connection, time.monotonic(), None, 0.02
        while not (status := read_status(self.store, run)).ended:
            yield status
            if status.progress != before:
                moved, before = time.monotonic(), status.progress
            elif time.monotonic() - moved > _IDLE_NOTICE_SECONDS:
                self._explain_wait(status, *connection.memory())
            time.sleep(pause)
            pause = min(1.2 * pause, 0.2)
        yield status

    def _explain_wait(self, status: RunStatus, used: int, limit: int) -> None:
        notify = self.store.connection.notify
        if limit and used > 0.95 * limit:
            notify("waiting: Redis is out of memory (raise maxmemory, or delete runs)")
        elif status.idle_stages:
            for stage in status.idle_stages:
                notify(f"waiting: there is no {stage} worker; start one with `tds worker {stage}`")
        elif not status.sealed and status.done + status.failed == status.sentences:
            notify(f"waiting: run {status.id} is open for more input, until `tds seal {status.id}`")

    def results(self, run: str, fall_back: bool) -> tuple[Plan, Iterator[Result]]:
        """A finished run's plan and results."""
        status = read_status(self.store, run)
        check_fetchable(status, fall_back)
        return run_plan(self.store, run), read_results(self.store, status)
