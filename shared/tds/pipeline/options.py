"""The groups of options that the commands and the Python functions share, with their defaults."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tds.formats.files import StrPath
from tds.ranking.scoring.ready.catalogue import is_ready_name

if TYPE_CHECKING:
    from tds.ranking.scoring.model import Model

BATCH_SIZE, MAX_BATCH_SIZE = 2_500_000, 32_000_000
"""The size of a batch on this machine, in characters of trees."""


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
    options: Mapping[str, object] | None = None
    files: Mapping[str, StrPath] | None = None

    @property
    def paths(self) -> list[str]:
        """The files of the model and for the plug-ins."""
        return [*filter(None, [model_file(self.model)]), *map(str, (self.files or {}).values())]


@dataclass(frozen=True)
class ListOptions:
    """How k-best files are read."""

    format: str | None = None
    log_base: float | None = None
    keep_order: bool = False
    encoding: str | None = None


@dataclass(frozen=True)
class OutputPaths:
    """Where each output goes, if anywhere. `output` gets the trees, and if it is a folder its files
    get the `suffix`."""

    output: str | None = None
    report: str | None = None
    ranked: str | None = None
    lists: str | None = None
    suffix: str | None = None

    @property
    def taken(self) -> list[str | None]:
        """The four in order. Trees go to standard output if they have no place and it is free."""
        others = [self.report, self.ranked, self.lists]
        return [self.output or ("-" if "-" not in others else os.devnull), *others]
