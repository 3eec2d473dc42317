"""The cluster's state in Redis. The Lua files beside this one hold every change to it."""

import io
import uuid
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import redis

from tds.pipeline.batching import InputBatch
from tds.pipeline.data import Batch

from .connection import Connection
from .errors import RunError
from .messages import encode
from .stages import LIST_ROUTE, STAGES

RUN_VERSION = 5
_SCRIPT_PARTS = ("rq", "common", "migration", "runs", "tasks", "views", "dispatch")
_DECLARED = (
    f"local STAGE_NAMES, LIST_ROUTE = '{' '.join(STAGES)}', '{' '.join(LIST_ROUTE)}'\n"
    f"local RUN_VERSION = {RUN_VERSION}"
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

    def do(self, operation: str, *arguments: Argument) -> str:
        """Run an operation of the script."""
        answer = b"resend"
        while answer == b"resend":
            answer = self.connection.call(lambda: self._send(operation, arguments))
        return answer.decode()

    def _send(self, operation: str, arguments: Sequence[Argument]) -> Any:
        """A large last argument goes in pieces, which get smaller if the link proves slow."""
        data, size = arguments[-1], self._piece
        if not isinstance(data, bytes | memoryview):
            return self._run(operation, *arguments)
        try:
            if len(data) <= size:
                return self._run(operation, *arguments)
            piece = "result_piece" if operation in ("finish", "read") else "piece"
            starts, view = range(0, len(data), size), memoryview(data)
            token = f"{self._token}x{zlib.crc32(data)}x{size}"
            for number, start in enumerate(starts, 1):
                self._run(f"{piece} {token}", number, view[start : start + size])
            return self._run(f"{operation} {token} {len(starts)}", *arguments[:-1])
        except redis.TimeoutError:
            self._piece = max(size // 4, _SMALLEST_PIECE)
            raise

    def _run(self, operation: str, *arguments: Argument) -> Any:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        return self._script(args=[self.connection.prefix, operation, now, *arguments])

    def read(self, field: str, *key: str) -> bytes | None:
        """One field of a hash."""
        value: bytes | None = self.command("hget", key, field)
        return value

    def command(self, name: str, key: tuple[str, ...], *arguments: str | int) -> Any:
        """One that only reads."""
        method = getattr(self.connection.redis, name)
        return self.connection.call(lambda: method(self.connection.key(*key), *arguments))

    def put_sentences(self, run: str, number: int | str, batch: Batch) -> None:
        """Whoever first splits a batch of text leaves its sentences in its place."""
        data = encode(InputBatch([*batch.sentences], batch.gold, batch.names, batch.notices))
        self.do("read", run, number, len(batch.sentences), data)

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
