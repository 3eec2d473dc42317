"""The operations on runs that the command line and the Python client are both built from."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import orjson

from tds.pipeline.data import Batch
from tds.trees.errors import InputError, ScorerError

from ..protocol.messages import Result
from ..protocol.options import RunOptions, ScoringOptions
from ..protocol.plan import Plan
from ..protocol.sources import Source, Texts, text_source
from .abilities import has_plugin, plugin_versions, requirements, run_version
from .connection import Connection
from .errors import RunError
from .inputs import run_files
from .models import read_run_model
from .results import check_fetchable, read_results, run_plan
from .status import RunStatus, interruption, read_snapshot, read_status
from .store import Store
from .submission import Submission, require_ok

if TYPE_CHECKING:
    from tds.scoring.model import Model
    from tds.scoring.scorers import Scorers

_MAX_NAME = 200
_MAX_KEEP, _MAX_BUDGET = 1e10, 1e15
"""As good as no limit, and within what Redis can count."""
_IDLE_NOTICE_SECONDS = 2.0
_SILENT_SECONDS = 30.0
_ROOM = 1_000_000_000
"""The bytes that one run may have between stages."""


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
    needs = (*plan.needs, "model-3")
    plan = replace(plan, model=content_hash(data), weights=tuple(weights), needs=needs)
    device = encoder.device if encoder and encoder.device != "cpu" else plan.device
    return replace(plan, device=device, neural=bool(encoder)), {plan.model: data} | weights


def _with_plugins(plan: Plan, scorers: "Scorers") -> tuple[Plan, dict[str, bytes]]:
    """The plan with its plug-ins' names and settings, and their files under their hashes."""
    from tds.scoring.archive import content_hash
    from tds.scoring.plugins import names_a_class

    plugins, setup = tuple(scorers.plugin_names(plan.scorers)), scorers.setup
    if named := list(filter(names_a_class, plugins)):
        raise ScorerError(
            f"{named[0]} names code, which never goes to workers; run it without --redis, or "
            "install it on them as a plug-in and give that name"
        )
    hashes = {name: content_hash(data) for name, data in setup.files.items()}
    files = {hashes[name]: data for name, data in setup.files.items()}
    return replace(plan, plugins=plugins, options=dict(setup.options), files=hashes), files


def resume_command(run: str, seal: bool) -> str:
    """What goes on with an interrupted submission."""
    return f"tds submit --resume {run}{'' if seal else ' --open'}"


