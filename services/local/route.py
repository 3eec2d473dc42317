"""One batch through a whole route in this process, with no message encoded."""

from tds.pipeline.data import Batch, Outcome
from tds.pipeline.run import run_stages
from tds.scoring.scorers import Scorers
from tds.trees.errors import ScorerError, TdsError, describe_error

from ..protocol.messages import Result
from ..protocol.plan import Plan
from ..protocol.writing import write_outcome


def run_route(batch: Batch, plan: Plan, scorers: Scorers) -> Result:
    """A batch's result."""
    return write_outcome(outcome_of(batch, plan, scorers), plan)


def outcome_of(batch: Batch, plan: Plan, scorers: Scorers) -> Outcome:
    """An error that is not ours, such as a plug-in's, is given with the batch's place."""
    outputs = run_stages(batch, plan, scorers)
    for stage in plan.route:
        try:
            output = next(outputs)
        except (TdsError, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:  # sys.exit too
            first = batch.lists[0]
            raise ScorerError(
                f"the {stage} failed in the batch that starts at {first.source}:{first.line}: "
                f"{describe_error(error)}"
            ) from error
    assert isinstance(output, Outcome)
    return output
