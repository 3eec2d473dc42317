"""The finished phases of a long training, kept so that the same command can go on from them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, TypeVar

from tds.core.errors import notice
from tds.formats.writing import write_whole
from tds.ranking.scoring.archive import Reader, Record, Writer, open_archive

from .progress import Progress

_OURS = re.compile(r"[a-z]+-[0-9a-f]{16}|\.tds-[0-9a-f]+\.part")


class _Saved(Protocol):
    def save(self, folder: Writer) -> Record: ...
    @classmethod
    def load(cls, record: Record, folder: Reader) -> Self: ...


S = TypeVar("S", bound=_Saved)


@contextmanager
def unless_damaged(path: Path) -> Iterator[None]:
    """A checkpoint that cannot be read is passed over."""
    try:
        yield
    except MemoryError:
        raise
    except Exception:  # Archives and PyTorch have many kinds.
        notice(f"{path} is damaged, so its phase starts again")


@dataclass(frozen=True)
class Checkpoints:
    """A file's name has the digest of its phase's inputs, so other inputs never meet it. With no
    `folder`, nothing is kept."""

    folder: Path | None
    progress: Progress

    def path(self, phase: str, inputs: str) -> Path | None:
        """Where a phase keeps its state."""
        if self.folder is None:
            return None
        self.folder.mkdir(exist_ok=True)
        return self.folder / f"{phase}-{inputs}"

    def once(self, phase: str, inputs: str, kind: type[S], make: Callable[[], S]) -> S:
        """A phase's result, from its file if that is there and whole."""
        path = self.path(phase, inputs)
        if path is None:
            return make()
        if path.exists():
            with unless_damaged(path), open_archive(path) as archive:
                kept = kind.load(archive.header(), archive)
                self.progress.say(f"the {phase} phase is done already, in {self.folder}")
                return kept
        made, folder = make(), Writer()
        with write_whole(path) as file:
            file.write(folder.archive(made.save(folder)))
        return made

    def clear(self) -> None:
        """Remove our files, and the folder if it has no others."""
        if self.folder and self.folder.is_dir():
            for path in self.folder.iterdir():
                if _OURS.fullmatch(path.name):
                    path.unlink()
            with suppress(OSError):
                self.folder.rmdir()
