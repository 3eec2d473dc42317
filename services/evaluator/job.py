"""The evaluator as a job."""

from ..cluster.tasks import Outcome, Task
from ..protocol.messages import Ranking
from .stage import evaluate_batch


def run(task: Task) -> Outcome:
    """Evaluate the scorer's message. The trees' text and the gold come from the run's input."""
    result = evaluate_batch(Ranking.decode(task.message), task.batch(), task.plan)
    return Outcome(result.encode(), result.candidates, [n for row in result.counts for n in row])
