"""The signals that not every system has."""

import signal

HANG_UP: list[signal.Signals] = [signal.SIGHUP] if hasattr(signal, "SIGHUP") else []
