"""The workers, the monitor and the command line of tds, and a client for runs in Redis.

The names in `__all__` are the public interface. They are imported on first use, so that a local
run loads nothing of Redis.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .client.client import Client, RunResult
    from .client.status import Failure, RunStatus
    from .protocol.errors import ClusterError, RunError

__all__ = ["Client", "ClusterError", "Failure", "RunError", "RunResult", "RunStatus"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'tds_services' has no attribute {name!r}")
        return getattr(import_module(".client.client", __name__), name)
