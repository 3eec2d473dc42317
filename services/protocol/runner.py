"""The one interface to the two ways of running a route: on this machine, or on workers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from .messages import Result
from .plan import Plan
from .sources import Source

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers


class Runner(Protocol):
    """Gives the same results as any other runner."""

    def results(
        self, plan: Plan, scorers: "Scorers", source: Source, follow: bool
    ) -> AbstractContextManager[Iterator[Result]]:
        """Run a plan from start to end. The batches' results come in order, and with `follow`
        each as soon as it can, even while the input is silent."""
