"""A worker's own log and metrics."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from ..protocol.errors import ClusterError

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 120)


class Log:
    """One line an event on standard error, as text or JSON. Values are quoted, so never two."""

    def __init__(self, as_json: bool = False, **context: str) -> None:
        self._as_json = as_json
        self._context = context

    def __call__(self, event: str, level: str = "info", **details: str | float) -> None:
        stamp = datetime.now(UTC).isoformat(timespec="milliseconds")
        values = self._context | {
            name: value.encode(errors="replace").decode() if isinstance(value, str) else value
            for name, value in details.items()
        }
        if self._as_json:
            line = orjson.dumps({"time": stamp, "level": level, "event": event, **values})
        else:
            pairs = [name.encode() + b"=" + orjson.dumps(value) for name, value in values.items()]
            line = b" ".join([f"{stamp} {level} {event}".encode(), *pairs])
        with suppress(OSError):  # A full disk must not stop the work.
            os.write(sys.stderr.fileno(), line + b"\n")


class WorkerMetrics:
    """Batch durations, busy time, model loads and, from the process collector, memory and CPU."""

    def __init__(self, stages: Sequence[str], host: str, port: int) -> None:
        import prometheus_client as prometheus

        how: dict[str, Any] = {"registry": (registry := prometheus.CollectorRegistry())}
        prometheus.ProcessCollector(**how)
        how |= {"namespace": "tds_worker", "labelnames": ["stage"]}
        text = "Time from claiming a batch to handing it on."
        self._durations = prometheus.Histogram(
            "batch_duration_seconds", text, buckets=_BUCKETS, **how
        )
        self._busy = prometheus.Counter("busy_seconds", "Time spent on batches.", **how)
        self._loads = prometheus.Counter("model_loads", "Models read from Redis.", **how)
        for stage in stages:
            for metric in self._durations, self._busy, self._loads:
                metric.labels(stage)
        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        try:
            prometheus.start_http_server(port, host, registry)
        except OSError as error:
            raise ClusterError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None

    def batch(self, stage: str, seconds: float) -> None:
        """Count a batch that a stage has done."""
        self._durations.labels(stage).observe(seconds)
        self._busy.labels(stage).inc(seconds)

    def model_load(self, stage: str) -> None:
        """Count a model read."""
        self._loads.labels(stage).inc()
