"""How a process is told to stop."""

import signal
from collections.abc import Callable
from types import FrameType


def on_stop(handler: Callable[[int, FrameType | None], object], *more: int) -> None:
    """Handle a kill, a hang-up and any `more` signals. Under `nohup` a hang-up stays ignored."""
    for signum in signal.SIGTERM, *more:
        signal.signal(signum, handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)
