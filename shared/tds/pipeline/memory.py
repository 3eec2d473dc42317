"""Memory settings for a process that does nothing but batches."""

import ctypes
import gc
from contextlib import suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_BATCHES_TO_A_FULL_SCAN = 20


def prepare_for_batches() -> None:
    """A batch makes many objects and hardly a cycle, so the cycle collector would only rescan
    them. Make it rare; `after_batch` runs it when there is little to scan."""
    gc.freeze()
    gc.set_threshold(1_000_000)
    # glibc would return each batch's arrays to the system, and fault them in again for the next.
    with suppress(AttributeError, OSError, TypeError):  # Other systems have no mallopt.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)


def after_batch() -> None:
    """Free whatever cycles the last batch left. Older objects are scanned only now and then."""
    gc.collect(2 if gc.get_count()[2] >= _BATCHES_TO_A_FULL_SCAN else 1)
