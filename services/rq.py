"""Our queues for RQ's own monitor: `rq info -Q --queue-class tds_services.rq.Queue`."""

import os

from .cluster.queues import queue_class
from .protocol.defaults import PREFIX

__all__ = ["Queue"]

Queue = queue_class(os.environ.get("TDS_REDIS_PREFIX") or PREFIX)
