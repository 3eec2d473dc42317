"""Models on their way into Redis and out of it, and the few that a worker keeps in memory."""

import io
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import orjson

from tds.core.errors import ScorerError
from tds.pipeline.plan import Plan

from .plans import RunPlan
from .store import Store

if TYPE_CHECKING:
    from tds.ranking.scoring.model import Model
    from tds.ranking.scoring.scorers import Scorers

_MOST_STARTED = 16
_GROWTH = 3
"""A loaded model, with its look-up tables, takes about so many times its stored bytes."""


@lru_cache(maxsize=2)
def _pieces(model: "Model", scorers: tuple[str, ...]) -> dict[str, bytes]:
    """By their hashes: as much of a model as some scorers use, and then its large weights. Those go
    apart, so that a retuned model does not send them again."""
    from tds.ranking.scoring.archive import content_hash
    from tds.ranking.scoring.model import contents_of
    from tds.ranking.scoring.model_file import model_in_pieces

    data, blobs = model_in_pieces(contents_of(model).only_for(scorers))
    return {content_hash(data): data} | {blob.name: blob.data or b"" for blob in blobs}


def shipped(plan: Plan, scorers: "Scorers") -> tuple[RunPlan, dict[str, bytes]]:
    """A plan as a run holds it, and all that it names, by hash."""
    from tds.ranking.scoring.archive import content_hash
    from tds.ranking.scoring.plugins import names_a_class

    if named := list(filter(names_a_class, scorers.plugin_names(plan.scorers))):
        raise ScorerError(
            f"{named[0]} names code, which never goes to workers; run it without --redis, or "
            "install it on them as a plug-in and give that name"
        )
    used, setup = (*plan.scorers, *["parse"] * plan.is_text), scorers.setup
    pieces = _pieces(scorers.model, used) if scorers.model else {}
    (model, *weights), hashes = pieces or [""], {n: content_hash(d) for n, d in setup.files.items()}
    own = RunPlan(plan, model, tuple(weights), dict(setup.options), hashes)
    return own, pieces | {hashes[name]: data for name, data in setup.files.items()}


def has_model(store: Store, own: RunPlan, model: "Model") -> bool:
    """Whether it is a run's. The same model has other bytes in another version of its file."""
    used = (*own.plan.scorers, *["parse"] * own.plan.is_text)
    if (digest := next(iter(_pieces(model, used)))) == own.model or not own.model:
        return digest == own.model
    return digest in _pieces(read_run_model(store, own, False)[0], used)


def read_run_model(store: Store, plan: RunPlan, with_weights: bool) -> tuple["Model", int]:
    """The model that a plan names, and its stored size. Only the stage that runs its encoder needs
    the weights."""
    from tds.ranking.scoring.model import Model
    from tds.ranking.scoring.model_file import read_model

    data = store.get_model(plan.model)
    blobs = {name: store.get_model(name) for name in plan.weights if with_weights}
    contents = read_model(io.BytesIO(data), f"model {plan.model}", plan.plan.device, blobs)
    return Model(contents), len(data) + sum(map(len, blobs.values()))


class ModelCache:
    """The models that were used last, in about `limit` bytes, but never without the very last.
    `on_load` hears of each one that is read from Redis."""

    def __init__(self, store: Store, on_load: Callable[[str], None], limit: int) -> None:
        self._store, self._on_load, self._limit = store, on_load, limit
        self._kept: OrderedDict[tuple[str, str, bool], tuple[Model, int]] = OrderedDict()
        self._started: dict[tuple[Model | None, bytes], Scorers] = {}

    def scorers(self, plan: RunPlan, with_weights: bool) -> "Scorers":
        """A plan's model, with its plug-ins as the plan sets them up."""
        from tds.ranking.scoring.plugin_setup import PluginSetup
        from tds.ranking.scoring.scorers import Scorers

        model = self._model(plan, with_weights) if plan.model else None
        key = model, orjson.dumps([plan.options, plan.files])
        if key not in self._started:
            if len(self._started) == _MOST_STARTED:
                del self._started[next(iter(self._started))]
            files = {name: self._store.get_model(digest) for name, digest in plan.files.items()}
            self._started[key] = Scorers(model, PluginSetup(plan.options, files))
        return self._started[key]

    def _model(self, plan: RunPlan, with_weights: bool) -> "Model":
        key = plan.model, plan.plan.device, with_weights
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
