"""The errors of the cluster."""

from tds.core.errors import TdsError


class ClusterError(TdsError):
    """Redis cannot be reached, or refuses what was asked."""


class OutOfMemory(ClusterError):
    """Redis has stayed full for longer than a client waits."""


class RunError(TdsError):
    """A run that does not exist, or whose state does not allow what was asked."""
