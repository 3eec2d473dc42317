"""Submitting runs to Redis, watching them, and fetching their results."""
