"""The rows of tables, and their fields."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson

from tds.core.errors import InputError

Row = dict[str, Any]


HOLDING, FACT = "holding", "fact"


def holding(row: Row) -> str:
    """`fact`, or else all that keeps a proposition from being one, as in `reported negated`."""
    status, modal = row["status"], row["modal"]
    own = [status] if status and status != "asserted" else []
    own += ["negated"] if row["negated"] else []
    own += [modal] if modal else ["future"] if row["tense"] == "future" else []
    return " ".join(own) or FACT


def document_fields(source: str | None, meta: Any, taken: Iterable[str] = ()) -> Row:
    """Its source and its record's fields. One whose name is taken gets `meta.` before it."""
    own = meta if isinstance(meta, Mapping) else {} if meta is None else {"meta": meta}
    named = {f"meta.{k}" if k == "source" or k in taken else k: v for k, v in own.items()}
    return {"source": source, **named}


def field_value(row: Row, name: str) -> object:
    """A row's field as something to group by. A record's own `source` comes before its file, which
    is also `file`, in the `folder`."""
    if type(value := row.get(name)) is str and name != "source":
        return value
    if (
        name == HOLDING
        and name not in row
        and row.keys() >= {"status", "modal", "negated", "tense"}
    ):
        return holding(row)
    if name in ("file", "folder") and name not in row:
        return row["source"] if name == "file" else os.path.dirname(row["source"] or "") or "."
    value = row.get("meta.source" if name == "source" and "meta.source" in row else name)
    if not isinstance(value, list | dict | bool):
        return value
    return None if value == [] else orjson.dumps(value).decode()


def grouping_by(name: str) -> Callable[[Row], object]:
    """What gives each row's group. A CSV's `"7"` and a workbook's `7` are one."""
    first: dict[str, object] = {}

    def group_of(row: Row) -> object:
        value = field_value(row, name)
        return None if value is None else first.setdefault(str(value), value)

    return group_of


def no_such_field(name: str, row: Row) -> InputError:
    """The error for one that no row has."""
    names = ", ".join(["folder", *row])
    return InputError(f"nothing has the field {name!r}; the first has {names}")
