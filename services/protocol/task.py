"""What a stage's job is given. A job's `run` hands a task to that stage of `tds.pipeline`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from tds.pipeline.data import Batch
from tds.pipeline.plan import Plan

from .messages import M, Message
from .stages import job_name

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers


class Task(Protocol):
    """One batch at one stage, on a worker."""

    @property
    def plan(self) -> Plan:
        """What the run asks for."""

    @property
    def batch(self) -> Batch:
        """The sentences as they were submitted."""

    def message(self, kind: type[M]) -> M:
        """What the stage before made of them."""

    def scorers(self) -> "Scorers":
        """The run's model and plug-ins."""


Job = Callable[[Task], Message]


def load_job(stage: str) -> Job:
    """A stage's job. A process imports only the stages that it runs."""
    module, _, name = job_name(stage).rpartition(".")
    job: Job = getattr(import_module(module), name)
    return job
