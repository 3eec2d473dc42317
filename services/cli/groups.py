"""Groups of options as one parameter of a command.

A parameter whose type is a dataclass of options stands for a flag for each field, with the field's
default. `Annotated[Group, Without("a", "b")]` leaves some out.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Annotated, Any, get_args, get_origin

from tds.core.errors import TdsError

from . import options as o

_FLAGS = {
    "model": o.ModelPath, "scorer": o.Scorer, "k": o.Depth, "aim": o.Aim, "fuse": o.Fuse,
    "device": o.Device, "options": o.Options, "files": o.Files,
    "format": o.Format, "log_base": o.LogBase, "keep_order": o.KeepOrder,
    "tokenized": o.Tokenized, "line_breaks": o.LineBreaks, "input_format": o.InputFormat,
    "text_field": o.TextField, "encoding": o.Encoding, "skip_bad": o.SkipBad, "suffix": o.Suffix,
    "output": o.Output, "report": o.ReportPath, "ranked": o.RankedPath, "lists": o.ListsPath,
    "jobs": o.Jobs, "batch_size": o.BatchSize, "redis": o.Redis, "prefix": o.Prefix,
    "name": o.Name, "keep": o.Keep, "budget": o.Budget, "deadline": o.Deadline,
    "runtime": o.Runtime,
}  # fmt: skip
"""The flag for each field of any group."""


class Without:
    """The fields of a group that a command has no flag for."""

    def __init__(self, *names: str) -> None:
        self.names = names


def key_values(items: list[str] | None) -> dict[str, str]:
    """What `--option` or `--file` gave."""
    for item in items or ():
        if item.find("=") < 1:
            raise TdsError(f"--option and --file take a key, = and a value, and not {item!r}")
    return dict(item.split("=", 1) for item in items or ())


def _plain(name: str, value: Any) -> Any:
    if name in ("options", "files"):
        return key_values(value)
    return value.value if isinstance(value, Enum) else value


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it, with a parameter for each flag."""
    flat: list[inspect.Parameter] = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        annotated = get_origin(parameter.annotation) is Annotated
        group, without = (
            get_args(parameter.annotation)[:2] if annotated else (parameter.annotation, Without())
        )
        if not is_dataclass(group):
            flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        own = [each for each in fields(group) if each.name not in without.names]
        groups[name] = group, [each.name for each in own]
        flat += [
            inspect.Parameter(
                each.name,
                parameter.KEYWORD_ONLY,
                default=each.default,
                annotation=_FLAGS[each.name],
            )
            for each in own
        ]

    @functools.wraps(command)
    def flattened(**given: Any) -> None:
        grouped = {
            name: group(**{field: _plain(field, given.pop(field)) for field in names})
            for name, (group, names) in groups.items()
        }
        command(**{name: _plain("", value) for name, value in given.items()}, **grouped)

    flattened.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    flattened.__annotations__ = {each.name: each.annotation for each in flat}
    return flattened
