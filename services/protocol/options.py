"""The groups of options that the commands and the Python client share, with their defaults."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tds.formats.files import StrPath
from tds.formats.records import TextFileOptions
from tds.scoring.ready.catalogue import is_ready_name

from . import defaults

if TYPE_CHECKING:
    from tds.scoring.model import Model


def model_file(model: object) -> str | None:
    """What was given for a model, unless it is loaded already or a ready one's name."""
    is_file = isinstance(model, str | os.PathLike) and not is_ready_name(model)
    return str(model) if is_file else None


@dataclass(frozen=True)
class ScoringOptions:
    """How a tree is chosen. `options` and `files` are for plug-ins."""

    model: "Model | StrPath | None" = None
    scorer: str | None = None
    k: int | None = None
    aim: str = "f1"
    fuse: bool = False
    device: str | None = None
    options: Mapping[str, str] | None = None
    files: Mapping[str, StrPath] | None = None

    @property
    def paths(self) -> list[str]:
        """The files of the model and for the plug-ins, as a command has them."""
        return [*filter(None, [model_file(self.model)]), *map(str, (self.files or {}).values())]


@dataclass(frozen=True)
class ListOptions:
    """How k-best files are read."""

    format: str | None = None
    log_base: float | None = None
    keep_order: bool = False


@dataclass(frozen=True)
class TextOptions(TextFileOptions):
    """How raw text is read."""

    tokenized: bool = False
    line_breaks: str | None = None


@dataclass(frozen=True)
class RunOptions:
    """Where a plan runs: in `jobs` local processes, or on the workers of a Redis."""

    jobs: int | None = None
    batch_size: int = defaults.BATCH_SIZE
    redis: str | None = None
    prefix: str = defaults.PREFIX
    name: str = ""
    keep: float = defaults.KEEP
    budget: int = defaults.BUDGET
    deadline: float | None = None
    runtime: str | None = None
