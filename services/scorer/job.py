"""The scorer as a job, with the few models that it used last kept in memory."""

from collections import OrderedDict

from tds.scoring.model import model_from_bytes
from tds.scoring.scorers import Scorers

from ..cluster.tasks import Outcome, Task
from ..protocol.messages import decode_tables
from .stage import score_batch

_CACHED_MODELS = 3
_cache: OrderedDict[str, Scorers] = OrderedDict()


def run(task: Task) -> Outcome:
    """Score the converter's message."""
    tables = decode_tables(task.message)
    return Outcome(score_batch(tables, task.plan, _scorers(task)).encode(), tables.candidates)


def _scorers(task: Task) -> Scorers:
    name = task.plan.model
    if name not in _cache:
        if len(_cache) == _CACHED_MODELS:
            _cache.popitem(last=False)
        _cache[name] = Scorers(model_from_bytes(task.model(), f"model {name}") if name else None)
    _cache.move_to_end(name)
    return _cache[name]
