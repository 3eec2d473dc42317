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


def read_run_model(store: Store, plan: Plan, with_weights: bool) -> "Model":
    """The model that a plan names. Only the stage that runs its encoder needs the weights."""
    from tds.scoring.model import Model
    from tds.scoring.model_file import read_model

    file = io.BytesIO(store.get_model(plan.model))
    blobs = {name: store.get_model(name) for name in plan.weights if with_weights}
    return Model(read_model(file, f"model {plan.model}", plan.device, blobs))


class ModelCache:
    """The models that were used last. `on_load` hears of each one that is read from Redis."""

    def __init__(self, store: Store, on_load: Callable[[str], None]) -> None:
        self._store, self._on_load = store, on_load
        self._kept: OrderedDict[tuple[str, str, bool], Scorers] = OrderedDict()

    def scorers(self, plan: Plan, stage: str) -> "Scorers":
        """A plan's model, with its plug-ins."""
        from tds.scoring.scorers import Scorers

        with_weights = stage == "parser" or not plan.is_text
        key = plan.model, plan.device, with_weights
        if key not in self._kept:
            if len(self._kept) == _CACHED_MODELS:
                self._kept.popitem(last=False)
            model = read_run_model(self._store, plan, with_weights) if plan.model else None
            self._kept[key] = Scorers(model)
            if plan.model:
                self._on_load(plan.model)
        self._kept.move_to_end(key)
        return self._kept[key]
