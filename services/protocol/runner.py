"""The one interface to the two ways of running a route: on this machine, or on workers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from .batching import Source
from .messages import Result
from .plan import Plan

if TYPE_CHECKING:
    from tds.scoring.model import Model


class Runner(Protocol):
    """Gives the same results as any other runner."""

    def results(
        self, plan: Plan, model: "Model | None", source: Source
    ) -> AbstractContextManager[Iterator[Result]]:
        """Run a plan from start to end. The batches' results come in order."""
