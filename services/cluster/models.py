"""Models on their way out of Redis, and the few that a worker keeps in memory."""

import io
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..protocol.plan import Plan
from .store import Store

if TYPE_CHECKING:
    from tds.scoring.model import Model
    from tds.scoring.scorers import Scorers

_CACHED_MODELS = 3


def read_run_model(store: Store, plan: Plan) -> "Model":
    """The model that a plan names."""
    from tds.scoring.model import Model
    from tds.scoring.model_file import read_model

    return Model(read_model(io.BytesIO(store.get_model(plan.model)), f"model {plan.model}"))


class ModelCache:
    """The models that were used last. `on_load` hears of each one that is read from Redis."""

    def __init__(self, store: Store, on_load: Callable[[str], None]) -> None:
        self._store, self._on_load = store, on_load
        self._kept: OrderedDict[str, Scorers] = OrderedDict()

    def scorers(self, plan: Plan) -> "Scorers":
        """A plan's model, with its plug-ins."""
        from tds.scoring.scorers import Scorers

        if plan.model not in self._kept:
            if len(self._kept) == _CACHED_MODELS:
                self._kept.popitem(last=False)
            self._kept[plan.model] = Scorers(
                read_run_model(self._store, plan) if plan.model else None
            )
            if plan.model:
                self._on_load(plan.model)
        self._kept.move_to_end(plan.model)
        return self._kept[plan.model]
