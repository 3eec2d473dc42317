"""An output folder with a file for each input file, which an interrupted run can go on with.

Until a run ends well, the folder holds its manifest, in JSON Lines. The first line lists the run's
outputs. Then come each file's results without their trees, and a line with the digest of all that
made the file and the hash of its output. A later run keeps the files for which both still hold.
"""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import orjson

from tds.core.errors import TdsError
from tds.formats.files import file_hash, plain_suffix
from tds.formats.registry import SUFFIXES, names_a_format, with_suffix
from tds.formats.writing import open_output, write_whole

from .writing import Result

_MANIFEST = ".tds-unfinished-"


class _LeftOut(Exception):
    """Drops a bad file's draft."""


class _Finished(NamedTuple):
    """Where a file's results lie in an earlier manifest, and its output's hash."""

    manifest: Path
    start: int
    lines: int
    hash: str


def output_name(name: str, suffix: str | None, format: str) -> str:
    """An input's name, with the `suffix` if one is given, or the format's if its own would mislead.

    >>> output_name("a.csv", None, "tds"), output_name("a.txt", None, "tds")
    ('a.jsonl', 'a.txt')
    """
    if suffix is None and names_a_format(name) and plain_suffix(name) not in SUFFIXES[format]:
        suffix = SUFFIXES[format][0]
    return name if suffix is None else with_suffix(name, suffix)


class Folder(ExitStack):
    """`outputs` has each file's output by its name, in order. `left_out` is as in a `Source`, and
    may still grow. `key` gives the digest of all that makes a file's output; with none, every file
    is written anew."""

    def __init__(
        self,
        path: str,
        outputs: Mapping[str, str],
        left_out: dict[str, str],
        key: Callable[[str], str] | None = None,
    ) -> None:
        super().__init__()
        self._path, self._outputs, self._left_out, self._key = Path(path), outputs, left_out, key
        owners: dict[str, str] = {}
        for name, output in outputs.items():
            if PurePosixPath(output).is_absolute() or ".." in PurePosixPath(output).parts:
                raise TdsError(f"the name {output} would lead out of the folder")
            if (other := owners.setdefault(output, name)) != name:
                raise TdsError(f"{other} and {name} would have the same name, {self.place(name)}")
        self._finished: dict[str, _Finished] = {}
        self._earlier: list[Path] = []
        self._keys: dict[str, str] = {}
        self._has_finished = False
        self.kept: dict[str, _Finished] = {}

    def place(self, name: str) -> Path:
        """A file's output."""
        return self._path / self._outputs[name]

    def __enter__(self) -> "Folder":
        """Refuses to start if a live run has any of the same outputs."""
        from filelock import FileLock

        self._path.mkdir(parents=True, exist_ok=True)
        own = self._path / f"{_MANIFEST}{uuid.uuid4().hex[:12]}.jsonl"
        with ExitStack() as stack:
            stack.push(lambda error, *_: self._tidy(own, error is None))
            stack.enter_context(FileLock(own.with_suffix(".lock")))
            self._manifest = stack.enter_context(open_output(own, "xb", own))
            self._note(list(self._outputs.values()))
            for other in sorted({*self._path.glob(f"{_MANIFEST}*.jsonl")} - {own}):
                with suppress(OSError, ValueError), other.open("rb") as file:
                    if shared := {*orjson.loads(file.readline())} & {*self._outputs.values()}:
                        self._take_over(other, file, min(shared))
            self.enter_context(stack.pop_all())
        return self

    def _take_over(self, manifest: Path, file: IO[bytes], shared: str) -> None:
        from filelock import FileLock, Timeout

        try:
            FileLock(manifest.with_suffix(".lock")).acquire(0).lock.release()
        except Timeout:
            raise TdsError(f"another run is writing {self._path / shared}") from None
        self._earlier.append(manifest)
        start, lines = file.tell(), 0
        while line := file.readline():
            if line.startswith(b"["):
                key, digest = orjson.loads(line)
                self._finished[key] = _Finished(manifest, start, lines, digest)
                start, lines = file.tell(), -1
            lines += 1

    def _tidy(self, own: Path, is_done: bool) -> None:
        """A run that is done also removes the manifests of those that it has replaced."""
        for path in self._earlier * is_done + [own] * (is_done or not self._has_finished):
            path.unlink(missing_ok=True)
            path.with_suffix(".lock").unlink(missing_ok=True)

    def _note(self, line: object) -> None:
        self._manifest.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        self._manifest.flush()

    def is_kept(self, name: str) -> bool:
        """Whether an earlier run made a file's output as this one would. It is asked before the
        file is read."""
        if self._key and name not in self._keys:
            self._keys[name] = self._key(name)
            found = self._finished.get(self._keys[name])
            if found and found.hash == file_hash(self.place(name)):
                self.kept[name] = found
        return name in self.kept

    def written(self, results: Iterable[Result]) -> Iterator[Result]:
        """Write the trees, and pass the results on with those of the files that were kept."""
        waiting = iter(self._outputs)
        for name, own in groupby(results, lambda each: each.file):
            for earlier in iter(lambda: next(waiting, None), name):
                if earlier is None:
                    raise TdsError(f"two inputs are named {name}, so they cannot share one folder")
                yield from self._file(earlier, ())
            yield from self._file(name, own)
        for name in waiting:
            yield from self._file(name, ())
        if bad := [error for error in self._left_out.values() if error]:
            named = "".join(f"\n  {error}" for error in bad)
            raise TdsError(f"{len(bad):,} bad file(s) have no new output; the others do:{named}")

    def _file(self, name: str, results: Iterable[Result]) -> Iterator[Result]:
        """An input with no sentence gets an empty output."""
        if found := self.kept.get(name):
            with found.manifest.open("rb") as file:
                file.seek(found.start)
                yield from (Result(**orjson.loads(file.readline())) for _ in range(found.lines))
            return
        os.makedirs(self.place(name).parent, exist_ok=True)
        with suppress(_LeftOut), write_whole(self.place(name)) as output:
            for result in results:
                if result.error:
                    self._left_out.setdefault(name, result.error)
                output.write("".join(f"{text}\n" for text in result.trees).encode())
                if self._key:
                    self._note(replace(result, trees=[""] * len(result.trees)))
                yield result
            if name in self._left_out:
                raise _LeftOut
        if self._key:
            key = "" if name in self._left_out else self._keys.get(name, "")
            self._note([key, file_hash(self.place(name))])
            self._has_finished = True
