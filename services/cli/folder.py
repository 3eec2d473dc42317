"""An output folder with a file for each input file, which an interrupted run can go on with."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from pathlib import Path, PurePosixPath

from tds.formats.files import plain_suffix
from tds.formats.writing import write_whole
from tds.trees.errors import InputError, TdsError

from ..protocol.messages import Result
from .journal import Finished, Journal, file_hash
from .terminal import say

Key = Callable[[Sequence[str], int], str]
"""The digest of all that makes the outputs of some files, which so many sentences come before."""


class _LeftOut(Exception):
    """Drops a bad file's draft."""


def output_name(name: str, suffix: str | None) -> str:
    """An input's name, with another suffix if one is given.

    >>> output_name("a/b.txt.gz", ".jsonl"), output_name("a.1/b", "mrg")
    ('a/b.jsonl', 'a.1/b.mrg')
    """
    if suffix is None:
        return name
    if old := plain_suffix(name):
        name = name[: name.lower().rindex(old)]
    elif name.lower().endswith((".gz", ".bz2", ".xz")):
        name = os.path.splitext(name)[0]
    return f"{name}.{suffix.removeprefix('.')}" if suffix else name


class Folder(ExitStack):
    """`names` has the input files' names by their source, and `groups` the first name of each one's
    group, both in order and as far as they are known. `check` refuses outputs that must not be
    written. With no `key`, every file is written anew."""

    def __init__(
        self,
        path: str,
        suffix: str | None,
        names: Mapping[str, str],
        groups: Mapping[str, str],
        check: Callable[[list[str]], None],
        key: Key | None = None,
    ) -> None:
        super().__init__()
        if suffix and "/" in suffix:
            raise TdsError("--suffix cannot have a / in it")
        self._path, self._suffix, self._check, self._key = Path(path), suffix, check, key
        self._names, self._first = names, groups
        self._groups = {first: list(same) for first, same in groupby(groups, groups.__getitem__)}
        self._outputs: dict[str, str] = {}
        self._admit(list(groups))
        self._keys: dict[str, str] = {}
        self._kept: dict[str, Finished] = {}
        self.bad: dict[str, InputError] = {}
        self._written: set[str] = set()

    def _admit(self, names: list[str]) -> None:
        owners = {output: name for name, output in self._outputs.items()}
        for name in names:
            if not name:
                raise TdsError("this run was given one file, so give -o a file and no folder")
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise TdsError(f"the name {name} would lead out of the folder")
            output = self._outputs[name] = output_name(name, self._suffix)
            if (other := owners.setdefault(output, name)) != name:
                raise TdsError(
                    f"{other} and {name} would have the same name, {self._path / output}"
                )
        self._check([str(self._place(name)) for name in names])

    def _place(self, name: str) -> Path:
        return self._path / self._outputs[name]

    def __enter__(self) -> "Folder":
        self._path.mkdir(parents=True, exist_ok=True)
        self._journal = Journal(self._path, list(self._outputs.values()))
        self.push(lambda error, *_: self._journal.close(error is None))
        return self

    def is_wanted(self, source: str, before: int) -> bool:
        """A file is not, if an earlier run made its group's outputs as this one would."""
        first = self._first[self._names[source]]
        if self._key and first not in self._keys:
            self._keys[first] = self._key(group := self._groups[first], before)
            found = self._journal.finished.get(self._keys[first])
            if found and found.hashes == [file_hash(self._place(name)) for name in group]:
                self._kept[first] = found
        return first not in self._kept

    def reject(self, source: str, error: InputError) -> None:
        """The file gets no output, and the command will fail at its end."""
        if self._names[source] not in self.bad:
            self.bad[self._names[source]] = error
            say(f"error: {error}")

    def written(self, results: Iterable[Result]) -> Iterator[Result]:
        """Write the trees, and pass the results on with those of the files that were kept."""
        waiting = iter(self._groups)
        for first, of_group in groupby(results, lambda each: self._first.get(each.file)):
            for earlier in iter(waiting.__next__, first) if first else ():
                yield from self._end_group(earlier)
            for name, of_file in groupby(of_group, lambda each: each.file):
                yield from self._write_file(name, of_file)
            yield from self._end_group(first) if first else ()
        for first in waiting:
            yield from self._end_group(first)
        if kept := sum(len(self._groups[first]) for first in self._kept):
            say(f"going on after the {kept:,} file(s) that are finished")
        if self.bad:
            raise TdsError(
                f"{len(self.bad):,} bad file(s) have no new output, the first being "
                f"{next(iter(self.bad))}; the others are written"
            )

    def _write_file(self, name: str, results: Iterable[Result]) -> Iterator[Result]:
        if name not in self._outputs:
            self._admit([name])
        if name in self._written:
            raise TdsError(f"two input files are named {name}, so they cannot share one folder")
        self._written.add(name)
        self._place(name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(_LeftOut), write_whole(self._place(name)) as file:
            for result in results:
                file.write("".join(f"{text}\n" for text in result.trees).encode())
                if self._key:
                    self._journal.add(result)
                yield result
            if name in self.bad:
                raise _LeftOut

    def _end_group(self, first: str) -> Iterator[Result]:
        """An input with no sentence gets an empty output."""
        if first in self._kept:
            yield from self._kept[first].results()
            return
        for name in (group := self._groups[first]):
            if name not in self._written:
                yield from self._write_file(name, ())
        if self._key:
            is_whole = self.bad.keys().isdisjoint(group)
            self._journal.end_group(self._keys.get(first, "") * is_whole, map(self._place, group))
