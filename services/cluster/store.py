"""The cluster's state in Redis. The Lua files beside this one hold every change to it."""

import io
import uuid
import zlib
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import redis

from ..protocol.stages import LIST_ROUTE, STAGES
from .abilities import READS_VERSION_3
from .connection import Connection
from .errors import RunError

if TYPE_CHECKING:
    from .queues import Queues

_SCRIPT_PARTS = ("common", "runs", "tasks", "views", "dispatch")
_DECLARED = (
    f"local STAGE_NAMES, LIST_ROUTE = '{' '.join(STAGES)}', '{' '.join(LIST_ROUTE)}'\n"
    f"local READS_VERSION_3 = '{READS_VERSION_3}'"
)
_MODEL_CHUNK = 900_000
"""Also the largest piece that is sent at once. Any Redis takes 1 MB."""
_SMALLEST_PIECE = 14_000

Argument = str | int | bytes | memoryview


class Store:
    """Runs, tasks and models, behind one connection."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._piece, self._token = _MODEL_CHUNK, uuid.uuid4().hex
        parts = [(files(__package__) / f"{name}.lua").read_text() for name in _SCRIPT_PARTS]
        self._script = connection.redis.register_script("\n".join([_DECLARED, *parts]))

    @cached_property
    def queues(self) -> "Queues":
        """The RQ queues, which a process that only reads never loads."""
        from .queues import Queues

        return Queues(self.connection)

    def do(self, operation: str, *arguments: Argument) -> str:
        """Run an operation of the script, and enqueue the jobs that it asks for."""
        answer = b"resend"
        while answer == b"resend":
            answer, tasks = self.connection.call(lambda: self._send(operation, arguments))
        if tasks:
            names = [(task.decode(), queue.decode()) for task, queue in tasks]
            self.connection.call(lambda: self.queues.announce(names))
        return answer.decode()

    def _send(self, operation: str, arguments: Sequence[Argument]) -> Any:
        """A large last argument goes in pieces, which get smaller if the link proves slow."""
        data, size = arguments[-1], self._piece
        if not isinstance(data, bytes | memoryview):
            return self._run(operation, *arguments)
        try:
            if len(data) <= size:
                return self._run(operation, *arguments)
            piece = "result_piece" if operation == "finish" else "piece"
            starts, view = range(0, len(data), size), memoryview(data)
            token = f"{self._token}x{zlib.crc32(data)}x{size}"
            for number, start in enumerate(starts, 1):
                self._run(f"{piece} {token}", number, view[start : start + size])
            return self._run(f"{operation} {token} {len(starts)}", *arguments[:-1])
        except redis.TimeoutError:
            self._piece = max(size // 4, _SMALLEST_PIECE)
            raise

    def _run(self, *arguments: Argument) -> Any:
        return self._script(args=[self.connection.prefix, *arguments])

    def read(self, field: str, *key: str) -> bytes | None:
        """One field of a hash."""
        connection = self.connection
        value: bytes | None = connection.call(
            lambda: connection.redis.hget(connection.key(*key), field)
        )
        return value

    def task_message(self, task: str) -> bytes | None:
        """What the stage before left for a task, under the key of either version of runs."""
        return self.read("message", "task", task) or self.read("message", "flight", task)

    def command(self, name: str, key: tuple[str, ...], *arguments: str | int) -> list[bytes]:
        """A reading command that answers with a list."""
        connection = self.connection
        method = getattr(connection.redis, name)
        return list(connection.call(lambda: method(connection.key(*key), *arguments)))

    def put_model(self, name: str, data: bytes) -> None:
        """Store a model under its content hash, unless it is there."""
        starts, view = range(0, len(data) or 1, _MODEL_CHUNK), memoryview(data)
        while not self.read("chunks", "model", name):  # Again, if Redis lost some on the way.
            for number, start in enumerate(starts):
                self.do("upload", name, number, len(starts), view[start : start + _MODEL_CHUNK])

    def get_model(self, name: str) -> bytes:
        """A stored model's bytes."""
        data = io.BytesIO()
        for number in range(int(self.read("chunks", "model", name) or 1)):
            if (chunk := self.read(str(number), "model", name)) is None:
                raise RunError("the run's model is no longer in Redis; submit the run again")
            data.write(chunk)
        return data.getvalue()
