"""Errors, limits, and the few helpers that every folder needs."""
