"""Questions about a corpus: search, measures, groups and their tables."""
