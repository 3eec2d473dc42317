"""Writing files whole or not at all. `-` is standard output."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from tds.core.errors import TdsError

from .compression import compressing
from .files import StrPath, source_name

_DESCRIPTOR = re.compile(r"/(?:dev|proc/.+)/fd/[0-9]+|/dev/std(?:out|err)")


def is_folder(path: StrPath | None) -> bool:
    """Whether an output names a folder."""
    return path is not None and (os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path))


def is_stream(path: StrPath) -> bool:
    """Whether an output is a pipe, a device or an open descriptor, which cannot be replaced."""
    names = os.path.abspath(path), os.readlink(path) if os.path.islink(path) else ""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return os.fspath(path) == "-" or is_special or any(map(_DESCRIPTOR.fullmatch, names))


@contextmanager
def _errors_naming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if os.fspath(path) == "-" else source_name(path)
        raise TdsError(f"{name}: cannot write it: {error.strerror}") from None


class _File(io.FileIO):
    """Its errors name the output that it stands for."""

    shown: StrPath

    def write(self, data: Any) -> int:
        with _errors_naming(self.shown):
            return super().write(data)


def open_output(target: StrPath | int, mode: str, shown: StrPath) -> IO[bytes]:
    """A file to write in place, whose errors name the `shown` one."""
    with _errors_naming(shown):
        if target == "-":
            sys.stdout.flush()
            target, mode = os.dup(1), "wb"
        elif is_folder(shown) and not isinstance(target, int):
            raise IsADirectoryError(0, "it is a folder")
        raw = _File(target, mode)
    raw.shown = shown
    return io.BufferedRandom(raw) if "+" in mode else io.BufferedWriter(raw)


def _discard(*files: IO[bytes]) -> None:
    for file in files:
        with suppress(TdsError, ValueError):
            file.close()


@contextmanager
def _draft(target: Path, shown: StrPath) -> Iterator[tuple[Path, IO[bytes]]]:
    """An output has one draft, which its writer locks. One that a kill has left is replaced."""
    from filelock import FileLock, Timeout

    name = f".tds-{sha256(os.fsencode(target.name)).hexdigest()[:16]}"
    draft, lock = (target.parent / f"{name}.{suffix}" for suffix in ("part", "lock"))
    with ExitStack() as stack:
        with _errors_naming(shown):
            os.stat(target.parent)  # The lock would make a missing folder.
            try:
                stack.enter_context(FileLock(lock, 0))
            except Timeout:
                raise TdsError(f"another run is writing {source_name(shown)}") from None
            draft.unlink(missing_ok=True)
        stack.callback(_remove, draft, lock)
        yield draft, open_output(draft, "xb", shown)


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


@contextmanager
def write_together(
    paths: Sequence[StrPath | None], compress: bool = True, growing: Container[StrPath | None] = ()
) -> Iterator[list[IO[bytes] | None]]:
    """Open some outputs, none of which appears unless the block ends well and all can be written.

    Each is a hidden draft beside its place until then, or for a stream a temporary file. With
    `compress`, a file gets the compression that its name asks for. Those that are `growing` are
    written in place instead, so that others may read them meanwhile.
    """
    files: list[IO[bytes] | None] = [None] * len(paths)
    spools: list[tuple[IO[bytes], StrPath]] = []
    drafts: list[tuple[StrPath, Path, Path, IO[bytes], IO[bytes]]] = []
    with ExitStack() as stack:
        for place, path in ((n, path) for n, path in enumerate(paths) if path is not None):
            if path in growing:
                continue
            if is_stream(path) and not is_folder(path):
                with tempfile.TemporaryFile() as spool:
                    file = plain = open_output(os.dup(spool.fileno()), "r+b", tempfile.gettempdir())
                spools.append((file, path))
            else:
                with _errors_naming(path), suppress(FileNotFoundError):
                    os.stat(path)  # A loop of links is found here.
                target = Path(os.path.realpath(path))
                draft, plain = stack.enter_context(_draft(target, path))
                if target.exists():
                    shutil.copymode(target, draft)
                file = compressing(plain, path) if compress else plain
                drafts.append((path, target, draft, file, plain))
            stack.callback(_discard, file, plain)
            files[place] = file
        with ExitStack() as live:
            own = {n: path for n, path in enumerate(paths) if path is not None and path in growing}
            opened = {
                n: live.enter_context(open_output(path, "ab", path)) for n, path in own.items()
            }
            for place, path in own.items():  # None is emptied before all are open.
                if not is_stream(path):
                    opened[place].truncate(0)
                files[place] = live.enter_context(compressing(opened[place], path))
            yield files
        for path, _, _, file, plain in drafts:
            with _errors_naming(path):
                if file is not plain:
                    file.close()
                plain.flush()
                os.fsync(plain.fileno())
                plain.close()
        for file, path in spools:
            file.seek(0)
            with open_output(path, "ab", path) as stream:
                shutil.copyfileobj(file, stream)
        for path, target, draft, *_ in drafts:
            with _errors_naming(path):
                os.replace(draft, target)


@contextmanager
def write_whole(path: StrPath, *, compress: bool = True) -> Iterator[IO[bytes]]:
    """Open one output that appears only if the block ends well."""
    with write_together([path], compress) as (file,):
        assert file is not None
        yield file
