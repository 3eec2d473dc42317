"""How a command's parameters become its flags.

A parameter's default is its `flag`. One with no default takes the shared flag of its name. One
whose type is a dataclass stands for a flag for each field, with the field's default.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from enum import Enum, StrEnum
from typing import Annotated, Any, NamedTuple

import typer

from tds.core.errors import TdsError


@dataclass(frozen=True)
class Flag:
    """`usage` is as the help shows it, such as `--model -m MODEL`. It may leave out a name that is
    the parameter's own. A number lies `within` two bounds, and a word may have to be `among` some.
    `kind` stands in for a type that a command line cannot give, and `more` goes to Typer."""

    usage: str
    help: str
    default: Any = None
    within: tuple[float | None, float | None] = (None, None)
    among: Sequence[str] = ()
    kind: Any = None
    is_argument: bool = False
    more: Mapping[str, Any] = field(default_factory=dict)

    def parameter(self, name: str, kind: Any) -> inspect.Parameter:
        """As Typer must see it."""
        names = [word for word in self.usage.split() if word[0] == "-"]
        metavar = " ".join(self.usage.split()[len(names) :]) or None
        how = {"metavar": metavar, "help": self.help or None, **self.more}
        how["min"], how["max"] = self.within
        kind = self.kind or kind
        if self.among:
            choice: Any = StrEnum("Choice", {word: word for word in self.among})  # type: ignore[misc]
            kind = list[choice] if self.is_argument else choice
        names = names or [f"--{name.replace('_', '-')}"]
        info = typer.Argument(**how) if self.is_argument else typer.Option(*names, **how)
        default = bool(self.default) if kind is bool else self.default
        place = inspect.Parameter.KEYWORD_ONLY
        return inspect.Parameter(name, place, default=default, annotation=Annotated[kind, info])


REQUIRED = inspect.Parameter.empty


def flag(usage: str, help: str, default: Any = None, **how: Any) -> Any:
    """A `Flag`, as a default that suits a parameter of any type."""
    own = {name: how.pop(name) for name in [*how] if name in Flag.__dataclass_fields__}
    return Flag(usage, help, default, **own, more=how)


def argument(usage: str, help: str, default: Any = REQUIRED, **how: Any) -> Any:
    """One that is given by its place."""
    return flag(usage, help, default, is_argument=True, **how)


def group(without: str = "", **own: Flag) -> Any:
    """The default of a dataclass that has no flag for some fields, or flags of its `own`."""
    return dict.fromkeys(without.split()) | own


class _KeyValue(NamedTuple):
    key: str
    value: str


def key_value(text: str) -> _KeyValue:
    """The parser of a flag that is repeated to give a mapping."""
    if text.find("=") < 1:
        raise TdsError(f"--option and --file take a key, = and a value, and not {text!r}")
    return _KeyValue(*text.split("=", 1))


def _plain(value: Any) -> Any:
    """A choice is its word, and keys with values are a mapping."""
    if isinstance(value, list) and value and isinstance(value[0], _KeyValue):
        return dict(value)
    return value.value if isinstance(value, Enum) else value


def with_flags(command: Callable[..., None], shared: Mapping[str, Flag]) -> Callable[..., None]:
    """The command with a parameter for each flag."""
    flat: list[inspect.Parameter] = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for name, each in inspect.signature(command).parameters.items():
        kind, given = each.annotation, None if each.default is REQUIRED else each.default
        if not is_dataclass(kind):
            flat.append((given or shared[name]).parameter(name, kind))
            continue
        flags = {**shared, **(given or {})}
        own = [part for part in fields(kind) if flags[part.name]]
        groups[name] = kind, [part.name for part in own]
        flat += [replace(flags[p.name], default=p.default).parameter(p.name, p.type) for p in own]

    @functools.wraps(command)
    def flattened(**given: Any) -> None:
        given = {name: _plain(value) for name, value in given.items()}
        for name, (kind, parts) in groups.items():
            given[name] = kind(**{p: v for p in parts if (v := given.pop(p)) is not None})
        command(**given)

    flattened.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    flattened.__annotations__ = {each.name: each.annotation for each in flat}
    return flattened
