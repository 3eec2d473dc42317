"""Alignment with the gold, the metrics, and significance."""
