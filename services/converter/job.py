"""The converter's job."""

from tds.batch.tables import Tables

from ..protocol.messages import Converted
from ..protocol.task import Task


def run(task: Task) -> Converted:
    """Read and convert each distinct phrase of each list once."""
    return Converted(Tables.from_lists(task.batch().lists))
