"""Keeping a command's outputs off its inputs, and off each other."""

import os
import stat
from collections.abc import Iterable

from tds.core.errors import TdsError

from .files import StrPath, expand_folders


def _identity(path: str, descriptor: int) -> object:
    """What a regular file is under any of its names, or else the place that a path names."""
    try:
        found = os.stat(descriptor if path == "-" else path)
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    except OSError:
        pass
    return descriptor if path == "-" else os.path.realpath(path)


def check_outputs(inputs: Iterable[StrPath | None], outputs: Iterable[StrPath | None]) -> None:
    """Refuse to write over an input, or to send two outputs to one place."""
    taken = {_identity(os.fspath(path), 0) for path in expand_folders(filter(None, inputs))}
    for path in (os.fspath(each) for each in outputs if each):
        if path != os.devnull:
            if (place := _identity(path, 1)) in taken:
                name = "standard output" if path == "-" else path
                raise TdsError(f"{name} is already an input or output of this command")
            taken.add(place)
