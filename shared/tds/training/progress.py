"""How training tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`step` hears what is being done, how much of it is done, and how much there is if that is
    known. `say` hears figures on the way."""

    step: Callable[[str, int, int | None], None] = lambda *_: None
    say: Callable[[str], None] = lambda _: None


SILENT = Progress()
