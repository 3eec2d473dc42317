"""The converter as a plain function."""

from tds.tables import Tables

from ..pipeline.messages import Batch


def convert_batch(batch: Batch) -> Tables:
    """Read and convert each distinct phrase of each list once."""
    return Tables.from_lists(batch.lists)
