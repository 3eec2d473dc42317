"""The one module that uses RQ: its queues, under our key prefix, with JSON jobs that are our own.

RQ holds a list and a job record for each batch that waits at a stage. Its workers are not used:
their leases last as long as a job's timeout, are swept rarely and under a lock, and do not survive
a restart of Redis.
"""

import re
import zlib
from typing import Any, NamedTuple

import orjson
import redis
import rq

from ..protocol.stages import STAGES, job_name
from .connection import Connection, is_out_of_memory

JOB_VERSION = 1
_TASK = re.compile(r"[0-9a-f]+(?:-[0-9]+){3}")
_HOOKS = (b"success_callback_name", b"failure_callback_name", b"stopped_callback_name", b"webhooks")
_MAX_JOB_BYTES = 1000
_OWN_QUEUE_SECONDS = 600
"""Nobody pops a run's own queue once the run has ended, so a late job there must expire."""
_JOB_SECONDS = 7 * 24 * 3600
"""A job's record can outlive its task, so it expires too. The sweep announces a lost one again."""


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
            """Each stage's, and those of single runs. RQ's index of them is not kept."""
            start = cls.redis_queue_namespace_prefix
            own = {key[len(start) :].decode() for key in connection.scan_iter(f"{start}*.*", 1000)}
            names = [*STAGES, *sorted(own)]
            return [cls(name, connection, serializer=_JsonSerializer) for name in names]

        def get_redis_server_version(self) -> tuple[int, int, int]:
            """Asking would need INFO, which an ACL user may lack. We need 6.2 anyway."""
            return 6, 2, 0

    return Queue


class Popped(NamedTuple):
    """A job that announces a task, or with a `refusal` one that is not ours."""

    id: bytes
    stage: str
    task: str
    refusal: str


def _refusal(fields: dict[bytes, bytes], task: str, stage: str) -> str:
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
    if arguments != [JOB_VERSION, task] or not _TASK.fullmatch(task):
        return f"its message version or arguments are unknown: {arguments!r}"
    return ""


class Queues:
    """One RQ queue for each stage, and one more for each run that only some of its workers can
    serve, named `stage.run`."""

    def __init__(self, connection: Connection) -> None:
        self._redis, self._class = connection.redis, queue_class(connection.prefix)
        self._jobs = connection.key("rq:job:").encode()

    def announce(self, tasks: list[tuple[str, str]]) -> None:
        """Enqueue a job for each task in its queue. A job only wakes a worker that waits, so a
        full Redis can do without."""
        with self._redis.pipeline() as pipeline:
            for task, name in tasks:
                stage, _, run = name.partition(".")
                queue = self._class(name, self._redis, serializer=_JsonSerializer)
                job = queue.create_job(
                    job_name(stage), args=(JOB_VERSION, task), job_id=f"{task}-{stage}"
                )
                queue.enqueue_job(job, pipeline=pipeline)
                pipeline.expire(job.key, _JOB_SECONDS)
                for key in (queue.key, job.key) if run else ():
                    pipeline.expire(key, _OWN_QUEUE_SECONDS)
            pipeline.delete(self._class.redis_queues_keys)
            try:
                pipeline.execute()
            except redis.RedisError as error:
                if not is_out_of_memory(error):
                    raise

    def pop(self, queues: list[str], seconds: float) -> Popped | None:
        """Wait for a job in any of some queues. One that is then lost is announced again."""
        start = self._class.redis_queue_namespace_prefix
        popped = self._redis.blpop([start + name for name in queues], seconds)
        if popped is None:
            return None
        stage = popped[0].decode().removeprefix(start).partition(".")[0]
        task = popped[1].decode(errors="replace").removesuffix(f"-{stage}")
        fields = self._redis.pipeline(False).hgetall(self._jobs + popped[1]).execute(False)[0]
        if not fields:
            return None
        own = fields if isinstance(fields, dict) and task.encode() != popped[1] else {}
        if refusal := _refusal(own, task, stage):
            self._redis.delete(self._jobs + popped[1])
        return Popped(popped[1], stage, task, refusal)
