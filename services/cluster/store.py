"""The cluster's state in Redis. The Lua files beside this one hold every change to it."""

import io
from functools import cached_property
from importlib.resources import files
from typing import TYPE_CHECKING

from ..protocol.stages import LIST_ROUTE, STAGES
from .connection import Connection
from .errors import RunError

if TYPE_CHECKING:
    from .queues import Queues

_SCRIPT_PARTS = ("common", "runs", "flights", "views")
_DECLARED = f"local STAGE_NAMES, LIST_ROUTE = '{' '.join(STAGES)}', '{' '.join(LIST_ROUTE)}'"
_MODEL_CHUNK = 1 << 20


class Store:
    """Runs, flights and models, behind one connection."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        parts = [(files(__package__) / f"{name}.lua").read_text() for name in _SCRIPT_PARTS]
        self._script = connection.redis.register_script("\n".join([_DECLARED, *parts]))

    @cached_property
    def queues(self) -> "Queues":
        """The RQ queues, which a process that only reads never loads."""
        from .queues import Queues

        return Queues(self.connection)

    def do(self, operation: str, *arguments: str | int | bytes | memoryview) -> str:
        """Run an operation of the script, and enqueue the jobs that it asks for."""
        connection = self.connection
        answer, flights = connection.call(
            lambda: self._script(args=[connection.prefix, operation, *arguments])
        )
        if flights:
            names = [(flight.decode(), stage.decode()) for flight, stage in flights]
            connection.call(lambda: self.queues.announce(names))
        return str(answer.decode())

    def read(self, field: str, *key: str) -> bytes | None:
        """One field of a hash."""
        connection = self.connection
        value: bytes | None = connection.call(
            lambda: connection.redis.hget(connection.key(*key), field)
        )
        return value

    def command(self, name: str, key: tuple[str, ...], *arguments: str | int) -> list[bytes]:
        """A reading command that answers with a list."""
        connection = self.connection
        method = getattr(connection.redis, name)
        return list(connection.call(lambda: method(connection.key(*key), *arguments)))

    def put_model(self, name: str, data: bytes) -> None:
        """Store a model under its content hash, unless it is there."""
        starts, view = range(0, len(data), _MODEL_CHUNK), memoryview(data)
        while not self.read("chunks", "model", name):  # Again, if Redis lost some on the way.
            for number, start in enumerate(starts):
                self.do("upload", name, number, len(starts), view[start : start + _MODEL_CHUNK])

    def get_model(self, name: str) -> bytes:
        """A stored model's bytes."""
        data = io.BytesIO()
        for number in range(int(self.read("chunks", "model", name) or 1)):
            if not data.write(self.read(str(number), "model", name) or b""):
                raise RunError("the run's model is no longer in Redis; submit the run again")
        return data.getvalue()
