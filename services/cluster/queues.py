"""RQ's queues under our key prefix, with jobs that are JSON and can only be our own."""

import re
import zlib
from typing import Any

import orjson
import rq
from rq.job import Job

from ..protocol.messages import VERSION
from ..protocol.plan import STAGES
from .connection import Connection

_FLIGHT = re.compile(r"[0-9a-f]+(?:-[0-9]+){3}")
_HOOKS = (b"success_callback_name", b"failure_callback_name", b"stopped_callback_name", b"webhooks")
_MAX_JOB_BYTES = 1000


class JsonSerializer:
    """RQ's default is pickle."""

    dumps = staticmethod(orjson.dumps)
    loads = staticmethod(orjson.loads)


def job_function(stage: str) -> str:
    """The only function that a stage's jobs may name."""
    return f"tds_services.{stage}.job.run"


class StageJob(Job):
    """A job announces one flight at one stage. Restoring it imports and runs nothing.

    `refusal` says why the job is not ours, if it is not.
    """

    flight = ""
    refusal = ""

    def restore(self, raw_data: dict[bytes, bytes]) -> None:
        self.refusal = self._check(raw_data)

    def _check(self, fields: dict[bytes, bytes]) -> str:
        try:
            text = zlib.decompressobj().decompress(fields[b"data"], _MAX_JOB_BYTES)
            function, instance, arguments, keywords = orjson.loads(text)
        except (KeyError, ValueError, TypeError, zlib.error):
            return "its data is not one of our JSON jobs (a pickle is never loaded)"
        flight, _, stage = self.id.rpartition("-")
        if any(fields.get(hook) for hook in _HOOKS):
            return "it has a callback or a webhook"
        if function != job_function(stage) or instance or keywords:
            return f"it names the function {function!r}, which is not this stage's job"
        if arguments != [VERSION, flight] or not _FLIGHT.fullmatch(flight):
            return f"its message version or arguments are unknown: {arguments!r}"
        self.flight = flight
        return ""


class Queues:
    """One RQ queue for each stage."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.job_class: type[StageJob] = type(
            "PrefixedJob", (StageJob,), {"redis_job_namespace_prefix": connection.key("rq:job:")}
        )
        self.queue_class: type[rq.Queue] = type(
            "PrefixedQueue",
            (rq.Queue,),
            {
                "redis_queue_namespace_prefix": connection.key("rq:queue:"),
                # The three queues are fixed, so RQ's index of them is not kept.
                "redis_queues_keys": connection.key("rq:queues"),
                "job_class": self.job_class,
                # Asking would need INFO, which an ACL user may lack. BLMOVE needs 6.2 anyway.
                "get_redis_server_version": lambda _: (6, 2, 0),
            },
        )
        self.of = {
            stage: self.queue_class(stage, connection.redis, serializer=JsonSerializer)
            for stage in STAGES
        }

    def announce(self, flights: list[tuple[str, str]]) -> None:
        """Enqueue a job for each flight at its stage."""
        with self._connection.redis.pipeline() as pipeline:
            for flight, stage in flights:
                queue = self.of[stage]
                job = queue.create_job(
                    job_function(stage), args=(VERSION, flight), job_id=f"{flight}-{stage}"
                )
                queue.enqueue_job(job, pipeline=pipeline)
            pipeline.delete(self.queue_class.redis_queues_keys)
            pipeline.execute()

    def pop(self, stage: str, seconds: int) -> StageJob | None:
        """Wait for a job. It stays in RQ's intermediate queue until it is claimed or discarded."""
        queue = self.of[stage]
        try:
            popped: Any = queue.lmove(self._connection.redis, queue.key, seconds)
        except rq.exceptions.DequeueTimeout:
            return None
        job = self.job_class(connection=self._connection.redis, serializer=JsonSerializer)
        job._id = popped[1].decode(errors="surrogateescape")
        fields = self._connection.redis.pipeline(False).hgetall(self._key(job)).execute(False)[0]
        if not fields:
            self.discard(stage, job)
            return None
        job.restore(fields if isinstance(fields, dict) else {})
        if not job.refusal and job.id != f"{job.flight}-{stage}":
            job.refusal = "it is another stage's job"
        return job

    def discard(self, stage: str, job: StageJob) -> None:
        """Remove every trace of a popped job."""
        name = job.id.encode(errors="surrogateescape")
        self._connection.redis.lrem(self.of[stage].intermediate_queue_key, 0, name)
        if job.refusal:
            self._connection.redis.delete(self._key(job))

    def _key(self, job: StageJob) -> bytes:
        return str(job.key).encode(errors="surrogateescape")
