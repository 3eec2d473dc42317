"""Answers from a corpus: search, measures, and coordinations split."""
