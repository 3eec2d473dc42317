"""The converter's job."""

from tds.pipeline.converter import convert
from tds.pipeline.data import Converted, Parsed

from ..worker.tasks import Task


def run(task: Task) -> Converted:
    """The parser's lists, or the submitted ones, as a packed forest."""
    return convert(task.message(Parsed) if task.plan.is_text else task.batch, task.plan)
