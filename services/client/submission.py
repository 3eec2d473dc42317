"""Streaming input into a run, so that an interrupted submission can go on where it stopped."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING

import orjson

from tds.core.errors import InputError, notice
from tds.core.pauses import with_pauses
from tds.formats.kbest.unread import UnreadLists
from tds.pipeline.batching import InputBatch, cut_batches, weight_of
from tds.pipeline.sources import Source
from tds.text.passages import Passage
from tds.text.sentences import RawSentence

from ..protocol.errors import ClusterError, OutOfMemory, RunError
from ..protocol.messages import encode_input
from ..protocol.migration import earlier_digest
from ..protocol.plans import RunPlan
from ..protocol.store import Argument, Store
from .inputs import files_of, run_files
from .receipts import check_receipt, keep_receipt
from .status import missing_run, read_status

if TYPE_CHECKING:
    from tds.text.segmenter import Segmenter

_CHARACTERS_A_SENTENCE = 110
_WAITS = {
    "full": "the run's input in Redis has reached its budget (--budget)",
    "crowded": "the input of all runs has reached a quarter of Redis's memory",
    "memory": "Redis is out of memory",
}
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


def _entry(batch: InputBatch, digest: str) -> tuple[int, str, int]:
    """Its sentences, its entry as `common.lua` describes it, and its candidates."""
    sentences = candidates = 0
    for item in batch.items:
        if isinstance(item, Passage):
            sentences += 1 + len(item.text) // _CHARACTERS_A_SENTENCE
        elif isinstance(item, RawSentence):
            sentences += 1
        else:
            own = item[3:5] if isinstance(item, UnreadLists) else (1, len(item.trees))
            sentences, candidates = sentences + own[0], candidates + own[1]
    entry = f"{sum(map(weight_of, batch.items))} {sentences} {digest} {len(batch.items)}"
    is_unread = any(isinstance(item, Passage) for item in batch.items)
    return sentences, entry + " unread" * is_unread, candidates


class Submission:
    """One pass over some input, which adds its batches to a run. With `resume`, it checks and
    passes over what the run's last submission had already sent, and cuts as that one did."""

    def __init__(self, store: Store, run: str, source: Source, size: int, resume: bool) -> None:
        self._store, self._run, self._source, self._size = store, run, source, size
        self._token, self._resume = uuid.uuid4().hex, resume
        self._store.do("upgrade", run)
        self._status = read_status(store, run, False)
        self._plan = RunPlan.of(self._field("plan")).plan
        if self._plan.gold != bool(source.gold):
            raise RunError(f"run {run} was started with{'' if self._plan.gold else 'out'} --gold")
        is_read = source.is_pipe and not self._plan.is_text
        self._cutting = int(self._field("cutting") or 0) if resume else 0 if is_read else size
        self._first = int(self._field("first_batch") or 0) if resume else self._status.batches

    def send(
        self, segmenter: "Segmenter | None", seal: bool, on_batch: Callable[[int], None]
    ) -> None:
        """`on_batch` hears how many sentences each has."""
        if self._status.batches or self._field("completed"):
            check_receipt(self._store, self._run, self._status.batches, seal)
        files = self._all_files()
        self._inputs = self._source.inputs(self._plan, segmenter, self._cutting)
        if self._resume:
            self._skip_sent()
            if not self._status.submitting and self._field("completed"):
                return self._already_complete(seal)
        self._do("begin", self._token, self._first, self._cutting, int(self._resume), files)
        with self._showing_life():
            batches = self._send_rest(seal, on_batch)
        keep_receipt(self._run, None if seal else batches)
        return None

    def _all_files(self) -> bytes:
        """Those of earlier submissions, and then this one's, which get names of their own."""
        files = [file for file in run_files(self._store, self._run) if file.first < self._first]
        source = self._source
        source.taken = frozenset(file.name for file in files)
        for file in source.files if self._plan.by_file else ():
            if (name := source.names[file.source]) != file.name:
                notice(f"the name {file.name} is taken, so {file.source} is called {name}", "name")
        files += files_of(source, self._plan.by_file, self._first)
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

    def _send_rest(self, seal: bool, on_batch: Callable[[int], None]) -> int:
        source, number = self._source, self._status.batches
        names = source.names if self._plan.by_file else {}
        inputs = with_pauses(self._inputs, source.pause) if source.is_pipe else self._inputs
        try:
            for batch in cut_batches(inputs, self._size, names):
                on_batch(self._add(number, batch))
                number += 1
        except InputError:
            self._store.do("note", self._run, "to_mend", self._first)
            if number == self._first and self._field("completed"):  # Nothing is left to resume.
                with suppress(RunError):
                    self._do("complete", self._token, number, 0)
            raise
        if source.left_out:
            self._do("begin", self._token, self._first, self._cutting, 1, self._all_files())
        self._do("complete", self._token, number, int(seal))
        return number

    def _field(self, name: str) -> str:
        return (self._store.read(name, "run", self._run) or b"").decode()

    def _do(self, operation: str, *arguments: Argument) -> None:
        require_ok(self._store, self._run, self._store.do(operation, self._run, *arguments))

    def _changed(self, detail: str) -> RunError:
        return RunError(f"the input is not the one that run {self._run} was given: {detail}")

    def _skip_sent(self) -> None:
        """What was sent is compared by its digests, and the rest by the sizes of its files, unless
        the rest was bad."""
        given = files_of(self._source, False, self._first)
        earlier = (each for each in run_files(self._store, self._run) if each.first == self._first)
        sizes = [[each.size for each in own if each.size is not None] for own in (earlier, given)]
        if all(sizes) and sizes[0] != sizes[1] and self._field("to_mend") != str(self._first):
            raise self._changed("the files have changed")
        entries = self._store.command("lrange", ("run", self._run, "batches"), self._first, -1)
        for entry in entries[: self._status.batches - self._first]:
            _, size, stored, items, *_ = [*bytes.decode(entry).split(), ""]
            batch = InputBatch.of(list(islice(self._inputs, int(items or size))), {})
            if stored != (earlier_digest(batch) if "." in stored else encode_input(batch)[1]):
                places = (f"it differs from {each.source}:{each.line} on" for each in batch.items)
                raise self._changed(next(places, "it is shorter"))

    def _already_complete(self, seal: bool) -> None:
        if next(self._inputs, None) is not None:
            raise self._changed("it is longer, and that submission was complete")
        if seal:
            self._do("seal", 0)

    def _add(self, number: int, batch: InputBatch) -> int:
        data, digest = encode_input(batch)
        sentences, entry, candidates = _entry(batch, digest)
        while (answer := self._offer(number, entry, candidates, data)) in _WAITS:
            reasons = read_status(self._store, self._run).waiting
            but = next((f", but {reason}" for reason in reasons if " worker" in reason), "")
            self._store.connection.notify(f"{_WAITS[answer]}; waiting for the workers{but}")
            time.sleep(0.1)
        require_ok(self._store, self._run, answer)
        return sentences

    def _offer(self, *arguments: Argument) -> str:
        """A full Redis refuses even the pieces of a large batch. It will drain, if it has work."""
        try:
            return self._store.do("add", self._run, self._token, *arguments)
        except OutOfMemory:
            status = read_status(self._store, self._run)
            if status.done + status.failed < status.sentences:
                return "memory"
            raise
