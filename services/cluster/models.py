"""Models on their way out of Redis, and the few that a worker keeps in memory."""

import io
from collections import OrderedDict
from collections.abc import Callable
from typing import TYPE_CHECKING

import orjson

from ..protocol.plan import Plan
from .store import Store

if TYPE_CHECKING:
    from tds.scoring.model import Model
    from tds.scoring.scorers import Scorers

_MOST_STARTED = 16
_GROWTH = 3
"""A loaded model, with its look-up tables, takes about so many times its stored bytes."""


def read_run_model(store: Store, plan: Plan, with_weights: bool) -> tuple["Model", int]:
    """The model that a plan names, and its stored size. Only the stage that runs its encoder needs
    the weights."""
    from tds.scoring.model import Model
    from tds.scoring.model_file import read_model

    data = store.get_model(plan.model)
    blobs = {name: store.get_model(name) for name in plan.weights if with_weights}
    contents = read_model(io.BytesIO(data), f"model {plan.model}", plan.device, blobs)
    return Model(contents), len(data) + sum(map(len, blobs.values()))


class ModelCache:
    """The models that were used last, in about `limit` bytes, but never without the very last.
    `on_load` hears of each one that is read from Redis."""

    def __init__(self, store: Store, on_load: Callable[[str], None], limit: int) -> None:
        self._store, self._on_load, self._limit = store, on_load, limit
        self._kept: OrderedDict[tuple[str, str, bool], tuple[Model, int]] = OrderedDict()
        self._started: dict[tuple[Model | None, bytes], Scorers] = {}

    @property
    def names(self) -> str:
        """The hashes of the models that are here."""
        return " ".join(name for name, _, _ in self._kept)

    def scorers(self, plan: Plan, stage: str) -> "Scorers":
        """A plan's model, with its plug-ins as the plan sets them up."""
        from tds.scoring.plugin_setup import PluginSetup
        from tds.scoring.scorers import Scorers

        model = self._model(plan, stage == "parser" or not plan.is_text) if plan.model else None
        key = model, orjson.dumps([plan.options, plan.files])
        if key not in self._started:
            if len(self._started) == _MOST_STARTED:
                del self._started[next(iter(self._started))]
            files = {name: self._store.get_model(digest) for name, digest in plan.files.items()}
            self._started[key] = Scorers(model, PluginSetup(plan.options, files))
        return self._started[key]

    def _model(self, plan: Plan, with_weights: bool) -> "Model":
        key = plan.model, plan.device, with_weights
        if key not in self._kept:
            self._kept[key] = read_run_model(self._store, plan, with_weights)
            self._on_load(plan.model)
        self._kept.move_to_end(key)
        while (
            len(self._kept) > 1 and _GROWTH * sum(n for _, n in self._kept.values()) > self._limit
        ):
            dropped = self._kept.popitem(last=False)[1][0]
            self._started = {k: each for k, each in self._started.items() if k[0] is not dropped}
        return self._kept[key][0]
