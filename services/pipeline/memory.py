"""Memory settings for a process that does nothing but batches."""

import gc


def prepare_for_batches() -> None:
    """A batch makes many objects and hardly a cycle, so the cycle collector would only rescan
    them. Make it rare; `after_batch` runs it when there is little to scan."""
    gc.freeze()
    gc.set_threshold(1_000_000)


def after_batch() -> None:
    """Free whatever cycles the last batch left."""
    gc.collect()
