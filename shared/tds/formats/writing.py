"""Writing files whole or not at all. `-` is standard output."""

import errno
import hashlib
import io
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..trees.errors import TdsError
from .compression import compressing
from .files import StrPath, source_name

_DESCRIPTOR = re.compile(r"/(?:dev|proc/[0-9]+(?:/task/[0-9]+)?)/fd/([0-9]+)")
_MOST_LINKS = 40


def _descriptor(path: StrPath) -> int | None:
    """The number of the open descriptor that a path leads to, as `/dev/stdout` does."""
    name = os.fspath(path)
    if name == "-":
        return 1
    for _ in range(_MOST_LINKS):
        name = os.path.join(os.path.realpath(os.path.dirname(name)), os.path.basename(name))
        if found := _DESCRIPTOR.fullmatch(name):
            return int(found[1])
        if not os.path.islink(name):
            return None
        name = os.path.join(os.path.dirname(name), os.readlink(name))
    raise TdsError(f"{source_name(path)}: cannot write it: {os.strerror(errno.ELOOP)}")


def is_stream(path: StrPath) -> bool:
    """Whether an output is a pipe, a device or an open descriptor, which cannot be replaced."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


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


class _Draft:
    """A file that will replace `target`. Where the system allows, it has no name until then, so
    that a kill leaves nothing. Elsewhere the next draft of the same target takes its place."""

    def __init__(self, path: StrPath) -> None:
        self.path, self.target = path, Path(os.path.realpath(path))
        key = hashlib.sha256(os.fsencode(self.target.name)).hexdigest()[:32]
        self._name = self.target.with_name(f".tds-{key}.part")
        try:
            self.descriptor = os.open(self.target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
            self._is_named = False
        except (AttributeError, OSError):
            self.descriptor = os.open(self._name, os.O_CREAT | os.O_WRONLY | os.O_NOFOLLOW, 0o666)
            self._is_named = True
            if not try_lock(self.descriptor):
                os.close(self.descriptor)
                raise TdsError(f"{source_name(path)}: another command is writing it") from None
            os.ftruncate(self.descriptor, 0)

    def finish(self) -> None:
        if not self._is_named:
            self._name = self._name.with_name(f".tds-{uuid.uuid4().hex}.part")
            # With a folder's descriptor, which an absolute path ignores, Python follows the link.
            os.link(f"/proc/self/fd/{self.descriptor}", self._name, src_dir_fd=self.descriptor)
            self._is_named = True
        if self.target.exists():
            shutil.copymode(self.target, self._name)
        self._name.replace(self.target)
        self._is_named = False

    def close(self) -> None:
        if self._is_named:
            self._name.unlink(missing_ok=True)
        os.close(self.descriptor)


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """Whether no other open file holds a lock on this one. The lock ends with its process. A file
    system that has no locks gives them to all."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_NB | (fcntl.LOCK_SH if shared else fcntl.LOCK_EX))
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def _open(target: StrPath | int, mode: str, shown: StrPath) -> IO[bytes]:
    with _errors_naming(shown):
        raw = _File(target, mode)
    raw.shown = shown
    return io.BufferedRandom(raw) if "+" in mode else io.BufferedWriter(raw)


def _open_stream(path: StrPath) -> IO[bytes]:
    if (descriptor := _descriptor(path)) is None:
        return _open(path, "ab", path)
    with _errors_naming(path):
        sys.stdout.flush()
        return _open(os.dup(descriptor), "wb", path)


def _refuse_folder(path: StrPath) -> None:
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep, "/.")):
        raise TdsError(f"{source_name(path)}: cannot write it: it is a folder")


@contextmanager
def write_together(
    paths: Sequence[StrPath | None], compress: bool = True
) -> Iterator[list[IO[bytes] | None]]:
    """Open some outputs, none of which appears unless the block ends well and all can be written.

    A stream cannot be renamed into place, so its bytes wait in a temporary file. With `compress`,
    a file whose name ends in `.gz`, `.bz2` or `.xz` gets that compression.
    """
    files: list[IO[bytes] | None] = []
    spools: list[tuple[IO[bytes], StrPath]] = []
    drafts: list[tuple[_Draft, list[IO[bytes]]]] = []
    with ExitStack() as stack:
        for path in paths:
            if path is None:
                files.append(None)
                continue
            _refuse_folder(path)
            if is_stream(path):
                with tempfile.TemporaryFile() as spool:
                    file = _open(os.dup(spool.fileno()), "r+b", tempfile.gettempdir())
                stack.callback(_discard, file)
                spools.append((file, path))
            else:
                with _errors_naming(path):
                    draft = _Draft(path)
                stack.callback(draft.close)
                plain = _open(os.dup(draft.descriptor), "wb", path)
                file = compressing(plain, path) if compress else plain
                stack.callback(_discard, file, plain)
                drafts.append((draft, [file, plain]))
            files.append(file)
        yield files
        for _, layers in drafts:
            for layer in layers:
                layer.close()
        for file, path in spools:
            file.seek(0)
            with _open_stream(path) as stream:
                shutil.copyfileobj(file, stream)
        for draft, _ in drafts:
            with _errors_naming(draft.path):
                draft.finish()


def open_named(path: StrPath, mode: str) -> IO[bytes]:
    """A file to write in place, whose errors name it."""
    return _open(path, mode, path)


def _discard(*files: IO[bytes]) -> None:
    for file in files:
        with suppress(TdsError, ValueError):
            file.close()


@contextmanager
def write_whole(path: StrPath, *, compress: bool = True) -> Iterator[IO[bytes]]:
    """Open one output that appears only if the block ends well."""
    with write_together([path], compress) as (file,):
        assert file is not None
        yield file


@contextmanager
def write_at_once(path: StrPath) -> Iterator[IO[bytes]]:
    """Open an output that others may read while it grows."""
    _refuse_folder(path)
    if is_stream(path):
        with _open_stream(path) as stream:
            yield stream
    else:
        with _open(path, "wb", path) as file, compressing(file, path) as coded:
            yield coded
