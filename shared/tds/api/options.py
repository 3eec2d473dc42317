"""The keyword arguments that stand for a command's flags."""

import os
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeAlias, TypeVar

from tds.formats.files import StrPath

G = TypeVar("G")
Paths: TypeAlias = StrPath | Sequence[StrPath]


def paths_of(given: Paths | None) -> Sequence[StrPath]:
    """One path or many."""
    return [given] if isinstance(given, str | os.PathLike) else given or ()


def taken(group: type[G], options: dict[str, Any]) -> G:
    """A group of options, whose fields are taken out of some keyword arguments."""
    names = (each.name for each in fields(group))  # type: ignore[arg-type]
    return group(**{name: options.pop(name) for name in names if name in options})
