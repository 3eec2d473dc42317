"""The converter's job."""

from tds.batch.tables import Tables

from ..protocol.messages import Converted, Parsed
from ..protocol.task import Task


def run(task: Task) -> Converted:
    """Read and convert each distinct phrase of each list once."""
    if task.plan.is_text:
        parsed = task.message(Parsed)
        return Converted(Tables.from_lists(parsed.batch.lists), parsed.beliefs)
    return Converted(Tables.from_lists(task.batch().lists))
