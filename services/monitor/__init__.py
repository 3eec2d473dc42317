"""The monitor: a live page and Prometheus metrics for the whole cluster, read from Redis."""
