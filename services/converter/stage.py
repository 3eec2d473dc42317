"""The converter as a plain function."""

from tds.batch.tables import Tables

from ..protocol.messages import Batch


def convert_batch(batch: Batch) -> Tables:
    """Read and convert each distinct phrase of each list once."""
    return Tables.from_lists(batch.lists)