class Runs:
    """The runs of one Redis and key prefix."""

    def __init__(self, connection: Connection) -> None:
        connection.check()
        self.store = Store(connection)

    def create(self, plan: Plan, scorers: "Scorers", options: RunOptions) -> str:
        """Start an empty, open run, sending its model and files if Redis does not have them."""
        plan, pieces = _shipped(scorers.model, plan) if scorers.model else (plan, {})
        plan, files = _with_plugins(plan, scorers)
        version = run_version(plan, {w["release"] for w in read_snapshot(self.store, 0).workers})
        room = self.store.connection.memory()[1] // 4 or _ROOM
        budget = int(min(options.budget, _MAX_BUDGET if room == _ROOM else room))
        run, text = uuid.uuid4().hex[:12], options.name[:_MAX_NAME].encode(errors="replace")
        keep = round(1000 * min(options.keep, _MAX_KEEP))
        settings = orjson.dumps(plan.to_record()), plan.model, keep
        needs = " ".join(plan.route), " ".join([*plan.weights, *files]), room
        for _ in range(2):  # Deleting another run may take the same model away in between.
            for digest, data in (pieces | files).items():
                self.store.put_model(digest, data)
            routing = orjson.dumps(requirements(plan))
            answer = self.store.do("create", run, version, text, *settings, budget, *needs, routing)
            if answer != "no model":
                break
        require_ok(self.store, run, answer)
        return run

    def check_known(self, plan: Plan, scorers: "Scorers") -> None:
        """Refuse a plug-in that neither this Python nor any worker has. With no scorer worker yet,
        one that has it may still come."""
        from tds.scoring.contents import ENCODER_SCORERS, lacking_scorer
        from tds.scoring.plugins import not_installed

        names = set(_with_plugins(plan, scorers)[0].plugins)
        for name in sorted(names and names - plugin_versions().keys()):
            live = [w for w in read_snapshot(self.store, 0).workers if "scorer" in w["stages"]]
            if live and not any(has_plugin(worker["about"], name) for worker in live):
                if name in ENCODER_SCORERS:
                    raise lacking_scorer(name)
                raise ScorerError(f"{not_installed(name)}; no worker has it either")

    def check_settings(
        self, run: str, scoring: ScoringOptions, flags: Mapping[str, tuple[str, object]]
    ) -> None:
        """Refuse settings, given again with more input, that are not the run's own. `flags` has
        each other one's field of a plan, and its value, which is false if it was not given."""
        from tds.scoring.model import as_model

        read_status(self.store, run)
        plan = run_plan(self.store, run)
        scorer = (scoring.scorer or "").removeprefix("built-in:").removeprefix("plug-in:")
        used = (None,) if plan.is_text else plan.scorers
        model = as_model(scoring.model, None, used) if scoring.model else None
        differing = {
            "--model": model and not self._has_model(plan, model),
            "--scorer": scorer not in ("", plan.scorers[0].removeprefix("plug-in:")),
            "-k": scoring.k not in (None, plan.ks[0]),
            "--aim": scoring.aim not in ("f1", plan.aim),
        } | {
            flag: bool(value) and value != getattr(plan, name)
            for flag, (name, value) in flags.items()
        }
        if names := [name for name, differs in differing.items() if differs]:
            raise RunError(f"run {run} was started with another {' and '.join(names)}")

    def as_its_input(self, run: str, source: Source, texts: Texts | None = None) -> Source:
        """The input, read as the run reads it: as lists, or as text that its model splits."""
        plan = run_plan(self.store, run)
        if plan.members:
            raise RunError(f"run {run} is a combination, so give `tds combine` its files again")
        if plan.is_text:
            model, _ = read_run_model(self.store, plan, False)
            return text_source(plan, model, source, () if texts is None else texts)
        if texts is not None:
            raise RunError(f"run {run} reranks k-best lists, so it takes no texts")
        return source

    def _has_model(self, plan: Plan, model: "Model") -> bool:
        """An earlier release may have sent the same model in its own format."""
        digest = _shipped(model, plan)[0].model
        if not plan.model or digest == plan.model:
            return digest == plan.model
        return digest == _shipped(read_run_model(self.store, plan, False)[0], plan)[0].model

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
        """Seal, cancel, retry or delete a run."""
        read_status(self.store, run)
        answer = self.store.do(operation, run, *arguments)
        # A delete that lost its connection and was repeated finds its own work.
        if (operation, answer) != ("delete", "missing"):
            require_ok(self.store, run, answer)

    def watch(self, run: str, strict: bool = True) -> Iterator[RunStatus]:
        """The run's status again and again until it ends, saying what it is waiting for. With
        `strict`, a run that cannot end, because its submitter has stopped, is an error."""
        moved, before, pause = time.monotonic(), None, 0.02
        heard = moved
        while not (status := read_status(self.store, run)).ended:
            yield status
            heard = heard if status.interrupted else time.monotonic()
            if (
                strict
                and status.interrupted
                and (
                    self.store.read("heard", "run", run) == b"-1"
                    or time.monotonic() - heard > _SILENT_SECONDS
                )
            ):
                raise RunError(interruption(run))
            if status.progress != before:
                moved, before = time.monotonic(), status.progress
            elif time.monotonic() - moved > _IDLE_NOTICE_SECONDS:
                self._explain_wait(status)
            time.sleep(pause)
            pause = min(1.2 * pause, 0.2)
        yield status

    def _explain_wait(self, status: RunStatus) -> None:
        for reason in status.waiting:
            self.store.connection.notify(f"waiting: {reason}")

    def results(
        self,
        run: str,
        fall_back: bool,
        follow: bool = False,
        on_bad: Callable[[str, InputError], None] | None = None,
    ) -> Iterator[Result]:
        """A finished run's results in order, or with `follow` any run's as they finish. If it went
        on without a bad file, only a caller with `on_bad`, which hears its name, gets them."""
        status = read_status(self.store, run)
        for file in run_files(self.store, run):
            if file.error and on_bad:
                on_bad(file.name, InputError(file.error))
            elif file.error:
                raise RunError(f"run {run} lacks a file, so fetch it into a folder: {file.error}")
        if not follow:
            check_fetchable(status, fall_back)
        return read_results(self.store, self.watch(run) if follow else [status], fall_back)
