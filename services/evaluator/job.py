"""The evaluator's job."""

from tds.pipeline.data import Ranking
from tds.pipeline.evaluator import evaluate

from ..protocol.messages import Result
from ..protocol.task import Task
from ..protocol.writing import write_outcome


def run(task: Task) -> Result:
    """The chosen trees and their counts, written as the plan asks."""
    return write_outcome(evaluate(task.message(Ranking), task.batch(), task.plan), task.plan)
