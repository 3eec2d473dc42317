"""The files that a run was given, which it remembers so that their outputs are told apart and
`fetch` replaces none of them."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from tds.formats.files import StrPath, expand_folders, source_name
from tds.pipeline.sources import Source

from ..protocol.store import Store


class RunFile(NamedTuple):
    """Its real `path` on the submitter's machine, the `name` of its output if it has one, and the
    `first` batch of its submission. One that the run went on without has its `error`, which is
    empty if it was skipped or had its output already. `size` is in bytes, or None for a pipe."""

    path: str
    name: str
    first: int
    error: str = ""
    is_left_out: bool = False
    size: int | None = None


def real_name(path: StrPath) -> str:
    """As a `RunFile` has it."""
    return source_name(os.path.realpath(path))


def run_files(store: Store, run: str) -> list[RunFile]:
    """In order."""
    return [RunFile(*row) for row in orjson.loads(store.read("files", "run", run) or b"[]")]


def files_of(source: Source, by_file: bool, first: int) -> Iterable[RunFile]:
    """Those of one submission."""
    names, bad = dict(source.names) if by_file else {}, source.left_out
    for file in source.files:
        name = names.pop(file.source, "")
        size = os.path.getsize(file.path) if os.path.isfile(file.path) else None
        is_left_out = name in bad or bool(name and source.kept(name))
        yield RunFile(real_name(file.path), name, first, bad.get(name, ""), is_left_out, size)
    for path in expand_folders([*source.gold, *source.others]):
        yield RunFile(real_name(path), "", first)
