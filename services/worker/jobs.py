"""RQ's jobs as our workers read them: JSON only, and no function but a stage's."""

import re
from collections.abc import Callable
from typing import Any

import orjson
import rq

from ..protocol.stages import STAGES, job_name

_TASK = re.compile(r"[0-9a-f]+(?:-[0-9]+){3}")
_FIELDS = frozenset(
    b"data origin description status created_at enqueued_at timeout retries_left "
    b"enqueue_at_front_on_retry".split()
)
"""Callbacks and webhooks, which are not among these, would bypass the serializer."""
_MOST_BYTES = 1000


class Refused(Exception):
    """A job that is not ours."""


class Job(rq.job.Job):
    """A worker gives it a `performer`, which is called with its task. The name of its function is
    only compared, and never imported."""

    performer: Callable[[str], None]

    def restore(self, raw_data: Any) -> None:
        kept = {n: v for n, v in raw_data.items() if n in _FIELDS and len(v) <= _MOST_BYTES}
        super().restore(kept)
        self.result_ttl, self.failure_ttl = 0, 60

    @property
    def task(self) -> str:
        """The one that it stands for."""
        try:
            function, instance, arguments, keywords = orjson.loads(self.data)
        except (ValueError, TypeError):
            raise Refused(
                "its data is not one of our JSON jobs (a pickle is never loaded)"
            ) from None
        if function not in map(job_name, STAGES) or instance or keywords:
            raise Refused(f"it names the function {function!r}, which is no stage's job")
        match arguments:
            case [str(task)] if _TASK.fullmatch(task):
                return task
        raise Refused(f"its arguments are unknown: {arguments!r}")

    @property
    def func(self) -> Callable[..., None]:
        return self.performer


def queue(name: str, connection: Any) -> rq.Queue:
    """One whose jobs are read so. RQ's default serializer is pickle."""
    return rq.Queue(name, connection, serializer=orjson, job_class=Job)
