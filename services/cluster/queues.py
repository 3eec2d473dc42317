"""The one module that uses RQ: its queues, under our key prefix, with JSON jobs that are our own.

RQ holds a list and a job record for each batch that waits at a stage. Its workers are not used:
their leases last as long as a job's timeout, are swept rarely and under a lock, and do not survive
a restart of Redis.
"""

import re
import zlib
from typing import Any, NamedTuple

import orjson
import rq

from ..protocol.stages import STAGES, job_name
from .connection import Connection

JOB_VERSION = 1
_FLIGHT = re.compile(r"[0-9a-f]+(?:-[0-9]+){3}")
_HOOKS = (b"success_callback_name", b"failure_callback_name", b"stopped_callback_name", b"webhooks")
_MAX_JOB_BYTES = 1000


class _JsonSerializer:
    """RQ's default is pickle."""

    dumps = staticmethod(orjson.dumps)
    loads = staticmethod(orjson.loads)


def queue_class(prefix: str) -> type[rq.Queue]:
    """RQ's queue, with its keys and those of its jobs under a prefix."""

    class Job(rq.job.Job):
        redis_job_namespace_prefix = f"{prefix}:rq:job:"

    class Queue(rq.Queue):
        redis_queue_namespace_prefix = f"{prefix}:rq:queue:"
        redis_queues_keys = f"{prefix}:rq:queues"
        job_class = Job

        @classmethod
        def all(cls, connection: Any, *_: Any, **__: Any) -> list[rq.Queue]:
            """The queues are fixed, so RQ's index of them is not kept."""
            return [cls(stage, connection, serializer=_JsonSerializer) for stage in STAGES]

        def get_redis_server_version(self) -> tuple[int, int, int]:
            """Asking would need INFO, which an ACL user may lack. BLMOVE needs 6.2 anyway."""
            return 6, 2, 0

    return Queue


class Popped(NamedTuple):
    """A job that announces a flight, or with a `refusal` one that is not ours."""

    id: bytes
    flight: str
    refusal: str


def _refusal(fields: dict[bytes, bytes], flight: str, stage: str) -> str:
    """The record is read here, since RQ would load what it names."""
    try:
        text = zlib.decompressobj().decompress(fields[b"data"], _MAX_JOB_BYTES)
        function, instance, arguments, keywords = orjson.loads(text)
    except (KeyError, ValueError, TypeError, zlib.error):
        return "its data is not one of our JSON jobs (a pickle is never loaded)"
    if any(fields.get(hook) for hook in _HOOKS):
        return "it has a callback or a webhook"
    if function != job_name(stage) or instance or keywords:
        return f"it names the function {function!r}, which is not this stage's job"
    if arguments != [JOB_VERSION, flight] or not _FLIGHT.fullmatch(flight):
        return f"its message version or arguments are unknown: {arguments!r}"
    return ""


class Queues:
    """One RQ queue for each stage."""

    def __init__(self, connection: Connection) -> None:
        self._redis, self._class = connection.redis, queue_class(connection.prefix)
        self._of = {queue.name: queue for queue in self._class.all(connection.redis)}
        self._jobs = connection.key("rq:job:").encode()

    def announce(self, flights: list[tuple[str, str]]) -> None:
        """Enqueue a job for each flight at its stage. A later release's stage is left to it."""
        with self._redis.pipeline() as pipeline:
            for flight, stage in flights:
                if (queue := self._of.get(stage)) is not None:
                    job = queue.create_job(
                        job_name(stage), args=(JOB_VERSION, flight), job_id=f"{flight}-{stage}"
                    )
                    queue.enqueue_job(job, pipeline=pipeline)
            pipeline.delete(self._class.redis_queues_keys)
            pipeline.execute()

    def pop(self, stage: str, seconds: int) -> Popped | None:
        """Wait for a job. It stays in RQ's intermediate queue until it is claimed or discarded."""
        try:
            popped: Any = self._class.lmove(self._redis, self._of[stage].key, seconds)
        except rq.exceptions.DequeueTimeout:
            return None
        job = Popped(popped[1], popped[1].decode(errors="replace").removesuffix(f"-{stage}"), "")
        fields = self._redis.pipeline(False).hgetall(self._jobs + job.id).execute(False)[0]
        if not fields:
            self.discard(stage, job)
            return None
        own = fields if isinstance(fields, dict) and job.flight.encode() != job.id else {}
        return job._replace(refusal=_refusal(own, job.flight, stage))

    def discard(self, stage: str, job: Popped) -> None:
        """Remove every trace of a popped job."""
        self._redis.lrem(self._of[stage].intermediate_queue_key, 0, job.id)
        if job.refusal:
            self._redis.delete(self._jobs + job.id)
