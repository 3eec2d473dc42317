"""Messages and progress on standard error, and tables on standard output."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tds.core.printing import printable

Report = Callable[[str, int, int | None], None]
_LOG_SECONDS = 30


def say(message: str) -> None:
    """Tell the user something that is no result."""
    with suppress(OSError):  # A log on a full disk must not stop the work.
        print("tds:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """Tell the user what may make a result other than they expect."""
    say(f"warning: {message}")


@contextmanager
def progress(steps_in_log: bool = False, quiet: bool = False) -> Iterator[Report]:
    """A bar for each step on a terminal. Elsewhere, with `steps_in_log`, a line as each step starts
    and one every half minute."""
    if quiet or not sys.stderr.isatty():
        told: dict[str, float] = {}

        def log(step: str, done: int, total: int | None) -> None:
            if steps_in_log and time.monotonic() - told.get(step, -math.inf) > _LOG_SECONDS:
                count = f": {done:,}" + f" of {total or 0:,}" * bool(total) if step in told else ""
                say(step.lower() + count)
                told[step] = time.monotonic()

        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
    )
    console, tasks = Console(stderr=True), dict[str, bars.TaskID]()
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:

        def report(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                for old in tasks:
                    display.update(tasks[old], visible=not steps_in_log)
                tasks[step] = display.add_task(step, total=total)
            display.update(tasks[step], completed=done, total=total)

        yield report


def duration(seconds: float) -> str:
    """A length of time, roughly.

    >>> duration(75), duration(7 * 86400)
    ('75 s', '7 days')
    """
    for size, unit in (86400, "days"), (3600, "h"), (60, "min"):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"
