"""The cluster's Prometheus metrics. Labels have a fixed number of values."""

from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..client.status import Snapshot

_BY_STAGE = (
    (CounterMetricFamily, "tds_sentences", "sentences", "Sentences through a stage, each once."),
    (CounterMetricFamily, "tds_candidates", "candidates", "Candidates through a stage, each once."),
    (CounterMetricFamily, "tds_retries", "retries", "Batches tried again or split."),
    (CounterMetricFamily, "tds_failures", "failures", "Sentences given up, and runs that failed."),
    (GaugeMetricFamily, "tds_queued_batches", "queued", "Batches that wait for a stage."),
    (GaugeMetricFamily, "tds_oldest_batch_age_seconds", "oldest_seconds", "The longest such wait."),
    (GaugeMetricFamily, "tds_workers", "workers", "Live workers."),
    (GaugeMetricFamily, "tds_busy_workers", "busy", "Workers that hold a batch."),
)


class _ClusterCollector(Collector):
    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot

    def collect(self) -> Iterator[Metric]:
        snapshot = self._snapshot
        yield GaugeMetricFamily("tds_redis_up", "1 if Redis answered.", int(snapshot is not None))
        if snapshot is None:
            return
        for kind, name, attribute, text in _BY_STAGE:
            family = kind(name, text, labels=["stage"])
            for stage, status in snapshot.stages.items():
                # No workers at a stage that no run needs is no cause for an alert.
                if attribute != "workers" or status.workers or status.needed:
                    family.add_metric([stage], getattr(status, attribute))
            yield family
        runs = GaugeMetricFamily("tds_runs", "Runs that Redis holds.", labels=["state"])
        for state, count in snapshot.states.items():
            runs.add_metric([state], count)
        yield runs
        text = "Batches that are not done, by what their run needs beyond a plain install."
        pending = GaugeMetricFamily("tds_pending_batches", text, labels=["needs"])
        for need, count in snapshot.pending.items():
            pending.add_metric([need], count)
        yield pending


def exposition(snapshot: Snapshot | None) -> bytes:
    """The text of /metrics. With Redis down the counters are absent, since a 0 would be a reset."""
    return generate_latest(_ClusterCollector(snapshot))
