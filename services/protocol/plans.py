"""A plan as a run holds it."""

from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any

import orjson

from tds.pipeline.plan import Plan
from tds.questions.kinds import Question

from .migration import todays_plan


@dataclass(frozen=True)
class RunPlan:
    """`model` and `weights` are the content hashes under which workers find the model and its
    encoder's graphs. The plug-ins get the `options`, and the `files` under these hashes."""

    plan: Plan
    model: str = ""
    weights: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    @staticmethod
    @lru_cache(maxsize=64)
    def of(text: str | bytes) -> "RunPlan":
        """From its JSON."""
        record = todays_plan(orjson.loads(text))
        own = _known(Plan, record["plan"])
        own["question"] = own.get("question") and Question.of(own["question"])
        record["plan"] = Plan(**own)
        return RunPlan(**_known(RunPlan, record))


def _known(kind: Any, record: dict[str, Any]) -> dict[str, Any]:
    own = {each.name: record[each.name] for each in fields(kind) if each.name in record}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in own.items()}
