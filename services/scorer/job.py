"""The scorer's job."""

from tds.pipeline.data import Converted, Ranking
from tds.pipeline.scorer import score

from ..worker.tasks import Task


def run(task: Task) -> Ranking:
    """A choice for each sentence. The input is fetched only to place an error."""
    return score(task.message(Converted), task.plan, task.scorers(), lambda: task.batch.lists)
