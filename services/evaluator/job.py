"""The evaluator's job."""

from tds.pipeline.data import Ranking
from tds.pipeline.evaluator import evaluate
from tds.pipeline.writing import write_outcome

from ..protocol.messages import Written
from ..worker.tasks import Task


def run(task: Task) -> Written:
    """The chosen trees and their counts, written as the plan asks."""
    outcome = evaluate(task.message(Ranking), task.batch, task.plan)
    return Written(write_outcome(outcome, task.plan))
