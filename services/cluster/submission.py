"""Streaming input into a run, so that an interrupted submission can go on where it stopped."""

import hashlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice

import orjson

from tds.formats.files import expand_folders
from tds.pipeline.data import Batch
from tds.trees.errors import InputError, notice

from ..protocol.batching import as_batch, cut_batches
from ..protocol.messages import digest, encode
from ..protocol.pauses import with_pauses
from ..protocol.plan import Plan
from ..protocol.sources import Input, Source
from .errors import ClusterError, OutOfMemory, RunError
from .inputs import files_of, run_files
from .status import missing_run, read_status
from .store import Argument, Store

_REFUSALS = {
    "sealed": "is sealed, so nothing can be added to it",
    "submitting": "has an unfinished submission; let it end, or go on with it by `tds submit "
    "--resume`, or close the run as it is by `tds seal --force`",
    "taken over": "was sealed or resumed by another client during this submission",
    "lost": "lost batches when Redis restarted; go on with `tds submit --resume`",
    "no model": "could not start, because its model left Redis at once; is it evicting keys?",
    "done": "is done",
    "incomplete": "has ended",
    "cancelled": "was cancelled; `tds retry` starts it again",
}


def require_ok(store: Store, run: str, answer: str) -> None:
    """Turn an operation's refusal into an error."""
    if answer == "missing":
        raise missing_run(run)
    if answer == "failed":
        raise RunError(f"run {run} failed: {read_status(store, run).error}")
    if answer == "unexpected":
        raise RunError(
            f"run {run} has {read_status(store, run).sentences:,} sentences, and not as many as "
            "expected; submit the parts that it lacks"
        )
    if answer != "ok":
        raise RunError(f"run {run} {_REFUSALS[answer]}")


def _fingerprint(source: Source) -> str:
    """A hash of whole files, which also covers what has not been submitted yet."""
    summed = hashlib.sha256()
    try:
        for path in expand_folders([*source.paths, *source.gold]):
            if Source([path]).is_pipe:
                return ""
            with open(path, "rb") as file:
                summed.update(hashlib.file_digest(file, "sha256").digest())
    except OSError:
        return ""  # Reading will say what is wrong with the file.
    return summed.hexdigest()


class Submission:
    """One pass over some input, which adds its batches to a run."""

    def __init__(self, store: Store, run: str, source: Source, batch_size: int) -> None:
        self._store, self._run, self._source, self._size = store, run, source, batch_size
        self._token = uuid.uuid4().hex
        self._status = read_status(store, run)
        plan = Plan.from_record(orjson.loads(self._field("plan")))
        if plan.gold != bool(source.gold):
            raise RunError(f"run {run} was started with{'' if plan.gold else 'out'} --gold")
        plan.check_understood()
        self._plan = plan
        self._sentences = source.sentences(plan.depth)

    def send(self, resume: bool, seal: bool, on_batch: Callable[[Batch], None]) -> None:
        """With `resume`, check and pass over what the run's last submission had already sent."""
        fingerprint, number = _fingerprint(self._source), self._status.batches
        first = int(self._field("first_batch") or 0) if resume else number
        if resume:
            self._skip_sent(first, fingerprint)
            if not self._status.submitting and self._field("completed"):
                return self._already_complete(seal)
        self._do("begin", self._token, first, fingerprint, int(resume), self._all_files(first))
        with self._showing_life():
            self._send_rest(first, number, seal, on_batch)
        return None

    def _all_files(self, first: int) -> bytes:
        """Those of earlier submissions, and then this one's, which get names of their own."""
        files = [file for file in run_files(self._store, self._run) if file.first < first]
        source = self._source = replace(self._source, taken=frozenset(file.name for file in files))
        names = source.names(self._plan.by_file)
        for file in source.files:
            if (name := names.get(file.source, file.name)) != file.name:
                notice(f"the name {file.name} is taken, so {file.source} is called {name}", "name")
        files += files_of(source, self._plan.by_file, first)
        return orjson.dumps(list(map(tuple, files)))

    @contextmanager
    def _showing_life(self) -> Iterator[None]:
        """Whoever waits for the run can then tell a slow submitter from one that has stopped."""
        ended, connection = threading.Event(), self._store.connection

        def beat() -> None:
            while not ended.wait(1):
                with suppress(ClusterError):
                    self._store.do("submitting", self._run, self._token, 1)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        except BaseException:
            ended.set()
            patience, connection.patience = connection.patience, 0
            with suppress(ClusterError):
                self._store.do("submitting", self._run, self._token, 0)
            connection.patience = patience
            raise
        ended.set()

    def _send_rest(
        self, first: int, number: int, seal: bool, on_batch: Callable[[Batch], None]
    ) -> None:
        source = self._source
        sentences = (
            with_pauses(self._sentences, source.pause) if source.is_pipe else self._sentences
        )
        try:
            for batch in cut_batches(sentences, self._size, source.names(self._plan.by_file)):
                self._add(number, batch)
                number += 1
                on_batch(batch)
        except InputError:
            # The user must change the file, so only what was sent is held against it.
            with suppress(RunError):
                self._do("begin", self._token, first, "", 1)
                if number == first and self._field("completed"):
                    self._do("complete", self._token, number, 0)
            raise
        if source.selection and source.selection.bad:
            self._do("begin", self._token, first, "", 1, self._all_files(first))
        self._do("complete", self._token, number, int(seal))

    def _field(self, name: str) -> str:
        return (self._store.read(name, "run", self._run) or b"").decode()

    def _do(self, operation: str, *arguments: Argument) -> None:
        require_ok(self._store, self._run, self._store.do(operation, self._run, *arguments))

    def _changed(self, detail: str) -> RunError:
        return RunError(f"the input is not the one that run {self._run} was given: {detail}")

    def _skip_sent(self, first: int, fingerprint: str) -> None:
        if fingerprint and self._field("fingerprint") not in ("", fingerprint):
            raise self._changed("the files have changed")
        key = ("run", self._run, "batches")
        for entry in self._store.command("lrange", key, first, -1)[: self._status.batches - first]:
            before, size, stored = entry.decode().split()
            sent: Iterator[Input] = islice(self._sentences, int(size))
            if digest(as_batch(list(sent))) != stored:
                raise self._changed(
                    f"sentences {int(before) + 1} to {int(before) + int(size)} differ"
                )

    def _already_complete(self, seal: bool) -> None:
        if next(self._sentences, None) is not None:
            raise self._changed("it is longer, and that submission was complete")
        if seal:
            self._do("seal", 0)

    def _add(self, number: int, batch: Batch) -> None:
        data = encode(batch, self._plan.version)
        arguments = (number, len(batch.lists), batch.candidates, digest(batch), data)
        while (answer := self._offer(*arguments)) in ("full", "memory"):
            reached = f"the input in Redis has reached its budget of {int(self._field('budget')):,}"
            cause = f"{reached} bytes (--budget)" if answer == "full" else "Redis is out of memory"
            reasons = read_status(self._store, self._run).waiting
            but = next((f", but {reason}" for reason in reasons if " worker" in reason), "")
            self._store.connection.notify(f"{cause}; waiting for the workers{but}")
            time.sleep(0.1)
        require_ok(self._store, self._run, answer)

    def _offer(self, *arguments: Argument) -> str:
        """A full Redis refuses even the pieces of a large batch. It will drain, if it has work."""
        try:
            return self._store.do("add", self._run, self._token, *arguments)
        except OutOfMemory:
            status = read_status(self._store, self._run)
            if status.done + status.failed < status.sentences:
                return "memory"
            raise
