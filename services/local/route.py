"""One batch through a whole route in this process, with no message encoded."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tds.trees.errors import ScorerError, TdsError, describe_error

from ..protocol.messages import Batch, Message, Result
from ..protocol.plan import Plan
from ..protocol.task import M, load_job

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers


@dataclass
class _LocalTask:
    plan: Plan
    _batch: Batch
    _scorers: "Scorers"
    latest: Message

    def batch(self) -> Batch:
        return self._batch

    def message(self, kind: type[M]) -> M:
        assert isinstance(self.latest, kind)
        return self.latest

    def scorers(self) -> "Scorers":
        return self._scorers


def run_route(batch: Batch, plan: Plan, scorers: "Scorers") -> Result:
    """The last stage's message."""
    *_, result = route_messages(batch, plan, scorers)
    assert isinstance(result, Result)
    return result


def route_messages(batch: Batch, plan: Plan, scorers: "Scorers") -> Iterator[Message]:
    """An error that is not ours, such as a plug-in's, is given with the batch's place."""
    task = _LocalTask(plan, batch, scorers, batch)
    for stage in plan.route:
        try:
            task.latest = load_job(stage)(task)
        except (TdsError, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:  # sys.exit too
            first = batch.lists[0]
            raise ScorerError(
                f"the {stage} failed in the batch that starts at {first.source}:{first.line}: "
                f"{describe_error(error)}"
            ) from error
        yield task.latest
