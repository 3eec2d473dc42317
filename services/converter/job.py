"""The converter as a job."""

from ..cluster.tasks import Outcome, Task
from ..protocol.messages import encode_tables
from .stage import convert_batch


def run(task: Task) -> Outcome:
    """Convert the task's input."""
    tables = convert_batch(task.batch())
    return Outcome(encode_tables(tables), tables.candidates)
