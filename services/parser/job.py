"""The parser's job."""

from tds.pipeline.data import Parsed
from tds.pipeline.parser import parse

from ..worker.tasks import Task


def run(task: Task) -> Parsed:
    """Each sentence's k best trees."""
    return parse(task.batch, task.plan, task.scorers())
